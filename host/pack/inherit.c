/* The boot settings with which a repack behaves as its input did. */
#include "host/pack/inherit.h"

#include <stdlib.h>
#include <string.h>

#include "host/kernel/config.h"
#include "host/kernel/image.h"
#include "host/pack/job.h"
#include "lib/plan/layout.h"

#define USUAL_PAGE_OFFSET 0xc0000000U

static struct span wrapper_code(const struct found_kernel *found)
{
    if (!found->zimage || found->piggy)
        return (struct span){0};

    struct span file = found->zimage->file;
    return span_slice(file, 0, (uintptr_t)found->payload.stream.data - (uintptr_t)file.data);
}

struct wrapper inherit_wrapper(const struct found_kernel *found)
{
    struct span code = wrapper_code(found);
    struct wrapper wrapper = wrapper_learn(code, found->kernel.image);

    /* Unless a wrapper is seen to ignore them, trees that come with the kernel are meant for it. */
    if (found->dtbs.size && wrapper.evidence != LEARNT_FROM_CODE)
        wrapper.flags &= ~(uint32_t)(FLAG_IGNORE_TRAILING_DTB | FLAG_PREFER_LOADER_DTB);
    return wrapper;
}

static bool is_older_than(struct span image, unsigned long major, unsigned long minor)
{
    struct span line = image_version(image);
    char number[16] = "", *end;

    if (!line.size)
        return false;
    line = span_slice(line, strlen("Linux version "), sizeof number - 1);
    memcpy(number, line.data, line.size);

    unsigned long own_major = strtoul(number, &end, 10);
    return own_major < major ||
           (own_major == major && *end == '.' && strtoul(end + 1, NULL, 10) < minor);
}

/* Without IKCONFIG, the message with which such a kernel turns down the loader's tag tells. */
static bool forces_cmdline(struct span image)
{
    struct bytes config = {0};
    bool forces = config_read(image, &config) ? config_has(config, "CMDLINE_FORCE")
                                              : span_contains_text(image, "Ignoring tag cmdline");

    bytes_free(&config);
    return forces;
}

/* These describe the kernel, not a wish, so every pack reads them anew. */
static uint32_t kernel_flags(const struct kernel *kernel)
{
    uint32_t flags = is_older_than(kernel->image, 5, 12) ? FLAG_OLD_BASE_RULE : 0;
    uint32_t page_offset = kernel->link_addr.value - text_offset_of(kernel->link_addr.value);

    if (forces_cmdline(kernel->image))
        flags |= FLAG_KERNEL_FORCES_CMDLINE;
    if (kernel->link_addr.known && page_offset < USUAL_PAGE_OFFSET)
        flags |= (USUAL_PAGE_OFFSET - page_offset) / LOWMEM_STEP * FLAG_MORE_LOWMEM_UNIT;
    return flags;
}

void pack_inherit_settings(struct pack *pack)
{
    const struct found_kernel *found = pack->found;
    struct settings *settings = &pack->recipe.settings;
    bool resets = pack->request->resets_settings;

    if (found->piggy && !resets) {
        settings_read(settings, format_descriptor(found->piggy));
    } else {
        struct found_kernel kept = *found;

        /* What --reset leaves is the bare Image. */
        if (resets)
            kept.zimage = NULL;
        if (pack->request->drops_dtbs || pack->request->dtb_path)
            kept.dtbs.size = 0;
        settings->flags = inherit_wrapper(&kept).flags;
    }
    settings->flags &=
        ~(uint32_t)(FLAGS_MORE_LOWMEM | FLAG_OLD_BASE_RULE | FLAG_KERNEL_FORCES_CMDLINE);
    settings->flags |= kernel_flags(&pack->recipe.kernel);
    if (found->machine_id.known && !resets && !(settings->flags & FLAG_SET_MACHINE_ID)) {
        settings->flags |= FLAG_SET_MACHINE_ID;
        settings->machine_id = found->machine_id.value;
    }
}
