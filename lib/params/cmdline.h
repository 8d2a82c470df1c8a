/* The kernel's command line: what is kept of the loader's, then the packed one. */
#ifndef LIB_PARAMS_CMDLINE_H
#define LIB_PARAMS_CMDLINE_H

#include "lib/plan/range.h"

enum {
    /* Four times what a stock kernel reads. Arguments that do not fit are left out. */
    CMDLINE_BUFFER_SIZE = 4096,
    /* The most that a moved initrd adds to the line. */
    CMDLINE_INITRD_GROWTH = sizeof "initrd=0x00000000,0x00000000",
};

/* No member is NULL. */
struct cmdline {
    const char *loader, *packed;
    const char *names; /* of the loader's arguments to drop, separated by spaces */
    bool keeps_named;  /* then all others are dropped, unless there are no names */
};

/* What the line says about memory. */
struct cmdline_memory {
    struct range initrd;    /* initrd= or initrdmem= */
    struct range_set banks; /* mem= */
    uint32_t vmalloc_size;
};

/* `base` is where a `mem=` without an address starts. */
void cmdline_read(const struct cmdline *cmdline, uint32_t base, struct cmdline_memory *memory);

/* The same for a line that starts with `first`, if that is not NULL. */
void cmdline_read_after(const char *first, const struct cmdline *cmdline, uint32_t base,
                        struct cmdline_memory *memory);

/* The value of the next argument of that name before any "--", or NULL. Advances *line past it. */
const char *cmdline_next_value(const char **line, const char *name);

/* The digit of the last serial console, as in console=ttyS4; '0' if `line` names none. */
char cmdline_console_digit(const char *line);

/* At least the length of what cmdline_write gives while the initrd stays. */
uint32_t cmdline_size_bound(const struct cmdline *cmdline);

/*
 * Fills CMDLINE_BUFFER_SIZE bytes at most. A line that needs no change is copied as it is. The
 * loader's arguments make way for the packed ones, so that the kernel reads all of those.
 *
 * If `initrd` is not empty, the line names that one. Where that would make it too long for the
 * kernel, it names none and the result is false.
 */
bool cmdline_write(const struct cmdline *cmdline, struct range initrd, char *buffer);

#endif
