/* A counter to time the boot by: the generic timer, or else the core's cycle counter. */
#ifndef BOOT_CPU_CLOCK_H
#define BOOT_CPU_CLOCK_H

#include "boot/cpu/cpu.h"

enum clock_kind { CLOCK_NONE, CLOCK_GENERIC_TIMER, CLOCK_V7_CYCLES, CLOCK_ARM11_CYCLES };

struct clock {
    uint8_t kind;            /* enum clock_kind */
    bool loader_counted;     /* whether the cycle counter's own enable bit was set */
    uint32_t loader_control; /* of the performance monitors */
};

/* Fills in a zeroed `clock`, and starts it. */
void clock_start(struct clock *clock, const struct cpu *cpu);

/* The low 32 bits; 0 without a clock. */
uint32_t clock_read(const struct clock *clock);

/* Ticks in a second, or 0 if that is not known. */
uint32_t clock_frequency(const struct clock *clock);

/* Leaves the performance monitors as the loader had them. */
void clock_hand_back(const struct clock *clock);

#endif
