HOST_SOURCES += $(addprefix host/kernel/,image.c zreladdr.c)
