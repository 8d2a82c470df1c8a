/* The checksum of stub, descriptor and payload. docs/checksum.md defines it. */
#ifndef LIB_IMAGE_CHECKSUM_H
#define LIB_IMAGE_CHECKSUM_H

/* A row is 32 words: in that many steps the parity turns full circle. */
#define CHECKSUM_ROW_SIZE 128

/* For assembly: offsets in struct checksum_state, which starts with `sum`. */
#define CHECKSUM_SUM_OF_SUMS 8
#define CHECKSUM_PARITY 16

#ifndef __ASSEMBLER__

#include <stdbool.h>
#include <stdint.h>

struct checksum {
    uint32_t word[4];
};

struct checksum_state {
    uint64_t sum;
    uint64_t sum_of_sums; /* of `sum` after each row */
    uint32_t parity;
};

/* A sum in progress over a word-aligned buffer of any size. */
struct checksum_pass {
    const uint8_t *next; /* everything below has been summed */
    const uint8_t *end;
    uint32_t features;
    uint32_t covered; /* bytes, earlier buffers included */
    struct checksum_state state;
};

void checksum_start(struct checksum_pass *pass, const void *data, uint32_t size, uint32_t features);

/* Sums at least everything below `limit`, which may lie past the end of the buffer. */
void checksum_cover(struct checksum_pass *pass, const uint8_t *limit);

/* Notes that the caller has itself added the rows up to `next` to pass->state. */
static inline void checksum_advance(struct checksum_pass *pass, const uint8_t *next)
{
    pass->covered += (uint32_t)(next - pass->next);
    pass->next = next;
}

/* Sums what is left of a buffer of whole words, and goes on as if `data` followed it. */
void checksum_continue(struct checksum_pass *pass, const void *data, uint32_t size);

/* Sums what is left. */
struct checksum checksum_finish(struct checksum_pass *pass);

struct checksum checksum_of(const void *data, uint32_t size, uint32_t features);
bool checksum_equal(const struct checksum *a, const struct checksum *b);
bool checksum_matches(const void *data, uint32_t size, const struct checksum *expected);

#endif
#endif
