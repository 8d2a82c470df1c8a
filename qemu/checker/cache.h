/* The worst that a data cache may do: it keeps every line until it is told otherwise. */
#ifndef QEMU_CHECKER_CACHE_H
#define QEMU_CHECKER_CACHE_H

#include "qemu/checker/checker.h"
#include "qemu/checker/cores.h"

enum policy { UNCACHED, WRITE_THROUGH, WRITE_BACK };

/* As in the CRm of a cache operation. */
enum upkeep { INVALIDATE = 1 << 2, CLEAN = 1 << 3 };

/* At the stub's entry. A cache that is on holds all of RAM, dirty; one that is off holds noise. */
void cache_start(bool is_on);
void cache_access(uint32_t addr, uint32_t size, bool is_store, enum policy policy);

void cache_keep_line(uint32_t addr, enum upkeep upkeep);
void cache_keep_all(enum upkeep upkeep);
void cache_keep_set_and_way(uint32_t operand, enum upkeep upkeep);
void cache_learn_geometry(unsigned level, uint32_t ccsidr);

/* A DSB, or a drain of the write buffer. */
void cache_drain(void);
uint32_t cache_drained_at(void);

/* When the last store to this word left the cache: 0 if there was none, UINT32_MAX if not yet. */
uint32_t cache_settled_at(uint32_t addr);

/* Only what is mapped as outer cacheable can lodge in a system cache. */
void cache_turn_on(bool is_outer_cacheable);
void cache_turn_off(void);

/* The core may have loaded these lines on its own. */
void cache_speculate(struct range range);
void cache_check_handover(void);

#endif
