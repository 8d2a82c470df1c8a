#include "boot/efi/options.h"

#include "lib/image/format.h"

enum { HIGH_SURROGATES = 0xd800, LOW_SURROGATES = 0xdc00, SURROGATE_BITS = 10 };
enum { REPLACEMENT_CHARACTER = 0xfffd };

static uint16_t peek(struct options options)
{
    return options.count ? (uint16_t)(options.bytes[0] | options.bytes[1] << 8) : 0;
}

static uint16_t take(struct options *options)
{
    uint16_t unit = peek(*options);

    if (options->count)
        *options = (struct options){options->bytes + 2, options->count - 1};
    return unit;
}

struct options options_of(const struct loaded_image *loaded)
{
    struct options rest = {loaded->options, loaded->options ? loaded->options_size / 2 : 0};
    struct options line = {loaded->options, 0};

    /* Options may be any bytes: EDK2 marks the boot entries that it makes with a GUID. */
    if (peek(rest) >= 0x80)
        return line;
    for (uint16_t unit; (unit = take(&rest)) && unit != '\n';)
        line.count++;
    return line;
}

static char *put_utf8(char *text, uint32_t code)
{
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

    *text++ = (char)(more ? 0xff80U >> more | code >> 6 * more : code);
    while (more-- > 0)
        *text++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return text;
}

char *options_in_utf8(struct options options, struct firmware *firmware)
{
    char *line = firmware_allocate(firmware, options.count * 3 + 1);
    char *end = line;

    if (!line)
        return NULL;
    for (uint32_t code; (code = take(&options));) {
        uint32_t high = code - HIGH_SURROGATES, low = (uint32_t)peek(options) - LOW_SURROGATES;

        if ((high | low) >> SURROGATE_BITS == 0) {
            code = 0x10000 + (high << SURROGATE_BITS | low);
            take(&options);
        } else if (high >> SURROGATE_BITS < 2) { /* half of a pair */
            code = REPLACEMENT_CHARACTER;
        }
        end = put_utf8(end, code);
    }
    *end = '\0';
    return line;
}

void options_shorten(char *line, const struct firmware *firmware)
{
    uint32_t last_gap = 0;
    bool is_quoted = false;

    for (uint32_t i = 0; i < MAX_CMDLINE_SIZE; i++) {
        if (!line[i])
            return;
        is_quoted ^= line[i] == '"';
        if (!is_quoted && (uint8_t)line[i] <= ' ')
            last_gap = i;
    }
    line[last_gap] = '\0';
    firmware_say(firmware, "the command line is too long: cut to %u bytes", last_gap);
}

/* Consumes one argument. `initrd=ADDR,SIZE` names memory, and is for the kernel. */
static bool take_path(struct options *rest, const char *key, uint16_t *path)
{
    bool has_comma = false;
    uint32_t length = 0;

    for (; *key && peek(*rest) == *key; key++)
        take(rest);
    for (uint16_t unit; (unit = take(rest)) > ' ';) {
        has_comma |= unit == ',';
        if (length < PATH_CAPACITY - 1)
            path[length++] = unit == '/' ? '\\' : unit;
    }
    path[length] = 0;
    return !*key && length && !(has_comma && path[0] >= '0' && path[0] <= '9');
}

bool options_next_path(struct options *rest, const char *key, uint16_t path[PATH_CAPACITY])
{
    while (rest->count) {
        if (take_path(rest, key, path))
            return true;
    }
    return false;
}
