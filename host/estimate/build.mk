HOST_SOURCES += $(addprefix host/estimate/,cost.c cycles.c initramfs.c ram.c sizes.c survey.c)
