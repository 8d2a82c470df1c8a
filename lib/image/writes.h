/*
 * The register writes that an image holds, as a list of pairs of words. A pair by itself is the
 * address and value of a 32-bit write at the start of the boot. Any other write has a pair before
 * it: WRITE_PREFIX, and a word with its size in bits 0-3, its occasion in bits 4-7, and a check in
 * the rest. The check lets a damaged stub trust the writes that reset the board.
 */
#ifndef LIB_IMAGE_WRITES_H
#define LIB_IMAGE_WRITES_H

#include "lib/image/format.h"

#define WRITE_PREFIX 0xffffffffU

enum occasion { AT_START, TO_FEED_WATCHDOG, TO_RESET, OCCASION_COUNT };

struct sized_write {
    uint32_t addr, value;
    uint32_t size; /* 1, 2 or 4 bytes */
    enum occasion occasion;
};

struct write_list {
    const struct register_write *next;
    uint32_t count;
};

/* The count is bounded, as the descriptor may be damaged. */
static inline struct write_list writes_of(const struct descriptor *descriptor)
{
    const uint32_t most = MAX_SETTINGS_SIZE / sizeof *descriptor->writes;

    return (struct write_list){descriptor->writes,
                               descriptor->write_count < most ? descriptor->write_count : most};
}

/* The word that goes with WRITE_PREFIX. */
uint32_t writes_prefix_word(const struct sized_write *write);

/* Takes the next whole write of this occasion off the list. Returns false if there is none. */
bool writes_next(struct write_list *list, enum occasion occasion, struct sized_write *write);

#endif
