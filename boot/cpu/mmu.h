/* The flat mapping under which the stub moves and decodes. An unknown core does without. */
#ifndef BOOT_CPU_MMU_H
#define BOOT_CPU_MMU_H

#include "boot/cpu/cpu.h"
#include "lib/plan/range.h"

/* Aligned to 16 KiB. */
struct mmu_tables {
    uint32_t sections[4096];
    /* For cores without VBAR: the page at the high vectors, and the table that maps it. */
    uint32_t vector_page[256];
    uint32_t pages[256];
};

enum { CODE_RANGES = 2 };

/* Maps and caches the sections that `used` touches; only those of `code` are executable. */
void mmu_enable(struct cpu *cpu, struct mmu_tables *tables, const struct range_set *used,
                const struct range code[CODE_RANGES]);

/*
 * For watchdog_map: maps a register as Device memory that is never executed. Returns false if its
 * place in the tables is taken by memory.
 */
bool mmu_map_device(const struct cpu *cpu, struct mmu_tables *tables, uint32_t addr);

/* Cleans `written`, then `stack`, which may be written until the end, and turns the MMU off. */
void mmu_disable(struct cpu *cpu, const struct range_set *written, struct range stack);

#endif
