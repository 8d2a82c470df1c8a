#include "boot/efi/display.h"

#include <string.h>

#include "boot/efi/protocols.h"

enum { SCREEN_TYPE_EFI = 0x70, SCREEN_NEEDS_NO_QUIRKS = 1, SCREEN_HAS_HIGH_ADDRESS = 2 };
enum { LIST_SECONDS = 10 };

/* Linux's struct screen_info. Recent kernels may read the monitor's EDID after it. */
struct __attribute__((packed, aligned(4))) screen {
    uint8_t text_mode[15], type, font_height[2];
    uint16_t width, height, depth;
    uint32_t addr, size, unused;
    uint16_t line_size;
    struct {
        uint8_t bits, shift;
    } colours[COLOUR_COUNT];
    uint16_t vesa_entry[2], page_count, vesa_attributes;
    uint32_t capabilities, high_addr;
    uint8_t reserved[2], edid[128];
};

_Static_assert(offsetof(struct screen, colours) == 0x26 && offsetof(struct screen, edid) == 0x40,
               "as Linux has it");

static const struct guid graphics_protocol = {
    0x9042a9de, 0x23dc, 0x4a38, {0x96, 0xfb, 0x7a, 0xde, 0xd0, 0x80, 0x51, 0x6a}};
static const struct guid console_device = {
    0xd3b36f2c, 0xd551, 0x11d4, {0x9a, 0x46, 0x00, 0x90, 0x27, 0x3f, 0xc1, 0x4d}};
static const struct guid active_edid = {
    0xbd8c1056, 0x9f36, 0x44ec, {0x92, 0xa8, 0xa6, 0x33, 0x7f, 0x81, 0x79, 0x86}};
static const struct guid discovered_edid = {
    0x1c0c34f6, 0xd380, 0x41fa, {0xa0, 0x49, 0x8a, 0xd0, 0x6c, 0x1a, 0x66, 0xaa}};
/* Linux has renamed this table twice, and kept its GUID. */
static const struct guid screen_table = {
    0xe03fc20a, 0x85dc, 0x406e, {0xb9, 0x0e, 0x4a, 0xb5, 0x02, 0x37, 0x1d, 0x95}};

static bool has_framebuffer(const struct graphics_mode *mode)
{
    return mode && mode->pixel_format <= PIXELS_MASKED;
}

/* Firmware may list a display that only forwards to the others; a console's is a real one. */
static void *find_display(const struct firmware *firmware)
{
    struct handles handles = firmware_handles(firmware, &graphics_protocol);
    void *found = NULL, *nothing;

    for (uint32_t i = 0; i < handles.count; i++) {
        void *handle = handles.list[i];
        struct graphics_output *display = firmware_protocol(firmware, handle, &graphics_protocol);

        if (!display || !has_framebuffer(display->state->mode))
            continue;
        /* This protocol is only a mark, and its interface is NULL. */
        bool is_console = firmware->system->boot->handle_protocol(handle, &console_device,
                                                                  &nothing) == EFI_SUCCESS;
        if (is_console || !found)
            found = handle;
        if (is_console)
            break;
    }
    firmware_free_pool(firmware, handles.list);
    return found;
}

static uint32_t colour_mask(const struct graphics_mode *mode, uint32_t colour)
{
    if (mode->pixel_format == PIXELS_MASKED)
        return mode->masks[colour];
    if (mode->pixel_format == PIXELS_BGR && (colour == RED || colour == BLUE))
        colour = RED + BLUE - colour;
    return 0xffU << 8 * colour;
}

/* Fills a zeroed `screen`, but for the framebuffer's address. */
static void describe_mode(struct screen *screen, const struct graphics_mode *mode)
{
    screen->width = (uint16_t)mode->width;
    screen->height = (uint16_t)mode->height;
    for (uint32_t colour = 0; colour < COLOUR_COUNT; colour++) {
        for (uint32_t mask = colour_mask(mode, colour); mask; mask >>= 1) {
            if (mask & 1) {
                screen->colours[colour].bits++;
                screen->depth++;
            } else {
                screen->colours[colour].shift++;
            }
        }
    }
    screen->line_size = (uint16_t)(mode->pixels_per_line * screen->depth / 8);
    screen->size = screen->line_size * mode->height;
}

