/* The stub's page table, in the short format. */
#ifndef QEMU_CHECKER_TABLES_H
#define QEMU_CHECKER_TABLES_H

#include "qemu/checker/cache.h"

struct mapping {
    uint32_t addr; /* physical */
    bool is_normal;
    enum policy policy;
};

/* Audits the table with which the MMU goes on, and keeps it for the functions below. */
void tables_load(uint32_t ttbr0, uint32_t dacr);
struct mapping tables_translate(uint32_t addr);

/* Whether a store to this physical address changes the table. */
bool tables_hold(uint32_t addr);

bool tables_use_outer_cache(void);

/* Tells the cache of all that is mapped cacheable. */
void tables_speculate(void);

#endif
