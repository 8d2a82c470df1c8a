/* What all of the checker shares: its arguments, its clock and its report. See docs/checker.md. */
#ifndef QEMU_CHECKER_CHECKER_H
#define QEMU_CHECKER_CHECKER_H

#include "lib/plan/range.h"

struct core;

enum { MAX_RANGES = 32 };

struct ranges {
    unsigned count;
    struct range ranges[MAX_RANGES];
};

/* The plugin's arguments. */
struct boot {
    const struct core *core;
    uint32_t entry;
    struct range memory; /* all of the machine's RAM */
    struct range image;
    struct ranges ram;     /* what may be read */
    struct ranges used;    /* what may be mapped */
    struct ranges written; /* what may be written */
};

extern struct boot boot;

/* Counts instructions from the stub's first, which is 1. It is 0 while the loader runs. */
extern uint32_t now;
extern uint32_t running_addr;

/* Reports the first breach of each rule, with the instruction that is running. */
__attribute__((format(printf, 2, 3))) void breach(const char *rule, const char *format, ...);

bool ranges_hold(const struct ranges *ranges, uint32_t addr, uint32_t size);
bool ranges_touch(const struct ranges *ranges, uint32_t addr, uint32_t size);

static inline uint32_t field(uint32_t word, unsigned high, unsigned low)
{
    return word >> low & ((2U << (high - low)) - 1);
}

static inline bool bit(uint32_t word, unsigned position)
{
    return word >> position & 1;
}

#endif
