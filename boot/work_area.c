#include "boot/work_area.h"

#include <string.h>

#include "lib/codec/codec.h"
#include "lib/image/overlay.h"

static struct range own_range(struct boot *boot)
{
    return range_at(address_of(work_area_of(boot)), range_size(boot->plan.work_area));
}

static void enable_mmu(struct boot *boot)
{
    const struct plan *plan = &boot->plan;
    struct range payload = plan->places[OBJECT_PAYLOAD];
    struct range_set used;

    plan_written(&boot->layout, plan, &used);
    range_set_add(&used, range_at(payload.start, range_size(payload) + DECODE_SLACK));
    range_set_add(&used, boot->layout.stub);
    range_set_add(&used, boot->layout.superseded);
    for (int object = 0; object < OBJECT_COUNT; object++) {
        if (plan->places[object].start != boot->layout.objects[object].start)
            range_set_add(&used, boot->layout.objects[object]);
    }
    mmu_enable(&boot->cpu, &work_area_of(boot)->tables, &used, own_range(boot));
}

static void arrive(struct boot *boot)
{
    uint32_t start =
        address_of(&stub_header) +
        overlay_run_offset(stub_header.piggy.descriptor_offset, piggy_data.overlay_size);
    uint32_t end = start + piggy_data.overlay_size;

    current_boot = boot;
    cpu_catch_exceptions(&boot->cpu);
    enable_mmu(boot);
    overlay_unpack(pointer_to(address_of(&stub_header) + piggy_data.overlay_offset),
                   pointer_to(start), pointer_to(end));
    cpu_cache(&boot->cpu, CACHE_CLEAN_LAST, cpu_control(), address_of(work_area_of(boot)), end);
    jump_with_stack(boot, start);
}

void work_area_enter(const struct boot *boot, struct range place)
{
    struct work_area *area = pointer_to(place.start);
    uint32_t distance = address_of(area->stub) - address_of(&stub_header);

    /* An outer level may still hold lines of it from before the caches went off. */
    cpu_cache(&boot->cpu, CACHE_CLEAN, 0, place.start, place.end);
    memcpy(area->stub, &stub_header, piggy_data.payload_offset);
    area->boot = *boot;
    cpu_cache(&boot->cpu, CACHE_SET_CONTROL, cpu_control(), 0, 0);
    jump_with_stack(&area->boot, (uint32_t)(uintptr_t)arrive + distance);
}

void work_area_disable_mmu(struct boot *boot)
{
    struct range_set written;

    if (!boot->cpu.mmu_is_on)
        return;
    plan_written(&boot->layout, &boot->plan, &written);
    /*
     * The kernel writes its first tables uncached and reads them cached, so no line of them that
     * we have read may stay behind. Those in the kernel's own section are known to be mapped.
     */
    uint32_t zreladdr = boot->layout.zreladdr;

    if (zreladdr % SECTION_BYTES >= FIRST_TABLES_SIZE)
        range_set_add(&written, (struct range){zreladdr - FIRST_TABLES_SIZE, zreladdr});
    mmu_disable(&boot->cpu, &written, own_range(boot));
}
