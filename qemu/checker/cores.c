#include "qemu/checker/cores.h"

#include <string.h>

#include "qemu/checker/checker.h"

static const struct core cores[] = {
    {"sa1110", STRONGARM, 4, 32, 1, 16 << 10},
    {"ti925t", TI925, 4, 16, 1, 16 << 10},
    {"pxa270", XSCALE, 5, 32, 1, 64 << 10},
    {"arm926", ARM926, 5, 32, 1, 0},
    {"arm1136", ARM1136, 6, 32, 1, 0},
    {"arm1176", ARM1176, 6, 32, 1, 0},
    {"cortex-a8", CORTEX_A8, 7, 64, 1, 0}, /* QEMU's lists no second level */
    {"cortex-a9", CORTEX_A9, 7, 32, 1, 0},
    {"cortex-a7", CORTEX_A15, 7, 64, 2, 0},
    {"cortex-a15", CORTEX_A15, 7, 64, 2, 0},
    {"max", CORTEX_A15, 7, 64, 2, 0},
    {"da830", DA830, 5, 32, 1, 0},
};

enum {
    TESTS_AND_CLEANS = ARM926 | DA830,
    V6 = ARM1136 | ARM1176,
    V7 = CORTEX_A8 | CORTEX_A9 | CORTEX_A15,
    BEFORE_V7 = STRONGARM | TI925 | XSCALE | ARM926 | DA830 | V6,
    ALL = BEFORE_V7 | V7,
};

enum direction { WRITE = 1, READ = 2, BOTH = 3 };

/*
 * What is not here is refused, even where a core has it: ACTLR, which non-secure code may not
 * write, and on ARMv7 the CP15 barriers, which SCTLR.CP15BEN may turn off.
 */
static const struct {
    uint8_t opcode1, crn, crm, opcode2;
    enum direction direction;
    unsigned cores;
    enum cp15_meaning meaning;
} operations[] = {
    {0, 0, 0, 0, READ, ALL, CP15_PLAIN},              /* MIDR */
    {0, 0, 0, 1, READ, ALL & ~STRONGARM, CP15_PLAIN}, /* CTR */
    {0, 0, 0, 5, READ, V7, CP15_PLAIN},               /* MPIDR */
    {0, 0, 1, 1, READ, ARM1176 | V7, CP15_PLAIN},     /* ID_PFR1 */
    {0, 0, 1, 4, READ, ARM1176 | V7, CP15_PLAIN},     /* ID_MMFR0 */
    {0, 0, 1, 5, READ, ARM1176 | V7, CP15_PLAIN},     /* ID_MMFR1 */
    {1, 0, 0, 1, READ, V7, CP15_PLAIN},               /* CLIDR */
    {0, 5, 0, 0, READ, ALL, CP15_PLAIN},              /* DFSR */
    {0, 6, 0, 0, READ, ALL, CP15_PLAIN},              /* DFAR */
    {0, 12, 0, 0, BOTH, ARM1176 | V7, CP15_PLAIN},    /* VBAR */
    {4, 0, 0, 0, BOTH, CORTEX_A15, CP15_PLAIN},       /* VPIDR */
    {4, 0, 0, 5, BOTH, CORTEX_A15, CP15_PLAIN},       /* VMPIDR */
    {4, 1, 1, 0, BOTH, CORTEX_A15, CP15_PLAIN},       /* HCR */
    {4, 1, 1, 2, BOTH, CORTEX_A15, CP15_PLAIN},       /* HCPTR */
    {4, 1, 1, 3, BOTH, CORTEX_A15, CP15_PLAIN},       /* HSTR */
    {4, 5, 2, 0, READ, CORTEX_A15, CP15_PLAIN},       /* HSR */
    {4, 6, 0, 0, READ, CORTEX_A15, CP15_PLAIN},       /* HDFAR */
    {4, 8, 7, 0, WRITE, CORTEX_A15, CP15_PLAIN},      /* TLBIALLH */
    {4, 12, 0, 0, BOTH, CORTEX_A15, CP15_PLAIN},      /* HVBAR */
    {0, 7, 15, 0, WRITE, V6, CP15_PLAIN},             /* for a unified cache, which ARM11 lacks */
    {1, 0, 0, 0, READ, V7, CP15_CCSIDR},
    {2, 0, 0, 0, BOTH, V7, CP15_CSSELR},
    {0, 1, 0, 0, BOTH, ALL, CP15_SCTLR},
    {4, 1, 0, 0, BOTH, CORTEX_A15, CP15_HSCTLR},
    {0, 1, 0, 2, BOTH, V6 | V7, CP15_CPACR},
    {0, 2, 0, 0, BOTH, ALL, CP15_TTBR0},
    {0, 2, 0, 2, BOTH, V6 | V7, CP15_TTBCR},
    {0, 3, 0, 0, BOTH, ALL, CP15_DACR},
    {0, 7, 10, 4, WRITE, BEFORE_V7, CP15_DSB},
    {0, 7, 5, 4, WRITE, V6, CP15_ISB},
    {0, 7, 5, 0, WRITE, ALL, CP15_FORGET_CODE},
    {0, 7, 5, 6, WRITE, XSCALE | V6 | V7, CP15_FORGET_BRANCHES},
    {0, 8, 7, 0, WRITE, ALL, CP15_FORGET_MAPPINGS},
    {0, 7, 6, 1, WRITE, ALL, CP15_LINE},
    {0, 7, 10, 1, WRITE, ALL, CP15_LINE},
    {0, 7, 14, 1, WRITE, ALL & ~(STRONGARM | XSCALE), CP15_LINE},
    {0, 7, 6, 2, WRITE, V7, CP15_SET_AND_WAY},
    {0, 7, 10, 2, WRITE, V7, CP15_SET_AND_WAY},
    {0, 7, 14, 2, WRITE, V7, CP15_SET_AND_WAY},
    {0, 7, 6, 0, WRITE, BEFORE_V7, CP15_WHOLE_CACHE},
    {0, 7, 10, 0, WRITE, TI925 | V6, CP15_WHOLE_CACHE},
    {0, 7, 14, 0, WRITE, V6, CP15_WHOLE_CACHE},
    {0, 7, 10, 3, READ, TESTS_AND_CLEANS, CP15_TEST_AND_CLEAN},
    {0, 7, 14, 3, READ, TESTS_AND_CLEANS, CP15_TEST_AND_CLEAN},
};

const struct core *core_named(const char *name)
{
    for (size_t i = 0; i < sizeof cores / sizeof cores[0]; i++) {
        if (strcmp(cores[i].name, name) == 0)
            return &cores[i];
    }
    return NULL;
}

enum cp15_meaning core_meaning(const struct core *core, uint32_t instruction)
{
    for (size_t i = 0; i < sizeof operations / sizeof operations[0]; i++) {
        if (operations[i].opcode1 == field(instruction, 23, 21) &&
            operations[i].crn == field(instruction, 19, 16) &&
            operations[i].crm == field(instruction, 3, 0) &&
            operations[i].opcode2 == field(instruction, 7, 5) &&
            operations[i].direction & (bit(instruction, 20) ? READ : WRITE) &&
            operations[i].cores & core->kind)
            return operations[i].meaning;
    }
    return CP15_ABSENT;
}
