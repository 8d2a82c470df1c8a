/* stext is Linux's entry code, at the start of the Image. */
#ifndef HOST_KERNEL_STEXT_H
#define HOST_KERNEL_STEXT_H

#include "host/kernel/code.h"
#include "host/util/optional.h"

enum { MAX_STEXT_TARGETS = 4 };

struct stext {
    struct code code;
    bool is_recognised; /* if not, a vendor may have changed it, and the rest may still hold */
    bool is_thumb, is_cortex_m;
    /* What it loads into sp or lr. One is the link address of __mmap_switched, where it goes on. */
    uint32_t targets[MAX_STEXT_TARGETS];
    unsigned target_count;
    struct optional text_offset; /* which kernels since 5.11 subtract from their own address */
    bool reads_cpu_id;           /* from coprocessor 15 */
    bool builds_page_tables;
    struct optional page_tables_addr; /* physical; compiled in from about 2.6.16 to 2.6.37 */
    bool patches_in_16_mib_steps;     /* it adapts to its base, as from 2.6.39 to 5.10 */
};

/* Quick enough to try at each offset of a file. */
bool stext_recognise(struct span data);

struct stext stext_read(struct span image);

/* Whether the first instruction of __mmap_switched is at this offset. */
bool stext_continues_at(const struct stext *stext, size_t offset);

#endif
