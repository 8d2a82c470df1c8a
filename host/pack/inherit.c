#include "host/pack/inherit.h"

#include "host/kernel/zreladdr.h"
#include "lib/plan/layout.h"

/* Where the input had its kernel run, if Linux's rule might not put it there. */
static struct optional old_zreladdr(const struct found_kernel *found, const struct kernel *kernel,
                                    struct warnings *warnings)
{
    struct optional addr = found->run_addr;
    uint32_t base = addr.value - kernel->text_offset.value;

    addr.known &= base <= addr.value && base % BASE_ALIGNMENT == 0 && base % LOAD_WINDOW != 0;
    if (found->zimage && !found->piggy && !zreladdr_read(found->zimage->file, &addr))
        warnings_add(warnings, "cannot tell where the old wrapper put the kernel; unless "
                               "that was by Linux's rule, give --zreladdr");
    return addr;
}

void inherit_settings(struct settings *settings, const struct found_kernel *found,
                      const struct kernel *kernel, const struct settings_request *request,
                      struct warnings *warnings)
{
    struct optional zreladdr =
        request->zreladdr.known ? request->zreladdr : old_zreladdr(found, kernel, warnings);

    if (found->piggy)
        settings_read(settings, format_descriptor(found->piggy));
    if (found->machine_id.known && !(settings->flags & FLAG_SET_MACHINE_ID)) {
        settings->flags |= FLAG_SET_MACHINE_ID;
        settings->machine_id = found->machine_id.value;
    }
    if (zreladdr.known) {
        settings->flags |= FLAG_FIXED_ZRELADDR;
        settings->zreladdr = zreladdr.value;
    }
}
