#include "boot/cpu/clock.h"

#include "boot/cpu/arm.h"

#define ID_DFR0 "0", "c0, c1, 2"
#define PMCR "0", "c9, c12, 0"
#define PMCNTENSET "0", "c9, c12, 1"
#define PMCNTENCLR "0", "c9, c12, 2"
#define PMCCNTR "0", "c9, c13, 0"
#define CNTFRQ "0", "c14, c0, 0"
#define ARM11_PMNC "0", "c15, c12, 0"
#define ARM11_CCNT "0", "c15, c12, 1"

#define CYCLE_COUNTER (1U << 31) /* in PMCNTENSET */

/* Of PMCR, and of ARM11's PMNC. */
enum {
    ENABLE = 1 << 0,
    RESETS = 3 << 1, /* a read may give anything */
    DIVIDE_BY_64 = 1 << 3,
    V7_STOP_WHERE_PROHIBITED = 1 << 5,
    ARM11_OVERFLOWS = 7 << 8, /* writing a one clears it */
};

static enum clock_kind kind_of_core(enum family family)
{
    if (family < FAMILY_V6)
        return CLOCK_NONE;

    bool is_by_arm = CP15_READ(MIDR) >> 24 == ARM_LIMITED;

    if (family == FAMILY_V6)
        return is_by_arm ? CLOCK_ARM11_CYCLES : CLOCK_NONE;
    if (CP15_READ(ID_PFR1) >> 16 & 0xf)
        return CLOCK_GENERIC_TIMER;

    /* Cortex-A8 and A9 have the monitors, but are older than this field. 15 means a maker's own. */
    uint32_t monitors = CP15_READ(ID_DFR0) >> 24 & 0xf;

    return (monitors ? monitors != 0xf : is_by_arm) ? CLOCK_V7_CYCLES : CLOCK_NONE;
}

void clock_start(struct clock *clock, const struct cpu *cpu)
{
    clock->kind = (uint8_t)kind_of_core(cpu->family);
    if (clock->kind == CLOCK_V7_CYCLES) {
        clock->loader_control = CP15_READ(PMCR) & ~(uint32_t)RESETS;
        clock->loader_counted = CP15_READ(PMCNTENSET) & CYCLE_COUNTER;
        CP15_WRITE(PMCNTENSET, CYCLE_COUNTER);
        CP15_WRITE(PMCR, (clock->loader_control | ENABLE) &
                             ~(uint32_t)(DIVIDE_BY_64 | V7_STOP_WHERE_PROHIBITED));
    } else if (clock->kind == CLOCK_ARM11_CYCLES) {
        clock->loader_control = CP15_READ(ARM11_PMNC) & ~(uint32_t)(RESETS | ARM11_OVERFLOWS);
        CP15_WRITE(ARM11_PMNC, (clock->loader_control | ENABLE) & ~(uint32_t)DIVIDE_BY_64);
    }
}

/* The virtual count, as HYP mode can make a read of the physical one trap. */
static uint32_t read_generic_timer(void)
{
    register uint32_t low __asm__("r0");

    /* mrrc p15, 1, r0, r1, c14, which an assembler for ARMv4 refuses */
    __asm__ volatile(".inst 0xec510f1e" : "=r"(low) : : "r1");
    return low;
}

uint32_t clock_read(const struct clock *clock)
{
    if (clock->kind == CLOCK_GENERIC_TIMER)
        return read_generic_timer();
    if (clock->kind == CLOCK_V7_CYCLES)
        return CP15_READ(PMCCNTR);
    return clock->kind == CLOCK_ARM11_CYCLES ? CP15_READ(ARM11_CCNT) : 0;
}

uint32_t clock_frequency(const struct clock *clock)
{
    return clock->kind == CLOCK_GENERIC_TIMER ? CP15_READ(CNTFRQ) : 0;
}

void clock_hand_back(const struct clock *clock)
{
    if (clock->kind == CLOCK_V7_CYCLES) {
        if (!clock->loader_counted)
            CP15_WRITE(PMCNTENCLR, CYCLE_COUNTER);
        CP15_WRITE(PMCR, clock->loader_control);
    } else if (clock->kind == CLOCK_ARM11_CYCLES) {
        CP15_WRITE(ARM11_PMNC, clock->loader_control);
    }
}
