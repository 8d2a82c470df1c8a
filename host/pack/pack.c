#include "host/pack/pack.h"

#include <libfdt.h>
#include <stdlib.h>

#include "host/container/dtb.h"
#include "host/container/input.h"
#include "host/pack/inherit.h"
#include "host/util/failure.h"
#include "host/util/progress.h"
#include "lib/params/tree.h"

enum { MIN_TEXT_OFFSET = 0x8000 }; /* the kernel's first page tables lie in between */

struct pack {
    const struct pack_request *request;
    const struct found_kernel *found;
    struct warnings *warnings;
    struct recipe recipe;
    struct file dtb_file;
};

static void override_fact(struct pack *pack, const char *option, struct optional given,
                          struct optional *fact)
{
    if (given.known && fact->known && fact->value != given.value)
        warnings_add(pack->warnings, "--%s is %#x, but the input gives %#x", option, given.value,
                     fact->value);
    *fact = either(given, *fact);
}

static bool settle_facts(struct pack *pack)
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

static bool settle_settings(struct pack *pack)
{
    const struct pack_request *request = pack->request;
    struct settings *settings = &pack->recipe.settings;

    if (!request->resets_settings)
        inherit_settings(settings, pack->found, &pack->recipe.kernel, &request->settings,
                         pack->warnings);
    return settings_apply(settings, &request->settings) &&
           (!(settings->flags & FLAG_FIXED_ZRELADDR) ||
            check_zreladdr(settings->zreladdr, &pack->recipe.kernel));
}

/* It is the stub that must accept the first tree, and its checks are not libfdt's. */
static bool check_first_tree(struct span trees, uint32_t *size)
{
    struct tree_index index;
    void *tree = dtb_copy(trees);

    *size = tree ? tree_scan(tree, fdt_totalsize(tree), &index) : 0;
    free(tree);
    return *size || failure("the stub cannot use this device tree: it is malformed, or over %d MiB",
                            MAX_TREE_SIZE >> 20);
}

static bool keep_dtbs(struct pack *pack)
{
    const struct found_kernel *found = pack->found;
    struct recipe *recipe = &pack->recipe;
    uint32_t size;

    recipe->dtbs = found->dtbs;
    recipe->summed_dtb_size = found->piggy ? format_descriptor(found->piggy)->dtb_size : 0;
    if (recipe->dtbs.size && !recipe->summed_dtb_size &&
        (recipe->settings.flags & FLAG_IGNORE_TRAILING_DTB))
        warnings_add(pack->warnings, "the appended device tree will be ignored at boot");
    return (input_check_dtbs(found) &&
            (!recipe->dtbs.size || check_first_tree(recipe->dtbs, &size))) ||
           failure("%s; give --dtb or --no-dtb", failure_text());
}

static bool add_dtbs(struct pack *pack, const char *path)
{
    struct recipe *recipe = &pack->recipe;

    if (!file_read(&pack->dtb_file, path))
        return false;
    recipe->dtbs = dtb_run(pack->dtb_file.content);
    if (!recipe->dtbs.size)
        return failure("%s: not a device tree", file_name(path));
    return (dtb_check_all(recipe->dtbs) &&
            check_first_tree(recipe->dtbs, &recipe->summed_dtb_size)) ||
           failure("%s: %s", file_name(path), failure_text());
}

static bool settle_dtbs(struct pack *pack)
{
    const char *path = pack->request->dtb_path;

    return pack->request->drops_dtbs || (path ? add_dtbs(pack, path) : keep_dtbs(pack));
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
    bool done = settle_facts(&pack) && settle_settings(&pack) && settle_dtbs(&pack) &&
                pack_stream(found->kernel.image, request, &stream);

    pack.recipe.stream = span_of(stream);
    done = done && assemble_zimage(&pack.recipe, packed);
    settings_free(&pack.recipe.settings);
    file_close(&pack.dtb_file);
    bytes_free(&stream);
    return done;
}
