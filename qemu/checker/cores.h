/* The cores that the checker knows, and the CP15 operations that each has. */
#ifndef QEMU_CHECKER_CORES_H
#define QEMU_CHECKER_CORES_H

#include <stdint.h>

enum core_kind {
    STRONGARM = 1 << 0,
    TI925 = 1 << 1,
    XSCALE = 1 << 2,
    ARM926 = 1 << 3,
    ARM1136 = 1 << 4,
    ARM1176 = 1 << 5,
    CORTEX_A8 = 1 << 6,
    CORTEX_A9 = 1 << 7,
    CORTEX_A15 = 1 << 8, /* also Cortex-A7 and ARMv8 */
    DA830 = 1 << 9,      /* an ARM926 whose D-cache must be write-through */
};

struct core {
    const char *name; /* QEMU's */
    enum core_kind kind;
    unsigned version; /* of the architecture */
    uint32_t line_size;
    unsigned levels;     /* of data cache that CP15 reaches */
    uint32_t sweep_size; /* reading this much replaces every line; 0 if replacement is random */
};

enum cp15_meaning {
    CP15_ABSENT,
    CP15_PLAIN, /* has no bearing on the rules */
    CP15_CCSIDR,
    CP15_CSSELR,
    CP15_SCTLR,
    CP15_HSCTLR,
    CP15_CPACR,
    CP15_TTBR0,
    CP15_TTBCR,
    CP15_DACR,
    CP15_DSB,
    CP15_ISB,
    CP15_FORGET_CODE,
    CP15_FORGET_BRANCHES,
    CP15_FORGET_MAPPINGS,
    CP15_LINE, /* this and the next two clean, invalidate or both, as CRm says */
    CP15_SET_AND_WAY,
    CP15_WHOLE_CACHE,
    CP15_TEST_AND_CLEAN,
};

/* NULL for an unknown name. */
const struct core *core_named(const char *name);

/* What an MCR or MRC instruction for CP15 does on this core. */
enum cp15_meaning core_meaning(const struct core *core, uint32_t instruction);

#endif
