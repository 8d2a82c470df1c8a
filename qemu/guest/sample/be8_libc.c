/* Debian builds no big-endian newlib. This is what the BE8 sample kernel needs of it. */
#include <stdarg.h>
#include <stddef.h>

void *memcpy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((char *)to)[i] = ((const char *)from)[i];
    return to;
}

void *memchr(const void *data, int wanted, size_t size)
{
    for (const unsigned char *byte = data; size--; byte++) {
        if (*byte == wanted)
            return (void *)byte;
    }
    return NULL;
}

int memcmp(const void *left, const void *right, size_t size)
{
    for (const unsigned char *a = left, *b = right; size--; a++, b++) {
        if (*a != *b)
            return *a - *b;
    }
    return 0;
}

size_t strlen(const char *text)
{
    return (size_t)((const char *)memchr(text, 0, ~0U) - text);
}

char *strrchr(const char *text, int wanted)
{
    const char *last = NULL;

    for (; *text; text++) {
        if (*text == wanted)
            last = text;
    }
    return (char *)last;
}

/* Knows %s and %x. */
int snprintf(char *buffer, size_t size, const char *format, ...)
{
    char *out = buffer, *last = buffer + size - 1;
    va_list arguments;

    va_start(arguments, format);
    for (; *format && out < last; format++) {
        if (*format != '%') {
            *out++ = *format;
        } else if (*++format == 's') {
            for (const char *text = va_arg(arguments, const char *); *text && out < last;)
                *out++ = *text++;
        } else {
            unsigned number = va_arg(arguments, unsigned);
            for (int shift = 28; shift >= 0 && out < last; shift -= 4)
                *out++ = "0123456789abcdef"[number >> shift & 15];
        }
    }
    va_end(arguments);
    *out = '\0';
    return out - buffer;
}
