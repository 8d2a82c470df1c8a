/* What libfdt and the stub need of <string.h>, in a fifth of the bytes of newlib's. */
#include <string.h>

int memcmp(const void *a, const void *b, size_t size)
{
    int difference = 0;

    for (size_t i = 0; i < size && !difference; i++)
        difference = ((const unsigned char *)a)[i] - ((const unsigned char *)b)[i];
    return difference;
}

void *memchr(const void *memory, int value, size_t size)
{
    for (const unsigned char *byte = memory; size-- > 0; byte++) {
        if (*byte == (unsigned char)value)
            return (void *)byte;
    }
    return NULL;
}

size_t strlen(const char *text)
{
    size_t length = 0;

    while (text[length])
        length++;
    return length;
}
