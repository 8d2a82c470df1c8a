/* The load options: the kernel's command line, in UTF-16. */
#ifndef BOOT_EFI_OPTIONS_H
#define BOOT_EFI_OPTIONS_H

#include "boot/efi/firmware.h"

enum { PATH_CAPACITY = 256 };

struct options {
    const uint8_t *bytes; /* need not be aligned */
    uint32_t count;       /* of 16-bit units */
};

/* Their first line; empty if they are not text. */
struct options options_of(const struct loaded_image *loaded);

/* Returns NULL on failure. */
char *options_in_utf8(struct options options, struct firmware *firmware);

/* Cuts a line that the kernel would cut anyway, but between two arguments. */
void options_shorten(char *line, const struct firmware *firmware);

/* Takes from `rest` the next argument that is `key`, such as "initrd=", and the path of a file. */
bool options_next_path(struct options *rest, const char *key, uint16_t path[PATH_CAPACITY]);

#endif
