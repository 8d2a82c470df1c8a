#include "qemu/checker/system.h"

#include <stddef.h>

enum {
    SCTLR_M = 1 << 0,
    SCTLR_A = 1 << 1,
    SCTLR_C = 1 << 2,
    SCTLR_WXN = 3 << 19,
    SCTLR_U = 1 << 22,
    SCTLR_XP = 1 << 23,
    SCTLR_TRE_AFE = 3 << 28,
    MODE_HYP = 0x1a,
};

/* An invalidation covers what came before a time. A DSB completes it, and an ISB shows it. */
struct invalidation {
    uint32_t issued, completed, shown;
};

static uint32_t registers[CP15_DACR + 1]; /* by meaning */
static uint32_t loader_registers[CP15_DACR + 1];
static unsigned known, unsynchronized; /* a bit for each meaning */
static struct invalidation code, branches, mappings;
static uint32_t last_translation = 1; /* when the TLB could last load an entry */
static bool in_hyp, entered_in_hyp, has_own_tables;
static unsigned cached_phases;

static enum cp15_meaning control_register(bool hyp)
{
    return hyp ? CP15_HSCTLR : CP15_SCTLR;
}

static uint32_t control(void)
{
    return registers[control_register(in_hyp)];
}

static bool caches(uint32_t sctlr)
{
    return sctlr & SCTLR_M && sctlr & SCTLR_C;
}

static bool awaits_isb(enum cp15_meaning meaning)
{
    return bit(unsynchronized, meaning);
}

void system_start(void)
{
    entered_in_hyp = in_hyp;
    known = unsynchronized = 0;
    registers[CP15_TTBCR] = boot.core->version >= 6 ? UINT32_MAX : 0; /* whatever kexec left */
    cache_start(caches(control()));
}

void system_dsb(void)
{
    cache_drain();
    code.completed = code.issued;
    branches.completed = branches.issued;
    mappings.completed = mappings.issued;
}

void system_isb(void)
{
    unsynchronized = 0;
    code.shown = code.completed;
    branches.shown = branches.completed;
    mappings.shown = mappings.completed;
}

void system_set_mode(uint32_t cpsr)
{
    bool is_hyp = field(cpsr, 4, 0) == MODE_HYP;

    if (is_hyp != in_hyp)
        system_isb(); /* as any exception and return does */
    in_hyp = is_hyp;
}

static void invalidate(struct invalidation *invalidation, uint32_t covered_until)
{
    invalidation->issued = covered_until;
    if (boot.core->version < 6)
        invalidation->completed = invalidation->shown = covered_until;
}

static void require_empty_tlb(const char *when)
{
    if (mappings.issued < last_translation)
        breach("tlb", "the TLB may hold old entries when %s", when);
    else if (mappings.shown < last_translation)
        breach("barrier", "no DSB and ISB since the TLB was invalidated, when %s", when);
}

static void turn_mmu_on(uint32_t sctlr)
{
    unsigned version = boot.core->version;

    if (in_hyp || registers[CP15_TTBCR] || (version == 6 && !(sctlr & SCTLR_XP)) ||
        (version >= 6 && sctlr & SCTLR_TRE_AFE) || (version >= 7 && sctlr & SCTLR_WXN))
        breach("descriptor", "SCTLR %08x and TTBCR %08x give descriptors another meaning", sctlr,
               registers[CP15_TTBCR]);
    if (version >= 6 && (awaits_isb(CP15_TTBR0) || awaits_isb(CP15_TTBCR) || awaits_isb(CP15_DACR)))
        breach("barrier", "no ISB between setting the tables and turning the MMU on");
    require_empty_tlb("the MMU goes on");
    tables_load(registers[CP15_TTBR0], registers[CP15_DACR]);
    has_own_tables = true;
}

static void change_control(uint32_t old, uint32_t new)
{
    if (new & ~old & SCTLR_M)
        turn_mmu_on(new);
    if (caches(new) && !caches(old)) {
        cache_turn_on(tables_use_outer_cache());
        cached_phases++;
    }
    if (caches(old) && !caches(new)) {
        cache_turn_off();
        if (boot.core->version >= 7 && has_own_tables)
            tables_speculate();
        else if (boot.core->version >= 7)
            cache_speculate(boot.memory);
    }
    if (old & SCTLR_M && !in_hyp)
        last_translation = now;
}

static void write_register(enum cp15_meaning meaning, uint32_t value)
{
    bool is_control = meaning == control_register(in_hyp);

    if (now && is_control)
        change_control(registers[meaning], value);
    if ((!is_control || value != registers[meaning]) &&
        (boot.core->version >= 6 || boot.core->kind == XSCALE))
        unsynchronized |= 1U << meaning;
    registers[meaning] = value;
}

static void read_register(enum cp15_meaning meaning, uint32_t value)
{
    if (!bit(known, meaning))
        registers[meaning] = loader_registers[meaning] = value;
    known |= 1U << meaning;
}

