/* Byte strings. Running out of memory ends the program with a message. */
#ifndef HOST_UTIL_BYTES_H
#define HOST_UTIL_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Borrowed. */
struct span {
    const uint8_t *data;
    size_t size;
};

/* Owned; all zeros is the empty string. */
struct bytes {
    uint8_t *data;
    size_t size;
    size_t capacity;
};

/* calloc that cannot fail. */
void *allocate(size_t count, size_t size);

/* Adds `size` zero bytes and returns the first. */
uint8_t *bytes_extend(struct bytes *bytes, size_t size);
void bytes_append(struct bytes *bytes, const void *data, size_t size);
void bytes_free(struct bytes *bytes);

/* Makes room for `size` more bytes, without adding or clearing them, and returns the first. */
uint8_t *bytes_reserve(struct bytes *bytes, size_t size);

/* Adds zeros up to a multiple of `alignment`. */
void bytes_align(struct bytes *bytes, size_t alignment);

/* Overwrites four bytes, at any offset inside the string. */
void bytes_put_le32(struct bytes *bytes, size_t offset, uint32_t value);

/* Adds text. A NUL follows it, which `size` does not count. */
__attribute__((format(printf, 2, 3))) void bytes_print(struct bytes *bytes, const char *format,
                                                       ...);

/* What bytes_print has written. */
static inline const char *bytes_text(struct bytes bytes)
{
    return bytes.size ? (const char *)bytes.data : "";
}

static inline struct span span_of(struct bytes bytes)
{
    return (struct span){bytes.data, bytes.size};
}

static inline bool span_holds(struct span span, uint64_t offset, uint64_t size)
{
    return offset <= span.size && size <= span.size - offset;
}

/* The part of the range that lies inside `span`. */
struct span span_slice(struct span span, size_t offset, size_t size);

static inline struct span span_from(struct span span, size_t offset)
{
    return span_slice(span, offset, SIZE_MAX);
}

bool span_equal(struct span a, struct span b);
bool span_matches(struct span span, size_t offset, const void *pattern, size_t size);

/* Whether the pattern, or the text without its NUL, stands anywhere in `span`. */
bool span_contains(struct span span, const void *pattern, size_t size);
bool span_contains_text(struct span span, const char *text);

/* Numbers at any offset; 0 if they do not lie wholly inside `span`. */
uint16_t span_le16(struct span span, size_t offset);
uint32_t span_le32(struct span span, size_t offset);
uint32_t span_be32(struct span span, size_t offset);

#endif
