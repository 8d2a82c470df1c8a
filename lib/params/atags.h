/* Reading and editing ATAG lists, which are word-aligned. */
#ifndef LIB_PARAMS_ATAGS_H
#define LIB_PARAMS_ATAGS_H

#include "lib/params/params.h"

enum {
    ATAGS_USUAL_OFFSET = 0x100, /* from the start of RAM */
    MAX_ATAGS_SIZE = 32 << 10,
    /* The most that atags_edit adds, beyond the length of a new command line. */
    ATAGS_GROWTH = 64,
};

enum {
    ATAG_CORE = 0x54410001,
    ATAG_MEM = 0x54410002,
    ATAG_SERIAL = 0x54410006,
    ATAG_CMDLINE = 0x54410009,
    ATAG_INITRD2 = 0x54420005,
};

/* Whether these two words begin a list. */
bool atags_are_likely(const void *list);

/*
 * The size of a list, or 0 if it is none or goes past `limit`. A tag that would reach past
 * MAX_ATAGS_SIZE is taken for the end, which atags_edit then marks properly.
 */
uint32_t atags_size(const void *list, uint32_t limit);
void atags_read(const void *list, struct facts *facts);

/* Writes the list that a kernel assumes when it is given none. */
void atags_create(void *list, uint32_t base);
void atags_edit(void *list, const struct edits *edits);

#endif
