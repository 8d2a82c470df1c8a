#include "host/util/text.h"

#include <stdint.h>
#include <string.h>

/* The length of the printable UTF-8 character that starts `text`, or 0 if none does. */
static size_t printable_length(const uint8_t *text)
{
    static const uint32_t least[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};

    if (*text < 0xc0 || *text > 0xf4)
        return *text >= ' ' && *text <= '~';

    size_t length = 2U + (*text >= 0xe0) + (*text >= 0xf0);
    uint32_t point = *text & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (text[i] & 0x3f);
    }
    if (point < least[length] || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff))
        return 0;
    return length;
}

static void print_escaped(FILE *stream, const char *text, const char *escape, const char *quoted)
{
    while (*text) {
        size_t length = printable_length((const uint8_t *)text);

        if (length)
            fprintf(stream, "%s%.*s", strchr(quoted, *text) ? "\\" : "", (int)length, text);
        else
            fprintf(stream, "%s%02x", escape, (uint8_t)*text);
        text += length ? length : 1;
    }
}

void text_print(FILE *stream, const char *text)
{
    print_escaped(stream, text, "\\x", "");
}

void text_print_json(FILE *stream, const char *text)
{
    fputc('"', stream);
    print_escaped(stream, text, "\\u00", "\"\\");
    fputc('"', stream);
}

void text_print_message(const char *label, const char *text)
{
    fprintf(stderr, "piggy: %s", label);
    text_print(stderr, text);
    fputc('\n', stderr);
}
