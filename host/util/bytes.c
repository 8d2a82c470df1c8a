#include "host/util/bytes.h"

#include <endian.h>
#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_SIZE = 2 << 20 };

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

/* Faulting in a kernel's worth of small pages takes as long as decoding it from lz4. */
static void prefer_huge_pages(const struct bytes *bytes)
{
    size_t into_page = (uintptr_t)bytes->data % (size_t)getpagesize();

    if (bytes->capacity >= HUGE_PAGE_SIZE)
        madvise(bytes->data - into_page, bytes->capacity + into_page, MADV_HUGEPAGE);
}

uint8_t *bytes_reserve(struct bytes *bytes, size_t size)
{
    if (!bytes->data || size > bytes->capacity - bytes->size) {
        bytes->capacity = bytes->size + bytes->size / 2 + size + 1;
        bytes->data = or_exit(realloc(bytes->data, bytes->capacity));
        prefer_huge_pages(bytes);
    }
    return bytes->data + bytes->size;
}

static uint8_t *grow(struct bytes *bytes, size_t size)
{
    bytes_reserve(bytes, size);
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

void bytes_align(struct bytes *bytes, size_t alignment)
{
    bytes_extend(bytes, (alignment - bytes->size % alignment) % alignment);
}

void bytes_put_le32(struct bytes *bytes, size_t offset, uint32_t value)
{
    value = htole32(value);
    memcpy(bytes->data + offset, &value, sizeof value);
}

void bytes_print(struct bytes *bytes, const char *format, ...)
{
    char *text;
    va_list values;

    va_start(values, format);
    int length = vasprintf(&text, format, values);
    va_end(values);
    bytes_append(bytes, or_exit(length < 0 ? NULL : text), (size_t)length + 1);
    bytes->size--;
    free(text);
}

struct span span_slice(struct span span, size_t offset, size_t size)
{
    if (offset > span.size)
        offset = span.size;
    if (size > span.size - offset)
        size = span.size - offset;
    return (struct span){offset ? span.data + offset : span.data, size};
}

bool span_equal(struct span a, struct span b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

bool span_matches(struct span span, size_t offset, const void *pattern, size_t size)
{
    return span_equal(span_slice(span, offset, size), (struct span){pattern, size});
}

bool span_contains(struct span span, const void *pattern, size_t size)
{
    return span.size && memmem(span.data, span.size, pattern, size);
}

bool span_contains_text(struct span span, const char *text)
{
    return span_contains(span, text, strlen(text));
}

uint16_t span_le16(struct span span, size_t offset)
{
    uint16_t half = 0;

    if (span_holds(span, offset, sizeof half))
        memcpy(&half, span.data + offset, sizeof half);
    return le16toh(half);
}

uint32_t span_le32(struct span span, size_t offset)
{
    uint32_t word = 0;

    if (span_holds(span, offset, sizeof word))
        memcpy(&word, span.data + offset, sizeof word);
    return le32toh(word);
}

uint32_t span_be32(struct span span, size_t offset)
{
    return __builtin_bswap32(span_le32(span, offset));
}
