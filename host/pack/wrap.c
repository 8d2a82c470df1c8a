#include "host/pack/wrap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/util/failure.h"

static const char *format_name(unsigned index)
{
    static const char *const names[] = {"zimage", "uimage", "elf", "stream", NULL};

    return names[index];
}

bool wrapping_is_bare_stream(const struct arguments *arguments)
{
    const char *name = argument(arguments, "format");

    return name && parse_choice("format", name, format_name) == FORMAT_STREAM;
}

static enum format choose_format(const struct arguments *arguments, const struct input *input)
{
    const char *name = argument(arguments, "format");

    if (name)
        return parse_choice("format", name, format_name);
    if (input->uimage.size)
        return FORMAT_UIMAGE;
    return input->own && input->elf.flat.size ? FORMAT_ELF : FORMAT_ZIMAGE;
}

/* Without a load address, U-Boot runs the zImage where it lies: that suits any board. */
static struct uimage default_uimage(const struct arguments *arguments, const struct input *input)
{
    struct uimage uimage = {.os = UIMAGE_OS_LINUX, .type = UIMAGE_NOLOAD, .name = "Linux"};

    if (input->uimage.size)
        return input->uimage;
    if (argument_number(arguments, "zreladdr", &uimage.load))
        uimage.type = UIMAGE_KERNEL;
    uimage.entry = uimage.load;
    return uimage;
}

static void choose_addresses(struct uimage *uimage, const struct arguments *arguments,
                             struct input *input)
{
    if (argument_number(arguments, "load", &uimage->load)) {
        uimage->entry = uimage->load;
        if (uimage->type == UIMAGE_NOLOAD)
            uimage->type = UIMAGE_KERNEL;
    }

    uint32_t start = uimage->type == UIMAGE_NOLOAD ? 0 : uimage->load;
    bool is_given = argument_number(arguments, "entry", &uimage->entry);
    if (is_given && !input->uimage.size && uimage->type == UIMAGE_NOLOAD)
        usage_error("--entry needs --load");
    /* mkimage -x has the header loaded too. */
    if (uimage->entry - start <= offsetof(struct zimage_header, branch) ||
        uimage->entry - start == UIMAGE_HEADER_SIZE)
        return;
    bytes_print(&input->warnings, "the entry point %#x is not the start of the zImage%s\n",
                uimage->entry, is_given ? "" : ", so it has been moved there");
    if (!is_given)
        uimage->entry = start;
}

static bool choose_uimage(struct uimage *uimage, const struct arguments *arguments,
                          struct input *input)
{
    const char *name = argument(arguments, "name");
    const char *epoch = getenv("SOURCE_DATE_EPOCH");

    *uimage = default_uimage(arguments, input);
    choose_addresses(uimage, arguments, input);
    if (name && snprintf(uimage->name, sizeof uimage->name, "%s", name) > UIMAGE_NAME_SIZE)
        return failure("--name has %zu bytes, and a uImage holds at most %d", strlen(name),
                       UIMAGE_NAME_SIZE);
    if (epoch && *epoch) {
        unsigned long long time = strtoull(epoch, NULL, 10);

        if (epoch[strspn(epoch, "0123456789")] || time > UINT32_MAX)
            return failure("SOURCE_DATE_EPOCH: '%s' is not a time that a uImage can hold", epoch);
        uimage->time = (uint32_t)time;
    }
    return true;
}

bool wrapping_choose(struct wrapping *wrapping, const struct arguments *arguments,
                     struct input *input)
{
    struct uimage *uimage = &wrapping->uimage;

    wrapping->format = choose_format(arguments, input);
    if (wrapping->format == FORMAT_UIMAGE) {
        if (!choose_uimage(uimage, arguments, input))
            return false;
    } else if (argument(arguments, "entry") || argument(arguments, "name")) {
        usage_error("--entry and --name need --format uimage");
    } else if (wrapping->format == FORMAT_ELF) {
        uimage->load = input->own ? input->elf.load_addr : 0;
        argument_number(arguments, "load", &uimage->load);
    } else if (argument(arguments, "load")) {
        usage_error("--load needs --format uimage or --format elf");
    }
    if (wrapping->format != FORMAT_UIMAGE && input->uimage.other_files.size)
        bytes_print(&input->warnings, "the uImage's other files are not carried over\n");
    return (uimage->load | uimage->entry) % sizeof(uint32_t) == 0 ||
           failure("the load address and the entry point must be word-aligned");
}

void wrapping_apply(const struct wrapping *wrapping, struct span stub, struct bytes *file)
{
    struct uimage uimage = wrapping->uimage;
    struct bytes wrapped = {0};

    uimage.kernel = span_of(*file);
    if (wrapping->format == FORMAT_UIMAGE)
        uimage_write(&uimage, &wrapped);
    else if (wrapping->format == FORMAT_ELF)
        elf_write(stub, span_of(*file), uimage.load, &wrapped);
    else
        return;
    bytes_free(file);
    *file = wrapped;
}
