#include "host/estimate/ram.h"

#include "lib/plan/plan.h"

enum {
    USUAL_LOAD_OFFSET = 0x8000,
    LINUX_WRAPPER_SCRATCH = 0x11000, /* its heap and stack, which follow it */
};

static bool boots_in(const struct piggy_header *header, uint32_t ram_size)
{
    uint32_t base = layout_default_base(header, 0);
    struct range_set banks = {0};
    struct layout layout;
    struct plan plan;

    range_set_add(&banks, range_at(base, ram_size));
    layout_start(&layout, header, base + USUAL_LOAD_OFFSET, &banks, BASE_FROM_LOAD_ADDRESS);
    if (format_descriptor(header)->flags & FLAG_RUNS_FROM_ROM) {
        layout.stub = range_at(layout.zreladdr, range_size(layout.stub));
        layout.objects[OBJECT_PAYLOAD] = (struct range){0, 0};
        return plan_layout(&layout, &plan) == PLAN_OK;
    }
    return USUAL_LOAD_OFFSET + format_file_size(header) <= ram_size &&
           plan_layout(&layout, &plan) == PLAN_OK;
}

/* The fewest pages in which the planner finds a way. */
static struct optional piggy_ram_needed(const struct piggy_header *header)
{
    uint32_t enough = DEFAULT_LOWMEM_SIZE;

    if (!boots_in(header, enough))
        return (struct optional){0};
    for (uint32_t step = 1U << 29; step >= PAGE_BYTES; step /= 2)
        if (step < enough && boots_in(header, enough - step))
            enough -= step;
    return known(enough);
}

struct optional ram_needed(const struct found_kernel *found)
{
    const struct kernel *kernel = &found->kernel;
    uint64_t past_image = kernel->bss_size.value;

    if (found->piggy)
        return piggy_ram_needed(found->piggy);
    /* Linux's wrapper moves itself to the end of the Image. */
    if (found->zimage && found->zimage->file.size + LINUX_WRAPPER_SCRATCH > past_image)
        past_image = found->zimage->file.size + LINUX_WRAPPER_SCRATCH;

    uint64_t size = kernel->text_offset.value + kernel->image.size + past_image;
    return (struct optional){
        kernel->text_offset.known && kernel->bss_size.known && size <= UINT32_MAX, (uint32_t)size};
}
