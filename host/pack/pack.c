#include <libfdt.h>
#include <stdlib.h>

#include "host/container/dtb.h"
#include "host/kernel/zreladdr.h"
#include "host/pack/assemble.h"
#include "host/pack/pack.h"
#include "host/util/failure.h"
#include "host/util/progress.h"
#include "lib/params/tree.h"

enum {
    BASE_ALIGNMENT = 2 << 20, /* of PHYS_OFFSET; with less, the kernel hangs without a word */
    AUTO_BASE_ALIGNMENT = 128 << 20,
    MIN_TEXT_OFFSET = 0x8000, /* the kernel's first page tables lie in between */
};

struct pack {
    const struct arguments *arguments;
    struct input *input;
    struct settings settings;
    struct parts parts;
    struct file dtb_file;
    struct bytes stream;
};

static const char *codec_name(unsigned index)
{
    return codecs[index] ? codecs[index]->name : NULL;
}

const struct codec *pack_codec(const struct arguments *arguments)
{
    const char *name = argument(arguments, "codec");

    if (name)
        return codecs[parse_choice("codec", name, codec_name)];
    return codec_by_id(CODEC_DENSE);
}

enum strictness pack_strictness(const struct arguments *arguments)
{
    bool has_facts = argument(arguments, "text-offset") && argument(arguments, "bss-size");

    return has_facts ? TAKE_AS_IMAGE : REFUSE_UNKNOWN;
}

static void override_fact(struct pack *pack, const char *option, struct optional *fact)
{
    uint32_t value;

    if (!argument_number(pack->arguments, option, &value))
        return;
    if (fact->known && fact->value != value)
        bytes_print(&pack->input->warnings, "--%s is %#x, but the input gives %#x\n", option, value,
                    fact->value);
    *fact = known(value);
}

static bool settle_facts(struct pack *pack)
{
    struct kernel *kernel = &pack->input->kernel;

    override_fact(pack, "text-offset", &kernel->text_offset);
    override_fact(pack, "bss-size", &kernel->bss_size);
    if (!kernel->text_offset.known && !kernel->bss_size.known)
        return failure("%s: cannot tell the kernel's text offset and bss size; give --text-offset "
                       "and --bss-size",
                       pack->input->name);
    if (!kernel->text_offset.known)
        return failure("%s: cannot tell the kernel's text offset; give --text-offset",
                       pack->input->name);
    if (!kernel->bss_size.known)
        return failure("%s: cannot tell the kernel's bss size; give --bss-size", pack->input->name);

    uint32_t text_offset = kernel->text_offset.value;
    if (text_offset < MIN_TEXT_OFFSET || text_offset >= AUTO_BASE_ALIGNMENT ||
        text_offset % PAGE_BYTES != 0)
        return failure("the text offset %#x is not a multiple of 4 KiB from 32 KiB up to 128 MiB",
                       text_offset);
    return kernel->image.size + kernel->bss_size.value <= DEFAULT_LOWMEM_SIZE ||
           failure("a bss of %u bytes does not fit in the kernel's 768 MiB",
                   kernel->bss_size.value);
}

/* Where the input had its kernel run, if Linux's rule might not put it there. */
static struct optional old_zreladdr(struct input *input)
{
    struct optional addr = input->run_addr;
    uint32_t base = addr.value - input->kernel.text_offset.value;

    addr.known &=
        base <= addr.value && base % BASE_ALIGNMENT == 0 && base % AUTO_BASE_ALIGNMENT != 0;
    if (input->zimage.file.size && !input->own && !zreladdr_read(input->zimage.file, &addr))
        bytes_print(&input->warnings, "cannot tell where the old wrapper put the kernel; unless "
                                      "that was by Linux's rule, give --zreladdr\n");
    return addr;
}

/* Keeps what the old containers made the loader do. */
static void inherit_settings(struct pack *pack)
{
    struct settings *settings = &pack->settings;
    struct input *input = pack->input;
    struct optional zreladdr =
        argument(pack->arguments, "zreladdr") ? (struct optional){0} : old_zreladdr(input);

    if (input->own)
        settings_read(settings, format_descriptor(input->own));
    if (input->machine_id.known && !(settings->flags & FLAG_SET_MACHINE_ID)) {
        settings->flags |= FLAG_SET_MACHINE_ID;
        settings->machine_id = input->machine_id.value;
    }
    if (zreladdr.known) {
        settings->flags |= FLAG_FIXED_ZRELADDR;
        settings->zreladdr = zreladdr.value;
    }
}

