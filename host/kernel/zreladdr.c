/*
 * Every version of the wrapper works zreladdr out in r4, before or just after it loads its own
 * addresses from a table. Up to 2.6.35, r4 comes from that table too. It then compares r4 with
 * those addresses, to see whether it is in the way. We follow what happens to r4 until there.
 */
#include "host/kernel/zreladdr.h"

#include <sys/param.h>

#include "lib/plan/layout.h"

#define ORRCC_R4_1 0x33844001 /* a flag, for "the caches are still off" */

enum {
    R4 = 4,
    ENTRY_CODE_END = 0x1400, /* the table is among the first things, after an EFI header of 4 KiB */
    FIRST_USE_REACH = 0x100, /* from the table's use; only the code for appended trees is longer */
    CHOICE_REACH = 0x40,     /* a longer branch leaves the entry code, rather than choosing in it */
    LEAST_TABLE_WORDS = 5,
};

struct trace {
    struct zreladdr first, last; /* of what was put in r4 */
    unsigned rounded_register;
    bool is_thumb;        /* where `last` was set */
    size_t table_use;     /* the offset of the load from the table, or 0 */
    size_t skippable_end; /* a branch may pass over the code before this */
};

static bool is_known(struct zreladdr zreladdr)
{
    return zreladdr.fixed.known || zreladdr.follows_rule;
}

/* Returns whether the operation is one of Linux's ways to set r4. */
static bool follow(struct trace *trace, struct operation operation)
{
    if (operation.kind == OPERATION_AND && operation.value == -(uint32_t)LOAD_WINDOW) {
        trace->last = (struct zreladdr){.follows_rule = true};
        trace->rounded_register = operation.target;
    } else if (operation.kind == OPERATION_ADD && operation.target == R4 &&
               operation.source == trace->rounded_register && trace->last.follows_rule &&
               !trace->last.text_offset.known) {
        trace->last.text_offset = known(operation.value);
    } else if (operation.kind == OPERATION_LOAD_LITERAL && operation.target == R4 &&
               operation.value % TEXT_ALIGNMENT == TEXT_REMAINDER) {
        trace->last = (struct zreladdr){.fixed = known(operation.value)};
    } else {
        return false;
    }
    if (!is_known(trace->first))
        trace->first = trace->last;
    return true;
}

/* The registers that the instruction after `address` loads from the wrapper's table, or 0. */
static uint32_t table_registers(struct code code, size_t at, bool is_thumb,
                                struct operation address)
{
    struct operation load = code_decode(code, at + address.size, is_thumb);

    if (address.kind != OPERATION_ADDRESS || load.kind != OPERATION_LOAD_LIST ||
        load.source != address.target)
        return 0;
    /* Since 5.8 the stack is loaded first, by itself. */
    return load.value >> REGISTER_SP & 1 || __builtin_popcount(load.value) >= LEAST_TABLE_WORDS
               ? load.value
               : 0;
}

static struct zreladdr read_from_table(struct code code, uint32_t table, uint32_t registers)
{
    size_t index = (size_t)__builtin_popcount(registers & ((1U << R4) - 1));
    uint32_t addr = code_data(code, table + index * sizeof(uint32_t));

    return (struct zreladdr){.fixed = {addr % PAGE_BYTES == 0 && table < code.bytes.size, addr}};
}

static void step(struct trace *trace, struct code code, size_t at, bool is_thumb)
{
    struct operation operation = code_decode(code, at, is_thumb);
    uint32_t registers = trace->table_use ? 0 : table_registers(code, at, is_thumb, operation);
    uint32_t word = code_instruction(code, at);
    size_t target = is_thumb || trace->is_thumb ? 0 : code_branch_target(word, at);

    if (target <= at + CHOICE_REACH)
        trace->skippable_end = MAX(trace->skippable_end, target);
    if (registers)
        trace->table_use = at + operation.size;
    if (registers >> R4 & 1) {
        trace->last = read_from_table(code, operation.value, registers);
        trace->is_thumb = is_thumb;
    } else if (follow(trace, operation)) {
        trace->is_thumb = is_thumb;
        if (at < trace->skippable_end)
            trace->last = (struct zreladdr){0};
    } else if (!is_thumb && !trace->is_thumb && word != ORRCC_R4_1 && code_may_write(word, R4)) {
        trace->last = (struct zreladdr){0}; /* a vendor's way, such as a base found at run time */
    }
}

static bool has_settled(const struct trace *trace, struct code code, size_t at)
{
    uint32_t word = code_instruction(code, at);
    bool compares_r4 =
        trace->is_thumb ? (word & 0xffc7) == 0x4284 : at % 4 == 0 && word >> 16 == 0xe154;

    return trace->table_use && (compares_r4 || at > trace->table_use + FIRST_USE_REACH);
}

/* Nothing says which parts are Thumb, so each offset is read both ways. */
struct zreladdr zreladdr_read(struct code zimage)
{
    struct trace trace = {0};

    for (size_t at = 0; at < ENTRY_CODE_END && !has_settled(&trace, zimage, at); at += 2) {
        if (at % 4 == 0)
            step(&trace, zimage, at, false);
        step(&trace, zimage, at, true);
    }
    trace.last.table_use = trace.table_use;
    /* Without the table, there is no telling where the entry code ends. */
    return trace.table_use ? trace.last : trace.first;
}
