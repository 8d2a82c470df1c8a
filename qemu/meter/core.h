/*
 * What tells one modelled core from another. Times are in core cycles, sizes in bytes. The files in
 * cores/ mark each figure with where it comes from:
 *
 *   trm       the core's technical reference manual, or ARM's note on it
 *   gcc       GCC's pipeline description of the core
 *   hwbug     hardwarebug.org, "Cortex-A7 instruction cycle timings"
 *   7cpu      7-cpu.com's page on the Cortex-A9 (Exynos 4210)
 *   tmb       tinymembench on an Allwinner H3: sbc-bench's results/1iX4.txt
 *   recalled  from one of these, and not checked
 *   GUESS     none of these
 */
#ifndef QEMU_METER_CORE_H
#define QEMU_METER_CORE_H

#include "qemu/meter/insn.h"

enum { KIB = 1024 };

/* May an instruction be the older, or the younger, of two that issue together? */
enum pairing { ALONE = 0, OLDER = 1, YOUNGER = 2, EITHER = OLDER | YOUNGER };

struct timing {
    unsigned busy;          /* cycles that it holds its unit; more for each further beat or pass */
    unsigned latency;       /* from its issue, or last beat, to that of a user of the result */
    unsigned early_latency; /* the same if the user needs it early */
    enum pairing pairing;
};

struct geometry {
    unsigned size, ways, line;
};

struct core {
    struct timing timings[KINDS];
    unsigned window;                    /* instructions in flight; 0 for in order */
    unsigned beat;                      /* what a load or store moves in a cycle */
    unsigned split_latency;             /* added to a single load that takes two beats */
    unsigned free_scales;               /* bit n: an index shifted left by n costs nothing */
    unsigned scale_busy, scale_latency; /* what any other costs */

    unsigned counters, history_bits, targets, returns; /* the predictor; no counters, none */
    unsigned mispredict;
    unsigned taken_bubble;  /* lost to fetching at a taken branch that was predicted, */
    unsigned ready_targets; /* unless it is one of these most recent ones */
    unsigned fetch_lead;    /* how far fetching runs ahead of issue */

    struct geometry code_cache, data_cache, level2;
    unsigned level2_latency;
    unsigned ram_latency;                   /* to the word that was asked for */
    unsigned line_tail;                     /* from that to the rest of its line */
    unsigned ram_read_busy, ram_write_busy; /* the bus, for each line */
    unsigned fills;                         /* lines on their way for loads and stores */
    unsigned preloads;       /* and for PLD and the prefetcher; 0 if PLD does nothing */
    unsigned prefetch_depth; /* lines ahead of a stream; 0 without a prefetcher */
    bool write_allocates;
    unsigned store_slots, store_slot_size;
    unsigned store_busy, store_word_busy; /* without write allocation: the bus, for each miss */
    unsigned uncached_burst, uncached_store;

    unsigned page_bits; /* what a TLB entry covers */
    unsigned micro_tlb, main_tlb, micro_tlb_miss;
};

/* Each core has a plugin of its own, so that the compiler can fold its figures into the model. */
extern const struct core core;

static inline uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

#endif
