#include "host/cli/pack_options.h"

#include <string.h>

#include "host/cli/arguments.h"
#include "host/pack/efi_traits.h"
#include "host/pack/losses.h"

#define FIELD(name) offsetof(struct pack_request, name)

static const char *codec_name(unsigned index)
{
    return codecs[index] ? codecs[index]->name : NULL;
}

static void read_codec(void *field, const char *name, const char *text)
{
    *(const struct codec **)field = codecs[parse_choice(name, text, codec_name)];
}

static const char *codec_name_or_auto(unsigned index)
{
    unsigned count = 0;

    while (codecs[count])
        count++;
    return index < count ? codecs[index]->name : index == count ? "auto" : NULL;
}

/* `field` is the whole request. */
static void read_codec_or_auto(void *field, const char *name, const char *text)
{
    struct pack_request *request = field;

    request->codec = codecs[parse_choice(name, text, codec_name_or_auto)];
    request->chooses_codec = !request->codec;
}

static const char *format_name(unsigned index)
{
    static const char *const names[] = {"zimage", "uimage", "elf", "stream", NULL};

    return names[index];
}

static void read_format(void *field, const char *name, const char *text)
{
    *(enum format *)field = FORMAT_ZIMAGE + parse_choice(name, text, format_name);
}

static void read_discard(void *field, const char *name, const char *text)
{
    *(unsigned *)field |= 1U << parse_choice(name, text, loss_name);
}

static void read_efi_traits(void *field, const char *name, const char *text)
{
    struct bytes list = {0};
    uint32_t traits = 0;

    bytes_print(&list, "%s", text);
    for (char *rest = *text ? (char *)list.data : NULL; rest;)
        traits |= 1U << parse_choice(name, strsep(&rest, ","), efi_trait_name);
    bytes_free(&list);
    *(struct optional *)field = (struct optional){.known = true, .value = traits};
}

static void read_core(void *field, const char *name, const char *text)
{
    *(const char **)field = cycles_core_name(parse_choice(name, text, cycles_core_name));
}

static void read_megahertz(void *field, const char *name, const char *text)
{
    enum { MOST = 10000 };
    uint32_t megahertz = parse_number(name, text);

    if (megahertz == 0 || megahertz > MOST)
        usage_error("--%s: '%s' is not a number of megahertz from 1 to %d", name, text, MOST);
    *(uint32_t *)field = megahertz;
}

/* No loader reads so slowly, so the user has thought of another unit. */
static void read_speed(void *field, const char *name, const char *text)
{
    enum { LEAST = 960 }; /* a serial line at 9600 baud */
    uint32_t speed = parse_number(name, text);

    if (speed < LEAST)
        usage_error("--%s: '%s' is not a speed in bytes a second, such as 3M", name, text);
    *(uint32_t *)field = speed;
}

#define SMALLEST_OPTION                                                                            \
    {                                                                                              \
        "smallest", NULL, "with dense, give up some boot time for the least size", read_flag,      \
            FIELD(wants_smallest)                                                                  \
    }

const struct command_option codec_options[] = {
    {"codec", "NAME", "dense (the default), gzip, lz4 or xz", read_codec, FIELD(codec)},
    SMALLEST_OPTION,
    {0},
};

const struct command_option codec_or_auto_options[] = {
    {"codec", "NAME", "dense (the default), gzip, lz4, xz or auto; auto starts soonest",
     read_codec_or_auto, 0},
    SMALLEST_OPTION,
    {0},
};

const struct command_option board_options[] = {
    {"cpu", "CORE", "arm926, cortex-a7 or cortex-a9; the nearest to the board's", read_core,
     offsetof(struct board, core)},
    {"mhz", "N", "the core's clock while the loader runs", read_megahertz,
     offsetof(struct board, megahertz)},
    {"read-speed", "N", "the bytes that the loader reads in a second", read_speed,
     offsetof(struct board, read_speed)},
    {0},
};

const struct command_option kernel_options[] = {
    {"text-offset", "N", "the kernel's offset from the start of RAM", read_number,
     FIELD(text_offset)},
    {"bss-size", "N", "the size of the kernel's bss, which it clears after its end", read_number,
     FIELD(bss_size)},
    {"zreladdr", "ADDR", "decompress to this address, not by Linux's rule", read_number,
     FIELD(settings.zreladdr)},
    {0},
};

const struct command_option file_options[] = {
    {"format", "NAME", "zimage, uimage, elf or stream; by default as the input", read_format,
     FIELD(format)},
    {"kernel", "FILE", "put this kernel in place of the input's", read_text, FIELD(kernel_path)},
    {"discard", "WHAT", "signature, header or data; lets a repack lose that; may be repeated",
     read_discard, FIELD(discards)},
    {"max-size", "N", "the most bytes that the whole output may have", read_number,
     FIELD(max_size)},
    {"load", "ADDR", "the load address of a uImage or an ELF file", read_number,
     FIELD(uimage.load)},
    {"entry", "ADDR", "a uImage's entry point; by default its load address", read_number,
     FIELD(uimage.entry)},
    {"name", "TEXT", "a uImage's name", read_text, FIELD(uimage.name)},
    {"dtb", "FILE", "append this device tree, with a checksum", read_text, FIELD(dtb_path)},
    {"no-dtb", NULL, "leave out the input's appended device trees", read_flag, FIELD(drops_dtbs)},
    {"efi", NULL, "make it an EFI application too; the default if the input is one", read_flag,
     FIELD(adds_efi_entry)},
    {"no-efi", NULL, "leave out the EFI entry", read_flag, FIELD(drops_efi_entry)},
    {"efi-traits", "LIST", "how the EFI entry behaves; by default as the input's", read_efi_traits,
     FIELD(efi_traits)},
    {"stream", "FILE", "use this compressed Image rather than compress it", read_text,
     FIELD(stream_path)},
    {"reset", NULL, "forget the boot settings that the input has", read_flag,
     FIELD(resets_settings)},
    {0},
};

void check_pack_options(const struct pack_request *request)
{
    const struct board *board = &request->board;

    if (request->adds_efi_entry && request->drops_efi_entry)
        usage_error("--efi and --no-efi contradict each other");
    if (request->dtb_path && request->drops_dtbs)
        usage_error("--dtb and --no-dtb contradict each other");
    if (!board->core != !board->megahertz || !board->core != !board->read_speed)
        usage_error("--cpu, --mhz and --read-speed go together");
}

void check_choice_options(const struct pack_request *request, const char *chooser)
{
    if (request->stream_path || request->format == FORMAT_STREAM)
        usage_error("%s tries several codecs, but %s is for one", chooser,
                    request->stream_path ? "--stream" : "--format stream");
}
