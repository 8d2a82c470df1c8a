#include "host/pack/pack.h"

#include <stdio.h>
#include <unistd.h>

#include "host/pack/wrap.h"
#include "host/util/failure.h"
#include "host/util/text.h"

static bool make_content(struct input *input, const struct arguments *arguments,
                         struct bytes *content)
{
    struct wrapping wrapping = {0};

    if (!wrapping_choose(&wrapping, arguments, input))
        return false;
    if (wrapping.format == FORMAT_STREAM)
        return pack_stream(input, arguments, content);
    if (!pack_zimage(input, arguments, content))
        return false;
    wrapping_apply(&wrapping, codec_stub(pack_codec(arguments)), content);
    return true;
}

static bool pack(struct input *input, const struct arguments *arguments, struct bytes *content)
{
    const struct codec *codec = pack_codec(arguments);
    const char *path = argument(arguments, "output");
    bool is_bare = wrapping_is_bare_stream(arguments);
    uint32_t max_size = UINT32_MAX;

    argument_number(arguments, "max-size", &max_size);
    if (!input_load(input, arguments->input,
                    is_bare ? TAKE_AS_IMAGE : pack_strictness(arguments)) ||
        !file_check_writable(path) || !make_content(input, arguments, content))
        return false;
    if (content->size > max_size)
        return failure("the output has %zu bytes, %zu more than --max-size allows", content->size,
                       content->size - max_size);
    if (!file_write(&(struct output){path, span_of(*content), .durable = true}, 1))
        return false;

    text_print_messages("warning: ", bytes_text(input->warnings));
    if (isatty(STDERR_FILENO)) {
        text_print(stderr, path);
        fprintf(stderr, ": %zu bytes with %s; the input has %zu\n", content->size, codec->name,
                input->file.content.size);
    }
    return true;
}

static bool run(const struct arguments *arguments)
{
    struct input input = {0};
    struct bytes content = {0};
    bool done = pack(&input, arguments, &content);

    input_free(&input);
    bytes_free(&content);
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
    {"efi", NULL, "make it an EFI application too; the default if the input is one"},
    {"no-efi", NULL, "leave out the EFI entry"},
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
