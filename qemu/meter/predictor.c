/* Two-bit counters indexed by address and global history, last targets, and a return stack. */
#include "qemu/meter/predictor.h"

enum { MAX_COUNTERS = 1 << 16, MAX_TARGETS = 4096, MAX_RETURNS = 16, MAX_READY = 16 };

static bool direction_was_known(uint32_t address, bool is_taken)
{
    static uint8_t counters[MAX_COUNTERS];
    static uint32_t history;
    uint32_t recent = history & ((1U << core.history_bits) - 1);
    uint8_t *counter = &counters[(address >> 2 ^ recent * (core.counters >> core.history_bits)) &
                                 (core.counters - 1)];
    bool guess = *counter >= 2;

    if (is_taken && *counter < 3)
        ++*counter;
    if (!is_taken && *counter > 0)
        --*counter;
    history = history << 1 | is_taken;
    return guess == is_taken;
}

/* Fully associative, replaced in turn. */
static bool target_was_known(uint32_t address, uint32_t target)
{
    static uint32_t addresses[MAX_TARGETS], targets[MAX_TARGETS];
    static unsigned next;
    unsigned i = 0;

    while (i < core.targets && addresses[i] != address)
        i++;
    if (i == core.targets) {
        i = next;
        addresses[i] = address;
        next = i + 1 < core.targets ? i + 1 : 0;
    }
    bool was_known = targets[i] == target;

    targets[i] = target;
    return was_known;
}

static bool target_was_ready(uint32_t address)
{
    static uint32_t addresses[MAX_READY];
    static unsigned next;

    for (unsigned i = 0; i < core.ready_targets; i++) {
        if (addresses[i] == address)
            return true;
    }
    if (core.ready_targets)
        addresses[next++ % core.ready_targets] = address;
    return false;
}

enum outcome predict(const struct insn *branch, uint32_t target)
{
    static uint32_t returns[MAX_RETURNS];
    static unsigned depth;
    uint32_t next = branch->address + branch->size;
    bool is_taken = target != next || !branch->is_conditional;

    if (!core.counters)
        return is_taken ? MISPREDICTED : FREE;
    bool was_known = !branch->is_conditional || direction_was_known(branch->address, is_taken);

    if (is_taken && branch->flow == RETURN)
        was_known &= returns[--depth % core.returns] == target;
    if (is_taken && branch->flow == INDIRECT)
        was_known &= target_was_known(branch->address, target);
    if (is_taken && branch->is_call)
        returns[depth++ % core.returns] = next;
    bool is_free = !is_taken || (branch->flow == DIRECT && target_was_ready(branch->address));

    return !was_known ? MISPREDICTED : is_free ? FREE : BUBBLE;
}
