/* The arguments of the kernel's command line that are for its EFI stub. */
#ifndef BOOT_EFI_WISHES_H
#define BOOT_EFI_WISHES_H

#include "lib/image/format.h"

enum { ANY_PIXEL_FORMAT = -1 };

/* From `video=efifb:`. */
struct mode_wish {
    enum { MODE_AS_IT_IS, MODE_BY_NUMBER, MODE_BY_SIZE, MODE_LARGEST, MODE_LIST } kind;
    uint32_t number, width, height;
    uint32_t depth;   /* or 0 */
    int pixel_format; /* or ANY_PIXEL_FORMAT */
};

struct wishes {
    bool no_initrd, no_kaslr, no_virtual_map, stop_dma, debug;
    struct mode_wish mode;
};

/* Fills zeroed `wishes` from the built-in options, the load options and the packed line. */
void wishes_read(struct wishes *wishes, const char *options, const struct descriptor *descriptor);

#endif
