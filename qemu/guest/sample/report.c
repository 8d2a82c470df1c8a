#include <stdio.h>

#include "qemu/guest/sample/sample.h"

uint32_t crc32(const void *data, uint32_t size)
{
    const uint8_t *byte = data;
    uint32_t table[256], crc = ~0U;

    for (uint32_t i = 0; i < 256; i++) {
        table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
    }
    while (size--)
        crc = crc >> 8 ^ table[(crc ^ *byte++) & 0xff];
    return ~crc;
}

void report_text(const char *key, const char *text)
{
    static char line[4096];

    snprintf(line, sizeof line, "sample: %s=%s\n", key, text);
    semihosting_print(line);
}

void report_number(const char *key, uint32_t number)
{
    char digits[sizeof "12345678"];

    snprintf(digits, sizeof digits, "%x", (unsigned)number);
    report_text(key, digits);
}

void report_initrd(uint32_t start, uint32_t size)
{
    report_number("initrd_start", start);
    report_number("initrd_size", size);
    report_number("initrd_crc", crc32((const void *)start, size));
}