/* How well a mode meets the wish; 0 if it does not. */
static uint32_t rate_mode(const struct mode_wish *wish, uint32_t number,
                          const struct graphics_mode *mode, const struct firmware *firmware)
{
    static const uint16_t format_names[][4] = {u"rgb", u"bgr"};
    struct screen screen = {0};

    if (!has_framebuffer(mode))
        return 0;
    describe_mode(&screen, mode);
    if (wish->kind == MODE_LIST)
        firmware_say(firmware, "mode=%u: %ux%u, %u bits %s", number, mode->width, mode->height,
                     screen.depth,
                     mode->pixel_format == PIXELS_MASKED ? u"" : format_names[mode->pixel_format]);
    if (wish->kind == MODE_LARGEST) /* a depth takes 6 bits, and an area of 8192 x 8191 the rest */
        return mode->width * mode->height << 6 | screen.depth;
    if (wish->kind == MODE_BY_SIZE)
        return mode->width == wish->width && mode->height == wish->height &&
               (!wish->depth || screen.depth == wish->depth) &&
               (wish->pixel_format == ANY_PIXEL_FORMAT ||
                wish->pixel_format == (int)mode->pixel_format);
    return wish->kind == MODE_LIST || number == wish->number;
}

/* Of modes that are equally good, the present one stays, or else the first is taken. */
static void set_mode(struct graphics_output *display, const struct mode_wish *wish,
                     const struct firmware *firmware)
{
    uint32_t present = display->state->mode_number, best = present;
    uint32_t best_rating = rate_mode(wish, present, display->state->mode, firmware);

    for (uint32_t number = 0; number < display->state->mode_count; number++) {
        struct graphics_mode *mode;
        uint32_t size;

        if (number == present || display->query_mode(display, number, &size, &mode) != EFI_SUCCESS)
            continue;
        uint32_t rating = rate_mode(wish, number, mode, firmware);

        firmware_free_pool(firmware, mode);
        if (rating > best_rating) {
            best = number;
            best_rating = rating;
        }
    }
    if (!best_rating || (best != present && display->set_mode(display, best) != EFI_SUCCESS))
        firmware_say(firmware, "cannot set the mode that video=efifb: asks for");
    if (wish->kind == MODE_LIST) {
        firmware_say(firmware, "the first is in use; press a key, or wait %u s", LIST_SECONDS);
        firmware_wait_for_key(firmware, LIST_SECONDS);
    }
}

static void copy_edid(struct screen *screen, void *handle, const struct firmware *firmware)
{
    const struct edid *edid = firmware_protocol(firmware, handle, &active_edid);

    if (!edid)
        edid = firmware_protocol(firmware, handle, &discovered_edid);
    if (edid && edid->bytes && edid->size >= sizeof screen->edid)
        memcpy(screen->edid, edid->bytes, sizeof screen->edid);
}

void display_describe(const struct mode_wish *wish, const struct firmware *firmware)
{
    void *handle = find_display(firmware);

    if (!handle)
        return;
    struct graphics_output *display = firmware_protocol(firmware, handle, &graphics_protocol);

    if (wish->kind != MODE_AS_IT_IS)
        set_mode(display, wish, firmware);

    struct screen *screen =
        firmware_add_table(firmware, &screen_table, MEMORY_ACPI_RECLAIM, sizeof *screen);

    if (!screen)
        return;
    describe_mode(screen, display->state->mode);
    screen->type = SCREEN_TYPE_EFI;
    screen->page_count = 1;
    screen->addr = (uint32_t)display->state->framebuffer_addr;
    screen->high_addr = (uint32_t)(display->state->framebuffer_addr >> 32);
    screen->capabilities =
        SCREEN_NEEDS_NO_QUIRKS | (screen->high_addr ? SCREEN_HAS_HIGH_ADDRESS : 0);
    copy_edid(screen, handle, firmware);
}
