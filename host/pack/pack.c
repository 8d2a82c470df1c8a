#include "host/pack/pack.h"

#include "host/pack/job.h"
#include "host/util/failure.h"
#include "host/util/progress.h"

static bool settle_recipe(struct pack *pack)
{
    if (!pack_settle_facts(pack))
        return false;
    if (!pack->request->resets_settings)
        pack_inherit_settings(pack);
    return settings_apply(&pack->recipe.settings, &pack->request->settings) &&
           pack_settle_zreladdr(pack) && pack_settle_dtbs(pack);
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
    progress_start("Compressing", image.size);
    done = request_codec(request)->encode(image, stream);
    progress_end();
    return done;
}

bool pack_zimage(const struct found_kernel *found, const struct pack_request *request,
                 struct warnings *warnings, struct packed *packed)
{
    bool had_efi_entry = found->zimage && found->zimage->has_efi_entry;
    struct pack pack = {.request = request,
                        .found = found,
                        .warnings = warnings,
                        .recipe = {.codec = request_codec(request),
                                   .kernel = found->kernel,
                                   .has_efi_entry = request->adds_efi_entry ||
                                                    (had_efi_entry && !request->drops_efi_entry)}};
    struct bytes stream = {0};
    bool done = settle_recipe(&pack) && pack_stream(found->kernel.image, request, &stream);

    pack.recipe.stream = span_of(stream);
    done = done && assemble_zimage(&pack.recipe, packed);
    settings_free(&pack.recipe.settings);
    file_close(&pack.dtb_file);
    bytes_free(&stream);
    return done;
}