static void maintain(enum cp15_meaning meaning, enum upkeep upkeep, uint32_t value)
{
    bool may_translate =
        !in_hyp && (control() & SCTLR_M || (boot.core->version >= 6 && awaits_isb(CP15_SCTLR) &&
                                            last_translation > mappings.issued));

    if (meaning == CP15_DSB)
        system_dsb();
    else if (meaning == CP15_ISB)
        system_isb();
    else if (meaning == CP15_FORGET_CODE)
        invalidate(&code, cache_drained_at());
    else if (meaning == CP15_FORGET_BRANCHES)
        invalidate(&branches, cache_drained_at());
    else if (meaning == CP15_FORGET_MAPPINGS && !may_translate)
        invalidate(&mappings, now);
    else if (meaning == CP15_LINE)
        cache_keep_line(value, upkeep);
    else if (meaning == CP15_SET_AND_WAY)
        cache_keep_set_and_way(value, upkeep);
    else if (meaning == CP15_WHOLE_CACHE || meaning == CP15_TEST_AND_CLEAN)
        cache_keep_all(upkeep);
}

void system_cp15(uint32_t instruction, uint32_t value)
{
    enum cp15_meaning meaning = core_meaning(boot.core, instruction);
    bool is_read = bit(instruction, 20);

    /* XScale has no ISB: a read from CP15 waits for the writes before it. */
    if (is_read && boot.core->kind == XSCALE)
        system_isb();
    if (meaning == CP15_ABSENT) {
        if (now)
            breach("cp15", "%s has no p15, %u, c%u, c%u, %u to %s", boot.core->name,
                   field(instruction, 23, 21), field(instruction, 19, 16), field(instruction, 3, 0),
                   field(instruction, 7, 5), is_read ? "read" : "write");
    } else if (meaning == CP15_CCSIDR) {
        if (now && awaits_isb(CP15_CSSELR))
            breach("barrier", "no ISB between CSSELR and CCSIDR");
        cache_learn_geometry(field(registers[CP15_CSSELR], 3, 1), value);
    } else if (meaning > CP15_DACR) {
        if (now)
            maintain(meaning, instruction & (CLEAN | INVALIDATE), value);
    } else if (is_read) {
        read_register(meaning, value);
    } else {
        write_register(meaning, value);
    }
}

static struct mapping translate(uint32_t addr)
{
    struct mapping mapping = {addr, false, UNCACHED};

    if (control() & SCTLR_M)
        mapping =
            has_own_tables ? tables_translate(addr) : (struct mapping){addr, true, WRITE_BACK};
    if (!caches(control()))
        mapping.policy = UNCACHED;
    return mapping;
}

static void check_code(uint32_t addr)
{
    uint32_t settled_at = cache_settled_at(addr);
    bool predicts = boot.core->version >= 6;

    if (!settled_at)
        return;
    if (settled_at == UINT32_MAX)
        breach("code", "the code at %08x is still in the D-cache", addr);
    else if (settled_at > code.issued)
        breach("code", "no barrier and I-cache invalidation since %08x was written", addr);
    else if (predicts && settled_at > branches.issued)
        breach("code", "no predictor invalidation since %08x was written", addr);
    else if (settled_at > code.shown || (predicts && settled_at > branches.shown))
        breach("barrier", "no DSB and ISB since the code at %08x was invalidated", addr);
}

void system_check_fetch(uint32_t addr)
{
    check_code(range_contains(boot.memory, (struct range){addr, addr}) ? addr
                                                                       : translate(addr).addr);
}

void system_check_vfp(void)
{
    if (awaits_isb(CP15_CPACR))
        breach("barrier", "no ISB between CPACR and a NEON or VFP instruction");
}

struct mapping system_access(uint32_t addr, bool is_store)
{
    struct mapping mapping = translate(addr);

    if (awaits_isb(control_register(in_hyp)))
        breach("barrier", "%08x is accessed before a change of SCTLR has taken effect", addr);
    if (is_store && control() & SCTLR_M && tables_hold(mapping.addr))
        breach("descriptor", "the live page table is written at %08x", addr);
    return mapping;
}

const char *system_unaligned_hazard(struct mapping mapping)
{
    if (boot.core->version < 6 || (boot.core->version == 6 && !(control() & SCTLR_U)))
        return "rotates on this core";
    if (control() & SCTLR_A)
        return "faults with SCTLR.A set";
    return mapping.is_normal ? NULL : "faults outside Normal memory, as with the MMU off";
}

static void require_restored(enum cp15_meaning meaning, const char *name, uint32_t cleared)
{
    uint32_t expected = loader_registers[meaning] & ~cleared;

    if (registers[meaning] != expected && bit(known, meaning))
        breach("restore", "%s is %08x, not the loader's %08x", name, registers[meaning], expected);
    if (awaits_isb(meaning))
        breach("barrier", "the kernel starts before a change of %s has taken effect", name);
}

void system_check_handover(void)
{
    for (uint32_t addr = boot.image.start; addr < boot.image.end; addr += 4)
        check_code(addr);
    cache_check_handover();
    if (cached_phases)
        require_empty_tlb("the kernel starts");
    require_restored(control_register(entered_in_hyp), "SCTLR", SCTLR_M | SCTLR_C);
    require_restored(CP15_CPACR, "CPACR", 0);
}

unsigned system_cached_phases(void)
{
    return cached_phases;
}
