HOST_SOURCES += $(addprefix host/kernel/,code.c extent.c image.c machine_id.c stext.c write_through.c zreladdr.c)
