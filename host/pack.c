#include <libfdt.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "host/assemble.h"
#include "host/dtb.h"
#include "host/failure.h"
#include "host/progress.h"
#include "host/text.h"
#include "host/wrap.h"
#include "lib/tree.h"

enum {
    BASE_ALIGNMENT = 2 << 20, /* of PHYS_OFFSET; with less, the kernel hangs without a word */
    AUTO_BASE_ALIGNMENT = 128 << 20,
    MIN_TEXT_OFFSET = 0x8000, /* the kernel's first page tables lie in between */
};

struct pack {
    const struct arguments *arguments;
    struct input input;
    struct settings settings;
    struct wrapping wrapping;
    struct parts parts;
    struct file dtb_file;
    struct bytes stream;
    struct bytes output;
};

static const char *codec_name(unsigned index)
{
    return codecs[index] ? codecs[index]->name : NULL;
}

static const struct codec *choose_codec(const struct arguments *arguments)
{
    const char *name = argument(arguments, "codec");
    const struct codec *dense = codec_by_id(CODEC_DENSE);

    if (name)
        return codecs[parse_choice("codec", name, codec_name)];
    return dense ? dense : codec_by_id(CODEC_GZIP);
}

static bool load_input(struct pack *pack)
{
    const struct arguments *arguments = pack->arguments;
    bool needs_no_facts = wrapping_is_bare_stream(arguments);
    bool has_facts = argument(arguments, "text-offset") && argument(arguments, "bss-size");

    return input_load(&pack->input, arguments->input,
                      needs_no_facts || has_facts ? TAKE_AS_IMAGE : REFUSE_UNKNOWN);
}

static void override_fact(struct pack *pack, const char *option, struct optional *fact)
{
    uint32_t value;

    if (!argument_number(pack->arguments, option, &value))
        return;
    if (fact->known && fact->value != value)
        bytes_print(&pack->input.warnings, "--%s is %#x, but the input gives %#x\n", option, value,
                    fact->value);
    *fact = known(value);
}

static bool settle_facts(struct pack *pack)
{
    struct kernel *kernel = &pack->input.kernel;

    override_fact(pack, "text-offset", &kernel->text_offset);
    override_fact(pack, "bss-size", &kernel->bss_size);
    if (!kernel->text_offset.known && !kernel->bss_size.known)
        return failure("%s: cannot tell the kernel's text offset and bss size; give --text-offset "
                       "and --bss-size",
                       pack->input.name);
    if (!kernel->text_offset.known)
        return failure("%s: cannot tell the kernel's text offset; give --text-offset",
                       pack->input.name);
    if (!kernel->bss_size.known)
        return failure("%s: cannot tell the kernel's bss size; give --bss-size", pack->input.name);

    uint32_t text_offset = kernel->text_offset.value;
    if (text_offset < MIN_TEXT_OFFSET || text_offset >= AUTO_BASE_ALIGNMENT ||
        text_offset % PAGE_BYTES != 0)
        return failure("the text offset %#x is not a multiple of 4 KiB from 32 KiB up to 128 MiB",
                       text_offset);
    return kernel->image.size + kernel->bss_size.value <= DEFAULT_LOWMEM_SIZE ||
           failure("a bss of %u bytes does not fit in the kernel's 768 MiB",
                   kernel->bss_size.value);
}

