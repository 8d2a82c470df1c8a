/* TLBs, caches, the store buffer and RAM. Each call takes a time and returns the cycles to wait. */
#ifndef QEMU_METER_MEMORY_H
#define QEMU_METER_MEMORY_H

#include "qemu/meter/core.h"

extern bool memory_is_cached;
/* NOR flash, if the size is not 0. It has no bursts, and shares the bus with RAM. */
extern struct flash {
    uint32_t addr, size, cycles_per_word;
} memory_flash;

void memory_start(void);
void memory_set_control(uint32_t sctlr);

unsigned memory_fetch(uint64_t now, uint32_t address);
unsigned memory_translate(uint32_t address);
/* From `low` up to `high`. */
unsigned memory_load(uint64_t now, uint32_t low, uint32_t high);
unsigned memory_store(uint64_t now, uint32_t low, uint32_t high);
unsigned memory_preload(uint64_t now, uint32_t address);

#endif
