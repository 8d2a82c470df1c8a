/*
 * Cache maintenance. Each family has a file that starts with a table of branches, one for each
 * operation below: unlike a table of pointers, it needs no relocation.
 *
 * Every operation takes r0 = SCTLR value, r1 = start, r2 = end, as far as it needs them, and
 * follows the procedure call standard. None stores anything once it has begun to clean.
 */
#ifndef BOOT_CPU_CACHE_H
#define BOOT_CPU_CACHE_H

#include <stdint.h>

enum cache_operation {
    /* With the D-cache off: forgets what level 1 holds, which after a reset may be noise. */
    CACHE_DISCARD,
    /* Cleans a range, unless CACHE_CLEAN_LAST will clean everything. */
    CACHE_CLEAN,
    /* Cleans the last dirty range, which holds the stack, and goes on as CACHE_SET_CONTROL. */
    CACHE_CLEAN_LAST,
    /* Cleans all of the core's own caches, and goes on as CACHE_SET_CONTROL. */
    CACHE_CLEAN_ALL,
    /* Drains writes, writes SCTLR, and invalidates I-cache, predictor and TLB before and after. */
    CACHE_SET_CONTROL,
};

extern const uint32_t cache_unknown[], cache_v4[], cache_arm926[], cache_fa526[], cache_v6[],
    cache_v7[];

#endif
