#include "boot/work_area.h"

#include <string.h>

#include "lib/codec/codec.h"
#include "lib/cpu_features.h"
#include "lib/image/overlay.h"

void *memmove_preloading(void *to, const void *from, size_t size);

static struct range own_range(struct boot *boot)
{
    return range_at(address_of(work_area_of(boot)), range_size(boot->plan.work_area));
}

/* `running` is the copy of the stub that goes on running until the new one is made. */
static void enable_mmu(struct boot *boot, struct range running)
{
    const struct plan *plan = &boot->plan;
    struct range payload = plan->places[OBJECT_PAYLOAD];
    const struct range code[CODE_RANGES] = {running, own_range(boot)};
    struct range_set used;

    plan_written(&boot->layout, plan, &used);
    range_set_add(&used, range_at(payload.start, range_size(payload) + DECODE_SLACK));
    range_set_add(&used, boot->layout.stub);
    range_set_add(&used, boot->layout.superseded);
    for (int object = 0; object < OBJECT_COUNT; object++) {
        if (plan->places[object].start != boot->layout.objects[object].start)
            range_set_add(&used, boot->layout.objects[object]);
    }
    mmu_enable(&boot->cpu, &work_area_of(boot)->tables, &used, code);
}

/* Runs in the old copy, on the new stack. Copying is twenty times faster with the caches on. */
static void move_in(struct boot *boot)
{
    uint8_t *copy = work_area_of(boot)->stub;
    struct range old = range_at(address_of(&stub_header), piggy_data.payload_offset);
    uint32_t start = address_of(copy) + overlay_run_offset(stub_header.piggy.descriptor_offset,
                                                           piggy_data.overlay_size);
    uint32_t end = start + piggy_data.overlay_size;

    /* If the work area is no RAM, this traps while the old copy can still say so. */
    *(volatile uint32_t *)pointer_to(end - sizeof(uint32_t)) = 0;
    current_boot = boot;
    /* No old line may stand in for the bytes that were summed. */
    cpu_cache(&boot->cpu, CACHE_CLEAN, 0, old.start, old.end);
    boot->cpu.vectors += address_of(copy) - old.start;
    cpu_catch_exceptions(&boot->cpu);
    enable_mmu(boot, old);
    memcpy(copy, &stub_header, range_size(old));
    overlay_unpack(copy + piggy_data.overlay_offset, pointer_to(start), pointer_to(end));
    /* The kernel is to find no line of what we have written, and that includes the first stack. */
    cpu_cache(&boot->cpu, CACHE_CLEAN, 0, old.start, address_of(&current_boot + 1));
    cpu_cache(&boot->cpu, CACHE_CLEAN_LAST, cpu_control(), address_of(work_area_of(boot)->stack),
              end);
    jump_with_stack(boot, start);
}

void work_area_enter(const struct boot *boot, struct range place)
{
    struct work_area *area = pointer_to(place.start);

    /* An outer level may still hold lines of it from before the caches went off. */
    cpu_cache(&boot->cpu, CACHE_CLEAN, 0, place.start, place.end);
    area->boot = *boot;
    jump_with_stack(&area->boot, (uint32_t)(uintptr_t)move_in);
}

void work_area_move(const struct boot *boot, uint32_t to, struct range from)
{
    if (boot->cpu.features & FEATURE_PRELOAD)
        memmove_preloading(pointer_to(to), pointer_to(from.start), range_size(from));
    else
        memmove(pointer_to(to), pointer_to(from.start), range_size(from));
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
