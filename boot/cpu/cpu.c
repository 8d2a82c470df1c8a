#include "boot/cpu/cpu.h"

#include "boot/cpu/arm.h"
#include "lib/image/part.h"

enum { VECTORS_ALIGNMENT = 32 };

extern const uint32_t vectors[];

/* Cores from before the ID registers. The first match counts. */
static const struct {
    uint32_t id, mask;
    uint8_t family;
} old_cores[] = {
    {0x4401a100, 0xffffffe0, FAMILY_V4},     /* SA-110, SA-1100 */
    {0x6901b110, 0xfffffff0, FAMILY_V4},     /* SA-1110 */
    {0x41009200, 0xff00ffd0, FAMILY_V4},     /* ARM920T, ARM922T */
    {0x54029050, 0xfffffcf0, FAMILY_TI925},  /* TI915T, TI925T */
    {0x69050000, 0xffff0000, FAMILY_XSCALE}, /* Intel's */
    {0x56056000, 0xffffe000, FAMILY_XSCALE}, /* Marvell's */
    {0x41009260, 0xff00fff0, FAMILY_ARM926}, /* also early Feroceon */
    {0x4106a260, 0xff0ffff0, FAMILY_ARM926}, /* ARM1026 */
    {0x56050000, 0xff0f0000, FAMILY_ARM926}, /* Feroceon, PXA168 */
    {0x66015260, 0xff01fff0, FAMILY_FA526},  {0x0007b000, 0x000ff000, FAMILY_V6}, /* ARM1136 */
};

enum family cpu_family(void)
{
    uint32_t id = CP15_READ(MIDR);

    for (unsigned i = 0; i < sizeof old_cores / sizeof old_cores[0]; i++) {
        if ((id & old_cores[i].mask) == old_cores[i].id)
            return old_cores[i].family;
    }
    bool has_id_registers = (id >> 16 & 0xf) == 0xf;

    if (!has_id_registers || (CP15_READ(ID_MMFR0) & 0xf) < 2) /* no VMSAv6 or later */
        return FAMILY_UNKNOWN;
    /* Only ARM11 has operations on a whole D-cache. */
    return CP15_READ(ID_MMFR1) >> 16 & 0xf ? FAMILY_V6 : FAMILY_V7;
}

static const uint32_t *cache_table(enum family family)
{
    switch (family) {
    case FAMILY_UNKNOWN:
        return cache_unknown;
    case FAMILY_ARM926:
        return cache_arm926;
    case FAMILY_FA526:
        return cache_fa526;
    case FAMILY_V6:
        return cache_v6;
    case FAMILY_V7:
        return cache_v7;
    default:
        return cache_v4;
    }
}

PART(cp15)
void cpu_cache(const struct cpu *cpu, enum cache_operation operation, uint32_t control,
               uint32_t start, uint32_t end)
{
    typedef void routine(uint32_t control, uint32_t start, uint32_t end);

    ((routine *)(cache_table(cpu->family) + operation))(control, start, end);
}

PART(cp15) uint32_t cpu_id(void)
{
    return CP15_READ(MIDR);
}

PART(cp15) uint32_t cpu_control(void)
{
    return current_mode() == PSR_HYP ? CP15_READ(HSCTLR) : CP15_READ(SCTLR);
}

static void set_vector_base(const struct cpu *cpu, uint32_t addr, uint32_t control)
{
    if (current_mode() == PSR_HYP)
        CP15_WRITE(HVBAR, addr);
    else if (cpu->has_vbar)
        CP15_WRITE(VBAR, addr);
    cpu_cache(cpu, CACHE_SET_CONTROL, control, 0, 0);
}

PART(cp15) void cpu_catch_exceptions(const struct cpu *cpu)
{
    uint32_t control = cpu_control();

    if (cpu->family != FAMILY_UNKNOWN)
        control |= CONTROL_ICACHE;
    if (cpu->family >= FAMILY_V6)
        control &= ~(uint32_t)(CONTROL_BIG_ENDIAN | CONTROL_THUMB_VECTORS);
    if (cpu->has_vbar)
        control &= ~(uint32_t)CONTROL_HIGH_VECTORS;
    set_vector_base(cpu, (cpu->vectors + VECTORS_ALIGNMENT - 1) & -(uint32_t)VECTORS_ALIGNMENT,
                    control);
}

/* Without this part, the core stays of no known family, and so runs uncached. */
PART(cp15) void cpu_take_over(struct cpu *cpu)
{
    uint32_t id = CP15_READ(MIDR);
    uint32_t control = cpu_control();

    cpu->family = cpu_family();
    cpu->entered_in_hyp = current_mode() == PSR_HYP;
    /* VBAR comes with the security extensions, which a hypervisor may hide in ARM's own cores. */
    cpu->has_vbar =
        (cpu->family == FAMILY_V7 && id >> 24 == ARM_LIMITED) ||
        (cpu->family >= FAMILY_V6 && (id >> 16 & 0xf) == 0xf && CP15_READ(ID_PFR1) & 0xf0f0);
    if (cpu->has_vbar)
        cpu->loader_vbar = cpu->entered_in_hyp ? CP15_READ(HVBAR) : CP15_READ(VBAR);
    cpu->loader_control = control & ~(uint32_t)(CONTROL_MMU | CONTROL_DCACHE);
    if (control != cpu->loader_control)
        cpu_cache(cpu, CACHE_CLEAN_ALL, cpu->loader_control, 0, 0);
    cpu->vectors = address_of(vectors);
    cpu_catch_exceptions(cpu);
    cpu_cache(cpu, CACHE_DISCARD, 0, 0, 0); /* a long loop, so after the I-cache is on */
}

void cpu_hand_back(const struct cpu *cpu)
{
    set_vector_base(cpu, cpu->loader_vbar, cpu->loader_control);
}
