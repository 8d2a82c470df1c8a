/*
 * A scoreboard. Instructions are dispatched in order, two together where the core pairs them. In
 * order, one that waits holds up the rest. Out of order, it holds up only its users, its unit, and
 * dispatch once the window is full; loads, stores and NEON share a unit and keep their order.
 */
#include "qemu/meter/pipeline.h"

#include "qemu/meter/memory.h"
#include "qemu/meter/predictor.h"

enum { MAX_WINDOW = 256 };
enum unit { ADDERS, MULTIPLIER, TRANSFERS, UNITS };

uint64_t pipeline_cycles;

static uint64_t ready[REGISTERS], ready_early[REGISTERS], unit_free_at[UNITS];
static uint64_t retired_at[MAX_WINDOW], dispatched;
static uint64_t next_dispatch;   /* the first cycle in which nothing has been dispatched */
static const struct insn *older; /* in the cycle before that, if it can take a partner */
static uint64_t fetched_at;
static uint32_t fetched_line;

/* Delays that have yet to show in pipeline_cycles. What they do not explain is an interlock. */
static unsigned owed[CAUSES];
static struct insn *last_branch;

static uint64_t latest(uint64_t time, const uint64_t *times, uint64_t registers)
{
    for (; registers; registers &= registers - 1)
        time = later(time, times[__builtin_ctzll(registers)]);
    return time;
}

static void settle(struct insn *insn, enum cause cause, uint64_t *cycles)
{
    unsigned share = owed[cause] < *cycles ? owed[cause] : (unsigned)*cycles;

    insn->cycles[cause] += share;
    *cycles -= share;
    owed[cause] = cause == ISSUE ? owed[cause] - share : 0;
}

static void charge(struct insn *insn, uint64_t until, enum cause memory_cause)
{
    uint64_t cycles = later(until, pipeline_cycles) - pipeline_cycles;

    pipeline_cycles += cycles;
    if (owed[memory_cause] | owed[TLB] | owed[FETCHES] | owed[BRANCHES]) {
        settle(insn, memory_cause, &cycles);
        settle(insn, TLB, &cycles);
        settle(insn, FETCHES, &cycles);
        settle(last_branch ? last_branch : insn, BRANCHES, &cycles);
    }
    settle(insn, ISSUE, &cycles);
    insn->cycles[INTERLOCK] += cycles;
}

static void fetch(const struct insn *insn)
{
    uint32_t line = insn->address & -core.code_cache.line;

    if (line == fetched_line)
        return;
    fetched_line = line;
    uint64_t now = later(fetched_at, next_dispatch);
    unsigned wait = memory_fetch(now, line);

    if (wait) {
        owed[FETCHES] += wait;
        fetched_at = now + wait;
    }
}

static bool pairs(const struct insn *insn)
{
    return older && core.timings[insn->kind].pairing & YOUNGER &&
           !(insn->flow && (older->flow || (!core.window && insn->flow != DIRECT)));
}

static enum unit unit_of(enum kind kind)
{
    return kind >= SYSTEM                             ? TRANSFERS
           : kind >= SHORT_MULTIPLY && kind <= DIVIDE ? MULTIPLIER
                                                      : ADDERS;
}

/* Returns the cycles to wait, and what for. */
static unsigned access_memory(struct insn *insn, uint64_t now, enum cause *cause)
{
    unsigned translation = owed[TLB] = memory_translate(insn->low);

    now += translation;
    *cause = !memory_is_cached ? UNCACHED : insn->kind >= STORE ? STORES : LOADS;
    owed[*cause] = insn->kind == PRELOAD ? memory_preload(now, insn->low)
                   : insn->kind >= STORE ? memory_store(now, insn->low, insn->high)
                                         : memory_load(now, insn->low, insn->high);
    return translation + owed[*cause];
}

