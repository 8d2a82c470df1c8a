#include "boot/cpu/mmu.h"

#include <string.h>

#include "boot/cpu/arm.h"
#include "boot/watchdog.h"
#include "lib/cpu_features.h"
#include "lib/image/part.h"

enum {
    COARSE_TABLE = 1,
    SECTION = 2,
    SMALL_PAGE = 2,
    BUFFERABLE = 1 << 2,
    CACHEABLE = 1 << 3,
    BIT_4 = 1 << 4, /* must be set before ARMv6, but clear on XScale; from ARMv6, never execute */
    SECTION_READ_WRITE = 3 << 10,
    /* TEX = 1xx gives the outer policy xx, and B alone the inner: write back, write allocate. */
    OUTER_UNCACHED = 4 << 12 | BUFFERABLE,
    OUTER_WRITE_BACK = 7 << 12 | BUFFERABLE, /* no write allocation: Cortex-A8 erratum 460075 */
    V4_PAGE_READ_WRITE = 0xff << 4,
    V6_PAGE_READ_WRITE = 3 << 4 | 4 << 6 | BUFFERABLE,
    V6_DEVICE_PAGE = 3 << 4 | BUFFERABLE | 1, /* read and write; never execute */
    DOMAIN_0_CLIENT = 1,
    VECTOR_COUNT = 8,
};

/* Of MIDR: the maker's byte, and the whole ID without variant and revision. */
enum { MARVELL = 0x56, CORTEX_A5 = 0x410fc050, CORTEX_A8 = 0x410fc080, CORTEX_A9 = 0x410fc090 };
#define CORE_MASK 0xff0ffff0U

#define HIGH_VECTORS 0xffff0000U
#define LOAD_PC_FROM_NEXT_TABLE 0xe59ff018U /* ldr pc, [pc, #24] */

void hyp_leave(void);
void hyp_return(void);
bool neon_enable(uint32_t saved[2]);
void neon_restore(const uint32_t saved[2]);

/*
 * Cortex-A5 and A9 have one level, and we map RAM as unshared and outer uncached for them. Its
 * sets and ways then hold all that is dirty, and are far fewer than the kernel's lines.
 */
static bool caches_in_level_1_only(void)
{
    uint32_t core = CP15_READ(MIDR) & CORE_MASK;

    return core == CORTEX_A5 || core == CORTEX_A9;
}

/*
 * Whether there may be an outer cache that CP15 cannot clean, such as a PL310 or Marvell's Aurora.
 * CLIDR alone does not tell: a hypervisor may hide the second level of an ARMv8 core, and such a
 * core caches nothing at all that is mapped outer uncached.
 */
static bool may_have_outer_cache(void)
{
    uint32_t id = CP15_READ(MIDR);
    bool lists_level_2 = CP15_READ(CLIDR) & 7 << 3;

    return !lists_level_2 &&
           (caches_in_level_1_only() || (id & CORE_MASK) == CORTEX_A8 || id >> 24 == MARVELL);
}

/*
 * The DaVinci DA830's first revisions need a write-through D-cache, and their ARM926 has the ID of
 * any other. The packer links this in if the kernel itself is built to avoid write-back.
 */
PART(write_through) static bool avoids_write_back(void)
{
    return true;
}

static uint32_t section_bits(enum family family)
{
    uint32_t bits = SECTION | SECTION_READ_WRITE;

    switch (family) {
    case FAMILY_TI925: /* its write-back mode is faulty */
        return bits | BIT_4 | CACHEABLE;
    case FAMILY_XSCALE:
        return bits | CACHEABLE | BUFFERABLE;
    case FAMILY_V6:
        return bits | OUTER_UNCACHED;
    case FAMILY_V7:
        return bits | (may_have_outer_cache() ? OUTER_UNCACHED : OUTER_WRITE_BACK);
    case FAMILY_ARM926:
        return bits | BIT_4 | CACHEABLE | (avoids_write_back() ? 0 : BUFFERABLE);
    default:
        return bits | BIT_4 | CACHEABLE | BUFFERABLE;
    }
}

static void map(struct mmu_tables *tables, struct range range, uint32_t bits)
{
    for (uint32_t i = range.start / SECTION_BYTES; i <= (range.end - 1) / SECTION_BYTES; i++)
        tables->sections[i] = i * SECTION_BYTES | bits;
}

static void map_high_vectors(const struct cpu *cpu, struct mmu_tables *tables, uint32_t bits)
{
    for (int i = 0; i < VECTOR_COUNT; i++) {
        tables->vector_page[i] = LOAD_PC_FROM_NEXT_TABLE;
        tables->vector_page[VECTOR_COUNT + i] = cpu->vectors;
    }
    tables->sections[HIGH_VECTORS / SECTION_BYTES] =
        address_of(tables->pages) | COARSE_TABLE | (bits & BIT_4);
    tables->pages[HIGH_VECTORS % SECTION_BYTES / PAGE_BYTES] =
        address_of(tables->vector_page) | SMALL_PAGE |
        (cpu->family >= FAMILY_V6 ? V6_PAGE_READ_WRITE
                                  : V4_PAGE_READ_WRITE | (bits & (CACHEABLE | BUFFERABLE)));
}