static bool wants_efi_entry(const struct input *input, const struct arguments *arguments)
{
    if (argument(arguments, "efi") && argument(arguments, "no-efi"))
        usage_error("--efi and --no-efi contradict each other");
    return argument(arguments, "efi") ||
           (input->zimage.has_efi_entry && !argument(arguments, "no-efi"));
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
    struct settings *settings = &pack->settings;

    if (!argument(pack->arguments, "reset"))
        inherit_settings(pack);
    return settings_apply(settings, pack->arguments) &&
           (!(settings->flags & FLAG_FIXED_ZRELADDR) ||
            check_zreladdr(settings->zreladdr, &pack->input->kernel));
}

/* It is the stub that must accept the first tree, and its checks are not libfdt's. */
static bool check_first_tree(struct span trees, uint32_t *size)
{
    struct tree_index index;
    void *tree = dtb_copy(trees);

    *size = tree ? tree_size(tree, fdt_totalsize(tree), &index) : 0;
    free(tree);
    return *size || failure("the stub cannot use this device tree: it is malformed, or over %d MiB",
                            MAX_TREE_SIZE >> 20);
}

static bool keep_dtbs(struct pack *pack)
{
    struct input *input = pack->input;
    struct parts *parts = &pack->parts;
    uint32_t size;

    parts->dtbs = input->dtbs;
    parts->summed_dtb_size = input->own ? format_descriptor(input->own)->dtb_size : 0;
    if (parts->dtbs.size && !parts->summed_dtb_size &&
        (pack->settings.flags & FLAG_IGNORE_TRAILING_DTB))
        bytes_print(&input->warnings, "the appended device tree will be ignored at boot\n");
    return (input_check_dtbs(input) &&
            (!parts->dtbs.size || check_first_tree(parts->dtbs, &size))) ||
           failure("%s; give --dtb or --no-dtb", failure_text());
}

static bool add_dtbs(struct pack *pack, const char *path)
{
    struct parts *parts = &pack->parts;

    if (!file_read(&pack->dtb_file, path))
        return false;
    parts->dtbs = dtb_run(pack->dtb_file.content);
    if (!parts->dtbs.size)
        return failure("%s: not a device tree", file_name(path));
    return (dtb_check_all(parts->dtbs) && check_first_tree(parts->dtbs, &parts->summed_dtb_size)) ||
           failure("%s: %s", file_name(path), failure_text());
}

static bool settle_dtbs(struct pack *pack)
{
    const char *path = argument(pack->arguments, "dtb");
    bool wants_none = argument(pack->arguments, "no-dtb");

    if (path && wants_none)
        usage_error("--dtb and --no-dtb contradict each other");
    return wants_none || (path ? add_dtbs(pack, path) : keep_dtbs(pack));
}

bool pack_stream(const struct input *input, const struct arguments *arguments, struct bytes *stream)
{
    const char *path = argument(arguments, "stream");
    struct file file = {0};
    bool done;

    if (path) {
        done = file_read(&file, path);
        bytes_append(stream, file.content.data, file.content.size);
        file_close(&file);
        return done && (stream->size || failure("%s: the file is empty", file_name(path)));
    }
    progress_start("Compressing", input->kernel.image.size);
    done = pack_codec(arguments)->encode(input->kernel.image, stream);
    progress_end();
    return done;
}

bool pack_zimage(struct input *input, const struct arguments *arguments, struct bytes *zimage)
{
    const struct codec *codec = pack_codec(arguments);
    struct pack pack = {.arguments = arguments,
                        .input = input,
                        .parts = {.stub = codec_stub(codec),
                                  .codec = codec,
                                  .kernel = &input->kernel,
                                  .settings = &pack.settings,
                                  .has_efi_entry = wants_efi_entry(input, arguments)}};
    bool done = settle_facts(&pack) && settle_settings(&pack) && settle_dtbs(&pack) &&
                pack_stream(input, arguments, &pack.stream);

    pack.parts.stream = span_of(pack.stream);
    done = done && assemble_zimage(&pack.parts, zimage);
    settings_free(&pack.settings);
    file_close(&pack.dtb_file);
    bytes_free(&pack.stream);
    return done;
}