/* Several registers arrive in order, spread over the beats. */
static void write_results(const struct insn *insn, uint64_t last, unsigned beats)
{
    const struct timing *timing = &core.timings[insn->kind];
    unsigned left = beats > 1 ? (unsigned)__builtin_popcountll(insn->writes) : 1;

    for (uint64_t set = insn->writes; set; set &= set - 1) {
        int reg = __builtin_ctzll(set);
        uint64_t at = last;

        if (left > 1)
            at -= --left * (reg < D0 && core.beat == 8 ? 1 : 2) / 2;
        if (insn->is_conditional)
            at = later(at + timing->latency, ready[reg]) - timing->latency;
        ready[reg] = at + timing->latency;
        ready_early[reg] = at + timing->early_latency;
    }
}

static void run(struct insn *insn)
{
    const struct timing *timing = &core.timings[insn->kind];
    enum unit unit = unit_of(insn->kind);
    enum cause cause = LOADS;
    unsigned busy = timing->busy, beats = insn->passes, slower = 0, wait = 0;

    fetch(insn);
    uint64_t dispatch = later(next_dispatch - pairs(insn), fetched_at);

    if (core.window)
        dispatch = later(dispatch, retired_at[(dispatched - core.window) % MAX_WINDOW]);
    /* A branch can go with the comparison that it depends on. */
    uint64_t reads = insn->flow == DIRECT ? insn->reads & ~BIT(FLAGS) : insn->reads;
    uint64_t start = latest(latest(dispatch, ready, reads), ready_early, insn->reads_early);

    if (reads != insn->reads)
        start = later(start + 1, ready[FLAGS]) - 1;
    if (unit != ADDERS)
        start = later(start, unit_free_at[unit]);
    if (insn->scale && !(core.free_scales >> insn->scale & 1)) {
        busy += core.scale_busy;
        slower = core.scale_latency;
    }
    if (insn->kind >= PRELOAD && insn->high) {
        beats = (insn->high - 1) / core.beat - insn->low / core.beat + 1;
        if (beats > 1 && (insn->kind == LOAD || insn->kind == NARROW_LOAD))
            slower += core.split_latency;
        wait = access_memory(insn, start, &cause);
    } else if (insn->kind == MAINTENANCE) {
        owed[cause = CLEANING] = busy;
    } else if (insn->sets_control) {
        memory_set_control(insn->low);
    }
    busy += beats - 1;

    uint64_t last_beat = start + wait + beats - 1 + slower;
    bool blocks = !core.window || cause != LOADS || insn->kind == PRELOAD;

    unit_free_at[unit] = start + busy + (blocks ? wait : 0);
    if (insn->writes_back) {
        int base = __builtin_ctzll(insn->writes_back);

        ready[base] = ready_early[base] = start + 1;
    }
    write_results(insn, last_beat, beats);

    if (!core.window)
        dispatch = start + wait + busy - 1;
    bool is_younger = dispatch < next_dispatch;

    owed[ISSUE] += is_younger || cause == CLEANING ? 0 : core.window ? 1 : busy;
    older = !is_younger && timing->pairing & OLDER && (core.window || busy == 1) ? insn : NULL;
    next_dispatch = dispatch + 1;
    charge(insn, core.window ? last_beat + timing->latency : next_dispatch, cause);
    retired_at[dispatched++ % MAX_WINDOW] = pipeline_cycles;
    insn->runs++;
    insn->low = insn->high = 0;
}

static void follow_branch(struct insn *branch, size_t count, uint32_t target)
{
    enum outcome outcome = predict(branch, target);

    /* Two instructions a cycle, and only so far ahead. */
    fetched_at =
        later(fetched_at + count / 2 + core.fetch_lead, next_dispatch - 1) - core.fetch_lead;
    if (outcome == MISPREDICTED)
        fetched_at = ready[PC] + core.mispredict + (branch->kind >= LOAD);
    else if (outcome == BUBBLE)
        fetched_at += 1 + core.taken_bubble;
    owed[BRANCHES] = (unsigned)(later(fetched_at, next_dispatch) - next_dispatch);
    last_branch = branch;
}

void pipeline_run(struct insn *insns, size_t count, uint32_t next)
{
    for (size_t i = 0; i < count; i++)
        run(&insns[i]);
    if (insns[count - 1].flow) {
        follow_branch(&insns[count - 1], count, next);
        ready[PC] = 0;
    }
}
