/* --trace: what the stub found and did, on the console and in /chosen. Else these do nothing. */
#ifndef BOOT_TRACE_H
#define BOOT_TRACE_H

#include "boot/cpu/clock.h"

struct boot;

enum boot_step {
    STEP_PLAN,
    STEP_ENTER_WORK_AREA,
    STEP_MOVE,
    STEP_DECODE,
    STEP_CLEAN,
    BOOT_STEP_COUNT,
};

struct trace {
    struct clock clock;
    uint32_t step_start;
    uint32_t ticks[BOOT_STEP_COUNT];
    uint32_t features; /* those of the time when the MMU was on */
};

void trace_start(struct boot *boot);

/* Ends a step. */
void trace_step(struct boot *boot, enum boot_step step);

/* Ends STEP_PLAN, and prints the core and the plan. */
void trace_plan(struct boot *boot);

/* With the MMU off again: ends STEP_CLEAN, checks the Image, and prints and records the rest. */
void trace_finish(struct boot *boot);

#endif