static void build_tables(const struct cpu *cpu, struct mmu_tables *tables,
                         const struct range_set *used, const struct range code[CODE_RANGES])
{
    uint32_t bits = section_bits(cpu->family);

    memset(tables, 0, cpu->has_vbar ? sizeof tables->sections : sizeof *tables);
    for (uint32_t i = 0; i < used->count; i++)
        map(tables, used->ranges[i], cpu->family >= FAMILY_V6 ? bits | BIT_4 : bits);
    for (int i = 0; i < CODE_RANGES; i++)
        map(tables, code[i], bits);
    if (!cpu->has_vbar)
        map_high_vectors(cpu, tables, bits);
}

/* From ARMv6, B alone means Device. Before, a write is unbuffered only with neither C nor B. */
bool mmu_map_device(const struct cpu *cpu, struct mmu_tables *tables, uint32_t addr)
{
    bool is_v6 = cpu->family >= FAMILY_V6;
    uint32_t *entry = &tables->sections[addr / SECTION_BYTES];
    uint32_t wanted = (addr & -(uint32_t)SECTION_BYTES) | SECTION | SECTION_READ_WRITE |
                      (is_v6 ? BIT_4 | BUFFERABLE : section_bits(cpu->family) & BIT_4);

    /* AT91's watchdog, for one, shares the last section with the high vectors. */
    if (*entry & COARSE_TABLE) {
        entry = &tables->pages[addr % SECTION_BYTES / PAGE_BYTES];
        wanted = (addr & -(uint32_t)PAGE_BYTES) | SMALL_PAGE |
                 (is_v6 ? V6_DEVICE_PAGE : V4_PAGE_READ_WRITE);
    }
    if (!*entry)
        *entry = wanted;
    return *entry == wanted;
}

static uint32_t control_with_mmu(const struct cpu *cpu)
{
    uint32_t control = cpu->control_without_mmu | CONTROL_MMU | CONTROL_DCACHE;

    if (!cpu->has_vbar)
        control |= CONTROL_HIGH_VECTORS;
    if (cpu->family == FAMILY_XSCALE)
        control |= CONTROL_PREDICT_BRANCHES;
    if (cpu->family < FAMILY_V6)
        return control | CONTROL_WRITE_BUFFER;
    /* ARMv7 fixes the two ARMv6 bits at one. */
    return (control | CONTROL_PREDICT_BRANCHES | CONTROL_V6_UNALIGNED | CONTROL_V6_DESCRIPTORS) &
           ~(uint32_t)(CONTROL_CHECK_ALIGNMENT | CONTROL_WRITABLE_NOT_EXECUTABLE | CONTROL_REMAP);
}

static uint32_t enable_features(struct cpu *cpu)
{
    uint32_t id = CP15_READ(MIDR);
    uint32_t variant = id >> 20 & 0xf;
    /* Until the kernel applies its workarounds, NEON and PLD can hang a Cortex-A8 r1 or r2. */
    bool can_hang = (id & CORE_MASK) == CORTEX_A8 && (variant == 1 || variant == 2);
    uint32_t features = FEATURE_V5 | FEATURE_UNALIGNED;

    if (cpu->family < FAMILY_V6)
        return (id >> 16 & 0xf) >= 5 ? FEATURE_V5 | FEATURE_PRELOAD : 0;
    if (cpu->family == FAMILY_V6)
        return features | FEATURE_PRELOAD;
    if (can_hang)
        return features | FEATURE_V7;
    return features | FEATURE_V7 | FEATURE_PRELOAD |
           (caches_in_level_1_only() ? FEATURE_ONE_CACHE_LEVEL : 0) |
           (neon_enable(cpu->saved_neon) ? FEATURE_NEON : 0);
}

void mmu_enable(struct cpu *cpu, struct mmu_tables *tables, const struct range_set *used,
                const struct range code[CODE_RANGES])
{
    if (cpu->family == FAMILY_UNKNOWN)
        return;
    build_tables(cpu, tables, used, code);
    watchdog_map(cpu, tables);
    if (cpu->entered_in_hyp) {
        hyp_leave();
        cpu_catch_exceptions(cpu);
    }
    cpu->control_without_mmu = cpu_control();
    if (cpu->family >= FAMILY_V6)
        CP15_WRITE(TTBCR, 0);
    CP15_WRITE(TTBR0, address_of(tables));
    CP15_WRITE(DACR, DOMAIN_0_CLIENT);
    cpu_cache(cpu, CACHE_SET_CONTROL, control_with_mmu(cpu), 0, 0);
    cpu->mmu_is_on = true;
    cpu->features = enable_features(cpu);
}

void mmu_disable(struct cpu *cpu, const struct range_set *written, struct range stack)
{
    if (!cpu->mmu_is_on)
        return;
    cpu->mmu_is_on = false;
    if (cpu->features & FEATURE_NEON)
        neon_restore(cpu->saved_neon);
    cpu->features = 0;
    if (caches_in_level_1_only()) {
        cpu_cache(cpu, CACHE_CLEAN_ALL, cpu_control(), 0, 0);
    } else {
        for (uint32_t i = 0; i < written->count; i++) {
            const struct range *range = &written->ranges[i];

            if (!watchdog_clean(cpu, range))
                cpu_cache(cpu, CACHE_CLEAN, 0, range->start, range->end);
        }
    }
    cpu_cache(cpu, CACHE_CLEAN_LAST, cpu->control_without_mmu, stack.start, stack.end);
    if (cpu->entered_in_hyp)
        hyp_return();
}
