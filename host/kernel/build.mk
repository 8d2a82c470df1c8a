HOST_SOURCES += $(addprefix host/kernel/,image.c write_through.c zreladdr.c)
