/* Which core this is, and its state before the MMU is on and after it is off. */
#ifndef BOOT_CPU_CPU_H
#define BOOT_CPU_CPU_H

#include <stdbool.h>
#include <stdint.h>

#include "boot/cpu/cache.h"

enum { ARM_LIMITED = 0x41 }; /* as the maker, in the top byte of MIDR */

enum family {
    FAMILY_UNKNOWN,
    FAMILY_V4, /* StrongARM and ARM920T */
    FAMILY_TI925,
    FAMILY_XSCALE,
    FAMILY_ARM926,
    FAMILY_FA526,
    FAMILY_V6,
    FAMILY_V7,
};

struct cpu {
    enum family family;
    bool entered_in_hyp;
    bool has_vbar;
    bool mmu_is_on;
    uint32_t vectors;  /* the address of `vectors` in the copy of the stub that takes exceptions */
    uint32_t features; /* of lib/cpu_features.h, at this moment */
    uint32_t loader_control, loader_vbar;
    uint32_t control_without_mmu;
    uint32_t saved_neon[2];
};

enum family cpu_family(void);

/* Leaves the MMU and D-cache off and clean, the I-cache on, and exceptions caught if possible. */
void cpu_take_over(struct cpu *cpu);

/* Points the vectors of the current mode at cpu->vectors, if the core can. */
void cpu_catch_exceptions(const struct cpu *cpu);

/* Restores the loader's state, but for its MMU and D-cache. */
void cpu_hand_back(const struct cpu *cpu);

/* MIDR. */
uint32_t cpu_id(void);

/* SCTLR, or HSCTLR in HYP mode. */
uint32_t cpu_control(void);
void cpu_cache(const struct cpu *cpu, enum cache_operation operation, uint32_t control,
               uint32_t start, uint32_t end);

/* In vectors.S. */
bool is_readable(uint32_t addr);

#endif
