CACHE_SOURCES := $(addprefix boot/cpu/,cache_v4.S cache_v5.S cache_v6.S cache_v7.S)
CPU_SOURCES := $(CACHE_SOURCES) $(addprefix boot/cpu/,cpu.c hyp.S mmu.c neon.S vectors.S)
