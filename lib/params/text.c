#include "lib/params/text.h"

enum { LOWER_CASE = 0x20 };

char *text_put_hex(char *text, uint32_t value, char ten)
{
    for (int i = 0; i < HEX_DIGITS; i++, value <<= 4) {
        int digit = (int)(value >> 28);

        *text++ = (char)(digit < 10 ? '0' + digit : ten + digit - 10);
    }
    return text;
}

static uint32_t digit_value(char character)
{
    uint32_t letter = (uint32_t)((character | LOWER_CASE) - 'a');

    if (character >= '0' && character <= '9')
        return (uint32_t)(character - '0');
    return letter < 6 ? letter + 10 : UINT32_MAX;
}

static uint32_t multiply_add(uint32_t value, uint32_t factor, uint32_t addend)
{
    uint64_t result = (uint64_t)value * factor + addend;

    return result >> 32 ? UINT32_MAX : (uint32_t)result;
}

const char *text_parse_size(const char *text, uint32_t *value)
{
    uint32_t radix = *text == '0' ? 8 : 10;

    if (*text == '0' && (text[1] | LOWER_CASE) == 'x') {
        radix = 16;
        text += 2;
    }
    for (*value = 0; digit_value(*text) < radix; text++)
        *value = multiply_add(*value, radix, digit_value(*text));
    for (int i = 0; i < 3; i++) {
        if ((*text | LOWER_CASE) == "kmg"[i]) {
            *value = multiply_add(*value, 1024U << (10 * i), 0);
            return text + 1;
        }
    }
    return text;
}
