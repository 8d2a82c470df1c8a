/*
 * What the guest costs, printed as "meter: JSON" when QEMU ends. Instructions are counted exactly.
 * Cycles come from a model of a small in-order core, which docs/benchmark.md describes.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qemu/plugins/api.h"

const int qemu_plugin_version = PLUGIN_API_VERSION;

enum { LINE_BITS = 6, WAYS = 4, L1_SETS = 128, L2_SETS = 1024 }; /* 32 KiB and 256 KiB */
enum { BYTES_PER_CYCLE = 8, STREAMS = 16, PREDICTOR_SIZE = 4096, HISTORY_MASK = 0xff };

enum event { INSTRUCTION, EXTRA_BEAT, UNCACHED, L1_MISS, L2_MISS, STREAM_MISS, MISPREDICT, EVENTS };

static const struct {
    const char *name;
    unsigned cycles;
} costs[EVENTS] = {
    [INSTRUCTION] = {"instructions", 1}, [EXTRA_BEAT] = {"extra_beats", 1},
    [UNCACHED] = {"uncached", 20},       [L1_MISS] = {"l1_misses", 10},
    [L2_MISS] = {"l2_misses", 100},      [STREAM_MISS] = {"stream_misses", 20},
    [MISPREDICT] = {"mispredicts", 8},
};

/* A translation block: straight code, which ends with a branch or at the end of a page. */
struct block {
    uint32_t start, end, instructions, last_target;
    bool sets_page_table;
};

static uint64_t counts[EVENTS];
static bool caches_on;
static uint32_t l1_code[L1_SETS][WAYS], l1_data[L1_SETS][WAYS], l2[L2_SETS][WAYS];
static uint32_t streams[STREAMS];
static uint8_t predictor[PREDICTOR_SIZE];
static uint32_t history;
static struct block *previous;
static const void *accessing_instruction;
static unsigned accessed_bytes;

static void report(uint64_t id, void *data)
{
    uint64_t cycles = 0;
    (void)id;
    (void)data;

    fputs("meter: {", stderr);
    for (int event = 0; event < EVENTS; event++) {
        fprintf(stderr, "\"%s\": %" PRIu64 ", ", costs[event].name, counts[event]);
        cycles += counts[event] * costs[event].cycles;
    }
    fprintf(stderr, "\"cycles\": %" PRIu64 "}\n", cycles);
}

/* Looks in a list, newest first, for a line within `reach` of this one, which then heads it. */
static inline bool recall(uint32_t *lines, int count, uint32_t line, uint32_t reach)
{
    int slot = 0;

    while (slot < count - 1 && lines[slot] - line + reach > 2 * reach)
        slot++;

    bool found = lines[slot] - line + reach <= 2 * reach;

    for (; slot > 0; slot--)
        lines[slot] = lines[slot - 1];
    lines[0] = line;
    return found;
}

static void touch(uint32_t l1[L1_SETS][WAYS], uint32_t address)
{
    uint32_t line = (address >> LINE_BITS) + 1; /* 0 marks an empty way */

    if (recall(l1[line % L1_SETS], WAYS, line, 0))
        return;
    counts[L1_MISS]++;
    /* A miss next to a recent one is cheap: hardware prefetches or merges it. */
    if (!recall(l2[line % L2_SETS], WAYS, line, 0))
        counts[recall(streams, STREAMS, line, 1) ? STREAM_MISS : L2_MISS]++;
}

static void on_access(unsigned cpu, uint32_t access, uint64_t address, void *instruction)
{
    (void)cpu;

    if (instruction != accessing_instruction) {
        accessing_instruction = instruction;
        accessed_bytes = 0;
    } else if (accessed_bytes >= BYTES_PER_CYCLE) {
        counts[EXTRA_BEAT]++;
        accessed_bytes = 0;
    }
    if (caches_on)
        touch(l1_data, (uint32_t)address);
    else if (!accessed_bytes)
        counts[UNCACHED]++;
    accessed_bytes += 1U << qemu_plugin_mem_size_shift(access);
}

/* The direction by gshare, the target by the last one seen. */
static void predict(struct block *from, uint32_t to)
{
    bool taken = to != from->end;
    uint8_t *counter = &predictor[(from->end >> 1 ^ history) % PREDICTOR_SIZE];

    if (taken != (*counter >= 2) || (taken && to != from->last_target))
        counts[MISPREDICT]++;
    if (taken)
        from->last_target = to;
    if (taken && *counter < 3)
        ++*counter;
    if (!taken && *counter > 0)
        --*counter;
    history = (history << 1 | taken) & HISTORY_MASK;
}

static void on_block(unsigned cpu, void *data)
{
    struct block *block = data;
    (void)cpu;

    caches_on |= block->sets_page_table;
    for (uint32_t line = block->start >> LINE_BITS; line <= (block->end - 1) >> LINE_BITS; line++)
        touch(l1_code, line << LINE_BITS);
    if (previous)
        predict(previous, block->start);
    previous = block;
    accessing_instruction = NULL;
    counts[INSTRUCTION] += block->instructions;
}

/* MCR to TTBR0, or MCRR to TTBR0 or HTTBR, in ARM or Thumb-2 state. */
static bool sets_page_table(const struct qemu_plugin_insn *instruction)
{
    uint32_t word;

    if (qemu_plugin_insn_size(instruction) != sizeof word)
        return false;
    word = plugin_encoding(instruction);
    for (int state = 0; state < 2; state++, word = word << 16 | word >> 16) {
        if ((word & 0x0fff0fff) == 0x0e020f10 || (word & 0x0ff00fbf) == 0x0c400f02)
            return true;
    }
    return false;
}

static void on_translation(uint64_t id, struct qemu_plugin_tb *tb)
{
    struct block *block = calloc(1, sizeof *block);
    (void)id;

    if (!block)
        abort();
    block->start = block->end = (uint32_t)qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(tb, 0));
    block->instructions = (uint32_t)qemu_plugin_tb_n_insns(tb);
    for (uintptr_t i = 0; i < block->instructions; i++) {
        struct qemu_plugin_insn *instruction = qemu_plugin_tb_get_insn(tb, i);

        block->end += (uint32_t)qemu_plugin_insn_size(instruction);
        block->sets_page_table |= sets_page_table(instruction);
        qemu_plugin_register_vcpu_mem_cb(instruction, on_access, PLUGIN_NO_REGISTERS,
                                         PLUGIN_READS_AND_WRITES, (void *)(i + 1));
    }
    qemu_plugin_register_vcpu_tb_exec_cb(tb, on_block, PLUGIN_NO_REGISTERS, block);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    (void)info;
    (void)argv;

    qemu_plugin_register_atexit_cb(id, report, NULL);
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    return argc;
}