/* Keeps what the old containers made the loader do. */
static void inherit_settings(struct settings *settings, const struct input *input)
{
    uint32_t base = input->run_addr.value - input->kernel.text_offset.value;

    if (input->own)
        settings_read(settings, format_descriptor(input->own));
    if (input->machine_id.known && !(settings->flags & FLAG_SET_MACHINE_ID)) {
        settings->flags |= FLAG_SET_MACHINE_ID;
        settings->machine_id = input->machine_id.value;
    }
    if (input->run_addr.known && base <= input->run_addr.value && base % BASE_ALIGNMENT == 0 &&
        base % AUTO_BASE_ALIGNMENT != 0) {
        settings->flags |= FLAG_FIXED_ZRELADDR;
        settings->zreladdr = input->run_addr.value;
    }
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
        inherit_settings(settings, &pack->input);
    return settings_apply(settings, pack->arguments) &&
           (!(settings->flags & FLAG_FIXED_ZRELADDR) ||
            check_zreladdr(settings->zreladdr, &pack->input.kernel));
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
    struct input *input = &pack->input;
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

static bool make_stream(struct pack *pack)
{
    const char *path = argument(pack->arguments, "stream");
    struct span image = pack->input.kernel.image;
    struct file file = {0};
    bool done;

    if (path) {
        done = file_read(&file, path);
        bytes_append(&pack->stream, file.content.data, file.content.size);
        file_close(&file);
    } else {
        progress_start("Compressing", image.size);
        done = pack->parts.codec->encode(image, &pack->stream);
        progress_end();
    }
    pack->parts.stream = span_of(pack->stream);
    return done;
}

static bool make_image(struct pack *pack)
{
    if (!settle_facts(pack) || !settle_settings(pack) || !settle_dtbs(pack) || !make_stream(pack) ||
        !assemble_zimage(&pack->parts, &pack->output))
        return false;
    wrapping_apply(&pack->wrapping, pack->parts.stub, &pack->output);
    return true;
}

static void report(const struct pack *pack, const struct output *output)
{
    text_print_messages("warning: ", bytes_text(pack->input.warnings));
    if (isatty(STDERR_FILENO)) {
        text_print(stderr, output->path);
        fprintf(stderr, ": %zu bytes with %s; the input has %zu\n", output->content.size,
                pack->parts.codec->name, pack->input.file.content.size);
    }
}

static bool run_steps(struct pack *pack)
{
    const struct arguments *arguments = pack->arguments;
    struct output output = {.path = argument(arguments, "output"), .durable = true};
    uint32_t max_size = UINT32_MAX;

    argument_number(arguments, "max-size", &max_size);
    if (!load_input(pack) || !wrapping_choose(&pack->wrapping, arguments, &pack->input) ||
        !file_check_writable(output.path))
        return false;

    bool is_bare = pack->wrapping.format == FORMAT_STREAM;
    pack->parts.stub = codec_stub(pack->parts.codec);
    if (!(is_bare ? make_stream(pack) : make_image(pack)))
        return false;
    output.content = span_of(is_bare ? pack->stream : pack->output);
    if (output.content.size > max_size)
        return failure("the output has %zu bytes, %zu more than --max-size allows",
                       output.content.size, output.content.size - max_size);
    if (!file_write(&output, 1))
        return false;
    report(pack, &output);
    return true;
}

static bool run(const struct arguments *arguments)
{
    struct pack pack = {.arguments = arguments,
                        .parts = {.codec = choose_codec(arguments),
                                  .kernel = &pack.input.kernel,
                                  .settings = &pack.settings}};
    bool done = run_steps(&pack);

    input_free(&pack.input);
    settings_free(&pack.settings);
    file_close(&pack.dtb_file);
    bytes_free(&pack.stream);
    bytes_free(&pack.output);
    return done;
}

static const struct command_option options[] = {
    {"output", "FILE", "the image to write, or - for standard output"},
    {"codec", "NAME", "dense (the default), gzip, lz4 or xz"},
    {"format", "NAME", "zimage, uimage, elf or stream; by default as the input"},
    {"max-size", "N", "fail if the whole output is larger"},
    {"text-offset", "N", "the kernel's offset from the start of RAM"},
    {"bss-size", "N", "the size of the kernel's bss"},
    {"zreladdr", "ADDR", "decompress to this address, not by Linux's rule"},
    {"load", "ADDR", "the load address of a uImage or an ELF file"},
    {"entry", "ADDR", "a uImage's entry point; by default its load address"},
    {"name", "TEXT", "a uImage's name"},
    {"dtb", "FILE", "append this device tree, with a checksum"},
    {"no-dtb", NULL, "leave out the input's appended device trees"},
    {"ignore-trailing-dtb", NULL, "at boot, ignore a tree that --dtb did not append"},
    {"cmdline", "TEXT", "pack this kernel command line"},
    {"cmdline-from", "SOURCE", "packed (the default), loader or both"},
    {"drop-arg", "NAME", "drop the loader's argument NAME; may be repeated"},
    {"ignore-loader-memory", NULL, "ignore the memory that the loader describes"},
    {"machine-id", "N", "pass this machine number, not the loader's"},
    {"write-reg", "ADDR=VALUE", "write a word before decompressing; may be repeated"},
    {"console", "KIND:ADDR", "report failures on this UART, or by semihosting"},
    {"banner", NULL, "print \"Uncompressing Linux...\" at boot"},
    {"reset", NULL, "forget the boot settings that the input has"},
    {"stream", "FILE", "use this compressed Image rather than compress it"},
    {0},
};

const struct command pack_command = {
    .name = "pack",
    .synopsis = "INPUT -o OUTPUT [OPTION]...",
    .summary = "Compress a kernel into a bootable image",
    .example = "piggy pack vmlinuz -o zImage --codec lz4 --dtb board.dtb --max-size 8M",
    .options = options,
    .run = run,
};
