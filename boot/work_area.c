#include "boot/work_area.h"

#include <string.h>

#include "lib/codec.h"

__attribute__((noreturn)) void jump_to_copy(struct boot *boot, uint32_t addr);

struct work_area *work_area_open(const struct boot *boot, struct range place)
{
    /* An outer level may still hold lines of it from before the caches went off. */
    cpu_cache(&boot->cpu, CACHE_CLEAN, 0, place.start, place.end);
    return pointer_to(place.start);
}

void work_area_enter(const struct boot *boot, struct work_area *area, void (*next)(struct boot *))
{
    uint32_t distance = address_of(area->stub) - address_of(&stub_header);

    memcpy(area->stub, &stub_header, piggy_data.payload_offset);
    area->boot = *boot;
    *(struct boot **)pointer_to(address_of(&current_boot) + distance) = &area->boot;
    cpu_synchronize(&boot->cpu);
    jump_to_copy(&area->boot, (uint32_t)(uintptr_t)next + distance);
}

static struct range own_range(struct boot *boot)
{
    return range_at(address_of(work_area_of(boot)), range_size(boot->plan.work_area));
}

void work_area_enable_mmu(struct boot *boot)
{
    const struct plan *plan = &boot->plan;
    struct range payload = plan->places[OBJECT_PAYLOAD];
    struct range_set used;

    cpu_catch_exceptions(&boot->cpu);
    plan_written(&boot->layout, plan, &used);
    range_set_add(&used, range_at(payload.start, range_size(payload) + DECODE_SLACK));
    for (uint32_t i = 0; i < plan->move_count; i++)
        range_set_add(&used, plan->moves[i].from);
    mmu_enable(&boot->cpu, &work_area_of(boot)->tables, &used, own_range(boot));
}

void work_area_disable_mmu(struct boot *boot)
{
    struct range_set written;

    if (!boot->cpu.mmu_is_on)
        return;
    plan_written(&boot->layout, &boot->plan, &written);
    mmu_disable(&boot->cpu, &written, own_range(boot));
}
