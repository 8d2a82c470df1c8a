/* Where the kernel will lie in RAM, and how much it takes. */
#include "host/kernel/zreladdr.h"
#include "host/pack/job.h"
#include "host/util/failure.h"
#include "lib/plan/layout.h"

enum { MIN_TEXT_OFFSET = 0x8000 }; /* the kernel's first page tables lie in between */

static void override_fact(struct pack *pack, const char *option, struct optional given,
                          struct optional *fact)
{
    if (given.known && fact->known && fact->value != given.value)
        warnings_add(pack->warnings, "--%s is %#x, but the input gives %#x", option, given.value,
                     fact->value);
    *fact = either(given, *fact);
}

bool pack_settle_facts(struct pack *pack)
{
    struct kernel *kernel = &pack->recipe.kernel;
    const char *name = pack->found->file_name;

    override_fact(pack, "text-offset", pack->request->text_offset, &kernel->text_offset);
    override_fact(pack, "bss-size", pack->request->bss_size, &kernel->bss_size);
    if (!kernel->text_offset.known && !kernel->bss_size.known)
        return failure("%s: cannot tell the kernel's text offset and bss size; give --text-offset "
                       "and --bss-size",
                       name);
    if (!kernel->text_offset.known)
        return failure("%s: cannot tell the kernel's text offset; give --text-offset", name);
    if (!kernel->bss_size.known)
        return failure("%s: cannot tell the kernel's bss size; give --bss-size", name);

    uint32_t text_offset = kernel->text_offset.value;
    if (text_offset < MIN_TEXT_OFFSET || text_offset >= LOAD_WINDOW ||
        text_offset % PAGE_BYTES != 0)
        return failure("the text offset %#x is not a multiple of 4 KiB from 32 KiB up to 128 MiB",
                       text_offset);
    return (uint64_t)kernel->image.size + kernel->bss_size.value <= DEFAULT_LOWMEM_SIZE ||
           failure("a bss of %u bytes does not fit in the kernel's 768 MiB",
                   kernel->bss_size.value);
}

static bool check_zreladdr(uint32_t zreladdr, const struct kernel *kernel)
{
    uint32_t text_offset = kernel->text_offset.value;

    if (zreladdr < text_offset || (zreladdr - text_offset) % BASE_ALIGNMENT != 0)
        return failure("zreladdr %#x is not the text offset, %#x, past a multiple of 2 MiB; the "
                       "kernel would hang",
                       zreladdr, text_offset);
    return (uint64_t)zreladdr + kernel->image.size + kernel->bss_size.value <= ADDRESS_LIMIT ||
           failure("at zreladdr %#x the kernel would end past 4 GiB", zreladdr);
}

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

bool pack_settle_zreladdr(struct pack *pack)
{
    const struct pack_request *request = pack->request;
    struct settings *settings = &pack->recipe.settings;

    if (!request->resets_settings && !request->settings.zreladdr.known) {
        struct optional old = old_zreladdr(pack->found, &pack->recipe.kernel, pack->warnings);

        if (old.known) {
            settings->flags |= FLAG_FIXED_ZRELADDR;
            settings->zreladdr = old.value;
        }
    }
    return !(settings->flags & FLAG_FIXED_ZRELADDR) ||
           check_zreladdr(settings->zreladdr, &pack->recipe.kernel);
}
