#include "host/arguments.h"
#include "host/assemble.h"
#include "host/elf.h"
#include "host/failure.h"
#include "host/file.h"

static const char *codec_name(unsigned index)
{
    return codecs[index] ? codecs[index]->name : NULL;
}

static bool pack(const struct arguments *arguments)
{
    const char *name = argument(arguments, "codec");
    const struct codec *codec = codecs[parse_choice("codec", name ? name : "gzip", codec_name)];
    struct file file = {0};
    struct elf_file elf = {0};
    struct kernel *kernel = &elf.kernel;
    struct settings settings = {0};
    struct bytes stream = {0};
    struct bytes zimage = {0};

    if (!file_read(&file, arguments->input))
        return false;
    kernel->image = file.content;
    if (elf_recognise(file.content) && !elf_read(&elf, file.content))
        return false;
    kernel->text_offset.known |=
        argument_number(arguments, "text-offset", &kernel->text_offset.value);
    kernel->bss_size.known |= argument_number(arguments, "bss-size", &kernel->bss_size.value);
    if (!kernel->image.size || !kernel->text_offset.known || !kernel->bss_size.known)
        return failure("give a vmlinux, or an Image with --text-offset and --bss-size");
    if (argument_number(arguments, "zreladdr", &settings.zreladdr))
        settings.flags |= FLAG_FIXED_ZRELADDR;
    if (!codec->encode(kernel->image, &stream))
        return false;

    struct parts parts = {.stub = codec_stub(codec),
                          .codec = codec,
                          .kernel = kernel,
                          .settings = &settings,
                          .stream = span_of(stream)};
    return assemble_zimage(&parts, &zimage) &&
           file_write(&(struct output){argument(arguments, "output"), span_of(zimage), true}, 1);
}

static const struct command_option options[] = {
    {"output", "FILE", "the image to write"},
    {"codec", "NAME", "how to compress the kernel"},
    {"text-offset", "N", "the kernel's offset from the start of RAM"},
    {"bss-size", "N", "the size of the kernel's bss"},
    {"zreladdr", "ADDR", "decompress to this address"},
    {0},
};

const struct command pack_command = {
    .name = "pack",
    .synopsis = "INPUT -o OUTPUT [OPTION]...",
    .summary = "Compress a kernel into a bootable image",
    .example = "piggy pack vmlinux -o zImage",
    .options = options,
    .run = pack,
};
