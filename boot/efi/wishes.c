#include "boot/efi/wishes.h"

#include "boot/efi/protocols.h"
#include "boot/efi/traits.h"
#include "lib/params/cmdline.h"
#include "lib/params/text.h"

/* An item is one of the parts, separated by commas, of an argument's value. */
typedef void item_reader(struct wishes *wishes, const char *item);

static bool ends_item(char character)
{
    return character == ',' || character == '"' || (uint8_t)character <= ' ';
}

static bool skip(const char **text, const char *prefix)
{
    const char *rest = *text;

    while (*prefix) {
        if (*rest++ != *prefix++)
            return false;
    }
    *text = rest;
    return true;
}

static bool item_is(const char *item, const char *word)
{
    return skip(&item, word) && ends_item(*item);
}

static void read_efi_item(struct wishes *wishes, const char *item)
{
    wishes->no_virtual_map |= item_is(item, "novamap");
    wishes->debug |= item_is(item, "debug");

    bool is_denied = skip(&item, "no_");

    if (item_is(item, "disable_early_pci_dma"))
        wishes->stop_dma = !is_denied;
}

/* WIDTHxHEIGHT, then perhaps -rgb, -bgr or -DEPTH. Returns its end, or NULL. */
static const char *read_size(struct mode_wish *mode, const char *item)
{
    item = text_parse_size(item, &mode->width);
    if (!skip(&item, "x"))
        return NULL;
    item = text_parse_size(item, &mode->height);
    if (skip(&item, "-rgb"))
        mode->pixel_format = PIXELS_RGB;
    else if (skip(&item, "-bgr"))
        mode->pixel_format = PIXELS_BGR;
    else if (skip(&item, "-"))
        item = text_parse_size(item, &mode->depth);
    return mode->width && mode->height ? item : NULL;
}

/* Other items are for the kernel's driver. */
static void read_video_item(struct wishes *wishes, const char *item)
{
    struct mode_wish mode = {.kind = MODE_BY_SIZE, .pixel_format = ANY_PIXEL_FORMAT};

    if (skip(&item, "auto")) {
        mode.kind = MODE_LARGEST;
    } else if (skip(&item, "list")) {
        mode.kind = MODE_LIST;
    } else if (skip(&item, "mode=")) {
        mode.kind = MODE_BY_NUMBER;
        item = text_parse_size(item, &mode.number);
    } else {
        item = read_size(&mode, item);
    }
    if (item && ends_item(*item))
        wishes->mode = mode;
}

static void read_items(struct wishes *wishes, const char *line, const char *name,
                       const char *prefix, item_reader *read)
{
    for (const char *item; (item = cmdline_next_value(&line, name));) {
        for (bool has_more = skip(&item, prefix); has_more; has_more = skip(&item, ",")) {
            read(wishes, item);
            while (!ends_item(*item))
                item++;
        }
    }
}

static bool has_argument(const char *line, const char *name)
{
    return cmdline_next_value(&line, name) != NULL;
}

static void read_line(struct wishes *wishes, const char *line)
{
    wishes->no_initrd |= has_argument(line, "noinitrd");
    wishes->no_kaslr |= has_argument(line, "nokaslr");
    read_items(wishes, line, "efi", "", read_efi_item);
    read_items(wishes, line, "video", "efifb:", read_video_item);
}

void wishes_read(struct wishes *wishes, const char *options, const struct descriptor *descriptor)
{
    read_line(wishes, program_end);
    if (has_trait(TRAIT_FORCES_CMDLINE))
        return;
    if (!(descriptor->flags & FLAG_IGNORE_LOADER_CMDLINE))
        read_line(wishes, options);
    if (!(descriptor->flags & FLAG_CMDLINE_IS_FALLBACK && *options))
        read_line(wishes, format_cmdline(descriptor));
}
