/* Images that run from ROM. */
#include "lib/plan/rom.h"

#include "host/pack/job.h"
#include "host/util/failure.h"

/* The kernel may know its address. */
static bool keep_rom_data(struct pack *pack)
{
    const struct zimage *old = pack->found->zimage;
    struct recipe *recipe = &pack->recipe;

    if (!old || !old->rom_data.size || pack->request->discards & LOSS_OTHER_DATA)
        return true;
    recipe->rom_data = old->rom_data;
    recipe->rom_data_offset = (size_t)(old->rom_data.data - old->file.data);
    return recipe->settings.flags & FLAG_RUNS_FROM_ROM ||
           failure("an image for RAM would lose the %zu bytes of ROM data after the kernel; to "
                   "allow that, give --discard data",
                   old->rom_data.size);
}

bool pack_settle_rom(struct pack *pack)
{
    const struct settings_request *request = &pack->request->settings;
    const struct zimage *old = pack->request->resets_settings ? NULL : pack->found->zimage;
    const struct kernel *kernel = &pack->recipe.kernel;
    struct settings *settings = &pack->recipe.settings;
    bool is_asked = request->runs_from_rom || request->rom_addr.known;

    if (is_asked && request->runs_from_ram)
        return usage_failure("--no-rom goes with neither --rom nor --rom-addr");
    if (is_asked || (old && old->rom_addr))
        settings->flags |= FLAG_RUNS_FROM_ROM;
    if (request->runs_from_ram)
        settings->flags &= ~(uint32_t)FLAG_RUNS_FROM_ROM;
    if (!keep_rom_data(pack))
        return false;
    if (!(settings->flags & FLAG_RUNS_FROM_ROM))
        return true;
    settings->rom_addr = either(request->rom_addr, known(old ? old->rom_addr : 0)).value;
    if (!(settings->flags & FLAG_FIXED_ZRELADDR))
        return failure("an image that runs from ROM cannot tell where RAM is; give --zreladdr%s",
                       is_asked ? "" : ", or --no-rom");
    if (pack->recipe.has_efi_entry)
        return failure("an image that runs from ROM cannot have an EFI entry; %s",
                       pack->request->adds_efi_entry ? "leave out --efi" : "give --no-efi");
    if (!request->rom_addr.known)
        return true;
    if (settings->rom_addr % sizeof(uint32_t) != 0)
        return failure("--rom-addr %#x is not word-aligned", settings->rom_addr);
    return settings->rom_addr - settings->zreladdr >= kernel->image.size + kernel->bss_size.value ||
           failure("zreladdr %#x puts the kernel over the ROM at %#x", settings->zreladdr,
                   settings->rom_addr);
}

bool pack_check_rom(const struct pack *pack, const struct packed *packed)
{
    const struct settings *settings = &pack->recipe.settings;
    uint32_t stub_size = format_descriptor((const void *)packed->zimage.data)->payload_offset;

    if (!(settings->flags & FLAG_RUNS_FROM_ROM))
        return true;
    if (stub_size > ROM_COPY_SIZE)
        return failure("the stub has %u bytes, and from ROM the limit is %u", stub_size,
                       ROM_COPY_SIZE);
    return (uint64_t)settings->rom_addr + packed->zimage.size <= ADDRESS_LIMIT ||
           failure("at %#x in ROM the image would end past 4 GiB", settings->rom_addr);
}
