$(call objects,arm,lib/lz4/sequences.c): FILE_FLAGS += -O2
