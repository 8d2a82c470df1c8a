HOST_SOURCES += $(addprefix host/kernel/,code.c config.c extent.c image.c machine_id.c stext.c \
    wrapper.c write_through.c zreladdr.c)
