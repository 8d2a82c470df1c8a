#include "host/pack/pack.h"

#include "host/pack/efi_traits.h"
#include "host/pack/job.h"
#include "host/util/failure.h"
#include "host/util/progress.h"

/* A zreladdr that was fixed for the old kernel would give a new one another base. */
static bool check_new_text_offset(const struct pack *pack)
{
    const struct recipe *recipe = &pack->recipe;
    struct optional old = pack->found->kernel.text_offset;

    return !pack->request->kernel_path || pack->request->settings.zreladdr.known ||
           !(recipe->settings.flags & FLAG_FIXED_ZRELADDR) || !old.known ||
           old.value == recipe->kernel.text_offset.value ||
           failure("zreladdr %#x is for a text offset of %#x, and the new kernel has %#x; give "
                   "--zreladdr",
                   recipe->settings.zreladdr, old.value, recipe->kernel.text_offset.value);
}

static bool settle_recipe(struct pack *pack)
{
    struct optional efi_traits = pack->request->efi_traits;

    if (efi_traits.value && !pack->recipe.has_efi_entry)
        return failure("--efi-traits needs the EFI entry; give --efi");
    if (pack->recipe.has_efi_entry)
        pack->recipe.efi_traits =
            efi_traits.known ? efi_traits.value : efi_stub_traits(pack->found);
    if (!pack_settle_facts(pack))
        return false;
    pack_inherit_settings(pack);
    return settings_apply(&pack->recipe.settings, &pack->request->settings) &&
           pack_settle_zreladdr(pack) && check_new_text_offset(pack) && pack_settle_rom(pack) &&
           pack_settle_dtbs(pack);
}

bool pack_stream(struct span image, const struct pack_request *request, struct bytes *stream)
{
    const char *path = request->stream_path;
    struct file file = {0};
    bool done;

    if (path) {
        done = file_read(&file, path);
        bytes_append(stream, file.content.data, file.content.size);
        file_close(&file);
        return done && (stream->size || failure("%s: the file is empty", file_name(path)));
    }
    if (request->ready_stream.size) {
        bytes_append(stream, request->ready_stream.data, request->ready_stream.size);
        return true;
    }
    progress_start("Compressing", image.size);
    done = variant_encode(request_variant(request), image, stream);
    progress_end();
    return done;
}

bool pack_zimage(const struct found_kernel *found, const struct kernel *kernel,
                 const struct pack_request *request, struct warnings *warnings,
                 struct packed *packed)
{
    bool had_efi_entry = found->zimage && found->zimage->has_efi_entry;
    struct pack pack = {.request = request,
                        .found = found,
                        .warnings = warnings,
                        .recipe = {.codec = request_codec(request),
                                   .kernel = *kernel,
                                   .has_efi_entry = request->adds_efi_entry ||
                                                    (had_efi_entry && !request->drops_efi_entry)}};
    struct bytes stream = {0};
    bool done = settle_recipe(&pack) && pack_stream(kernel->image, request, &stream);

    pack.recipe.stream = span_of(stream);
    done = done && assemble_zimage(&pack.recipe, packed) && pack_check_rom(&pack, packed);
    settings_free(&pack.recipe.settings);
    bytes_free(&stream);
    return done;
}
