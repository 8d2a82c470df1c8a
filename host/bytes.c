#include "host/bytes.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

static void *or_exit(void *memory)
{
    if (!memory)
        errx(EXIT_FAILURE, "out of memory");
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return or_exit(calloc(count ? count : 1, size));
}

static uint8_t *grow(struct bytes *bytes, size_t size)
{
    if (!bytes->data || size > bytes->capacity - bytes->size) {
        bytes->capacity = bytes->size + bytes->size / 2 + size + 1;
        bytes->data = or_exit(realloc(bytes->data, bytes->capacity));
    }
    bytes->size += size;
    return bytes->data + bytes->size - size;
}

uint8_t *bytes_extend(struct bytes *bytes, size_t size)
{
    return memset(grow(bytes, size), 0, size);
}

void bytes_append(struct bytes *bytes, const void *data, size_t size)
{
    if (size)
        memcpy(grow(bytes, size), data, size);
}

void bytes_free(struct bytes *bytes)
{
    free(bytes->data);
    *bytes = (struct bytes){0};
}
