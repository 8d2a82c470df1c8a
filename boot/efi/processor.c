#include "boot/efi/processor.h"

#include "boot/cpu/arm.h"
#include "boot/cpu/cpu.h"

enum {
    STACK_IN_USE = 512, /* more than the frames of processor_enter_zimage and of what it calls */
    VMSA_FIELD = 0xf,   /* of ID_MMFR0 */
    VMSA_WITH_LPAE = 5,
};

void processor_read_state(struct processor_state *state)
{
    __asm__ volatile("mrs %0, cpsr" : "=r"(state->status));
    state->control = cpu_control();
}

bool processor_has_lpae(void)
{
    return cpu_family() == FAMILY_V7 && (CP15_READ(ID_MMFR0) & VMSA_FIELD) >= VMSA_WITH_LPAE;
}

/* The firmware may have mapped the arena as not executable, so the MMU goes off here. */
void processor_enter_zimage(const struct arena *arena)
{
    typedef void entry_point(uint32_t zero, uint32_t arena_end, uint32_t tree_addr);
    const struct cpu cpu = {.family = cpu_family()};
    const struct range written[] = {
        arena->range,
        arena->tree->initrd,
        range_at(address_of(arena->map->descriptors), arena->map->size),
        {address_of(&program_header), address_of(program_end)}}; /* runs on with the MMU off */
    volatile uint32_t zimage_addr = arena->zimage_addr, arena_end = arena->range.end,
                      tree_addr = arena->tree_addr;
    uint32_t control = cpu_control(), frame = address_of(&cpu);

    __asm__ volatile("cpsid if");
    /* A cache that was never on may hold noise, which must not be written back. */
    if (control & (CONTROL_MMU | CONTROL_DCACHE)) {
        for (size_t i = 0; i < sizeof written / sizeof *written; i++)
            cpu_cache(&cpu, CACHE_CLEAN, 0, written[i].start, written[i].end);
        cpu_cache(&cpu, CACHE_CLEAN_ALL, control, 0, 0); /* the firmware's own tables */
        cpu_cache(&cpu, CACHE_CLEAN_LAST, control & ~(uint32_t)(CONTROL_MMU | CONTROL_DCACHE),
                  frame - STACK_IN_USE, frame + STACK_IN_USE);
    } else {
        cpu_cache(&cpu, CACHE_SET_CONTROL, control, 0, 0); /* the copy is new code */
    }
    /* No sum covers the no-ops. */
    ((entry_point *)(zimage_addr + offsetof(struct zimage_header, branch)))(0, arena_end,
                                                                            tree_addr);
    __builtin_unreachable();
}
