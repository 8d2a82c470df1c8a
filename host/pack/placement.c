/* Where the kernel will lie in RAM, and how much it takes. */
#include <sys/param.h>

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

    if (kernel->refusal)
        return failure("%s: %s", name, kernel->refusal);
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
    if ((text_offset < MIN_TEXT_OFFSET && !kernel->lacks_mmu) || text_offset >= LOAD_WINDOW ||
        text_offset % PAGE_BYTES != 0)
        return failure("the text offset %#x is not a multiple of 4 KiB from 32 KiB up to 128 MiB",
                       text_offset);
    return (uint64_t)kernel->image.size + kernel->bss_size.value <= DEFAULT_LOWMEM_SIZE ||
           failure("a bss of %u bytes does not fit in the kernel's 768 MiB",
                   kernel->bss_size.value);
}

static bool is_past_multiple(uint32_t zreladdr, const struct kernel *kernel, uint32_t alignment)
{
    uint32_t text_offset = kernel->text_offset.value;

    return zreladdr >= text_offset && (zreladdr - text_offset) % alignment == 0;
}

static bool is_at(struct optional addr, uint32_t value)
{
    return addr.known && addr.value == value;
}

/* A base at which the input already ran need only be a section, which is what the kernel maps. */
static bool check_zreladdr(const struct pack *pack, uint32_t zreladdr)
{
    const struct kernel *kernel = &pack->recipe.kernel;
    const struct zimage *old = pack->found->zimage;
    bool is_new =
        pack->request->settings.zreladdr.known && !(old && is_at(old->zreladdr.fixed, zreladdr));
    uint32_t alignment = is_at(kernel->fixed_addr, zreladdr) ? 1
                         : is_new                            ? kernel->base_alignment
                                                             : SECTION_BYTES;

    if (kernel->fixed_addr.known && kernel->fixed_addr.value != zreladdr)
        warnings_add(pack->warnings, "zreladdr is %#x, but the kernel is built for %#x", zreladdr,
                     kernel->fixed_addr.value);
    if (!is_past_multiple(zreladdr, kernel, alignment))
        return failure("zreladdr %#x is not the text offset, %#x, past a multiple of %u MiB; the "
                       "kernel would hang",
                       zreladdr, kernel->text_offset.value, MAX(alignment >> 20, 1));
    return (uint64_t)zreladdr + kernel->image.size + kernel->bss_size.value <= ADDRESS_LIMIT ||
           failure("at zreladdr %#x the kernel would end past 4 GiB", zreladdr);
}

/* Where Linux's wrapper put the kernel, unless by the rule. The kernel may confirm or supply it. */
static bool take_from_wrapper(const struct pack *pack, struct optional *addr)
{
    const struct kernel *kernel = &pack->recipe.kernel;
    struct zreladdr old = pack->found->zimage->zreladdr;
    const char *name = pack->found->file_name;

    *addr = either(old.fixed, kernel->fixed_addr);
    if (!addr->known)
        return old.follows_rule ||
               failure("%s: cannot tell where its wrapper puts the kernel; give --zreladdr, or "
                       "--reset for Linux's rule",
                       name);
    if (kernel->fixed_addr.known && kernel->fixed_addr.value != addr->value)
        return failure("%s: its wrapper puts the kernel at %#x, but that is built for %#x; give "
                       "--zreladdr",
                       name, addr->value, kernel->fixed_addr.value);
    return kernel->fixed_addr.known || is_past_multiple(addr->value, kernel, SECTION_BYTES) ||
           failure("%s: its wrapper seems to put the kernel at %#x, which does not suit the text "
                   "offset %#x; give --zreladdr",
                   name, addr->value, kernel->text_offset.value);
}

/* Where a loader ran the bare Image, if Linux's rule would not put it there. */
static struct optional take_from_loader(const struct pack *pack)
{
    const struct kernel *kernel = &pack->recipe.kernel;
    struct optional addr = pack->found->run_addr;

    addr.known &= is_past_multiple(addr.value, kernel, kernel->base_alignment) &&
                  !is_past_multiple(addr.value, kernel, LOAD_WINDOW);
    return addr;
}

static void warn_of_machine_id(const struct pack *pack)
{
    const struct zimage *old = pack->found->zimage;

    if (old && old->machine_id.may_change && !pack->request->resets_settings &&
        !(pack->recipe.settings.flags & FLAG_SET_MACHINE_ID))
        warnings_add(pack->warnings, "its wrapper may replace the loader's machine id; if your "
                                     "loader passes a wrong one, give --machine-id");
}

bool pack_settle_zreladdr(struct pack *pack)
{
    struct settings *settings = &pack->recipe.settings;
    struct optional addr = pack->recipe.kernel.fixed_addr;

    warn_of_machine_id(pack);
    if (settings->flags & FLAG_FIXED_ZRELADDR)
        return check_zreladdr(pack, settings->zreladdr);
    if (!pack->request->resets_settings) {
        if (!pack->found->zimage || pack->found->piggy)
            addr = either(addr, take_from_loader(pack));
        else if (!take_from_wrapper(pack, &addr))
            return false;
    }
    if (!addr.known)
        return true;
    settings->flags |= FLAG_FIXED_ZRELADDR;
    settings->zreladdr = addr.value;
    return check_zreladdr(pack, addr.value);
}
