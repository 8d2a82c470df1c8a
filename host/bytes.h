/* Byte strings. Running out of memory ends the program with a message. */
#ifndef HOST_BYTES_H
#define HOST_BYTES_H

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

static inline struct span span_of(struct bytes bytes)
{
    return (struct span){bytes.data, bytes.size};
}

#endif
