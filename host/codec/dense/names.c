/* Finds a kernel's abbreviated names, and the strings further on that spell one of them out. */
#include <stdlib.h>
#include <string.h>

#include "host/codec/dense/encoder.h"

enum { NAMES_PER_MARKER = 256, MAX_NAMES = 1 << 18, HASH_BITS = 20, MIN_LENGTH = 6 };
enum { MAX_STEPS = 64 * MAX_NAMES };

static uint32_t align_to_word(uint32_t position)
{
    return (position + 3) & ~3U;
}

/* Digits occur in names, so their codes stand for themselves. The offsets follow the pieces. */
static bool find_pieces(struct span data, struct dense_names *names)
{
    static const char digits[] = {'0', 0, '1', 0, '2', 0, '3', 0, '4', 0,
                                  '5', 0, '6', 0, '7', 0, '8', 0, '9', 0};

    for (uint32_t zero = 0; zero < data.size; zero++) {
        if (data.data[zero] != '0' || !span_matches(data, zero, digits, sizeof digits))
            continue;
        uint32_t end = zero;
        uint32_t last = zero;

        for (uint32_t code = '0'; code < DENSE_NAME_CODES && end < data.size; code++) {
            last = end;
            end += 1 + (uint32_t)strnlen((const char *)data.data + end, DENSE_MAX_NAME);
        }
        names->offsets = align_to_word(end);
        names->pieces = zero - span_le16(data, names->offsets + 2 * '0');
        names->end = names->offsets + 2 * DENSE_NAME_CODES;
        if (names->end <= data.size && names->pieces < zero &&
            names->pieces + span_le16(data, names->end - 2) == last)
            return true;
    }
    return false;
}

/* A count comes before the entries, and the offsets of every 256th come after them. */
static bool are_entries(struct span data, const struct dense_names *names, uint32_t *steps)
{
    uint32_t entry = names->entries;
    uint32_t marker = 0;

    for (uint32_t i = 0; i < names->count; i++, entry = dense_next_name(data.data, entry)) {
        ++*steps;
        if (entry >= names->pieces || !data.data[entry] || data.data[entry] > INT8_MAX)
            return false;
        if (i == NAMES_PER_MARKER)
            marker = entry - names->entries;
    }
    return marker && span_le32(data, align_to_word(entry)) == 0 &&
           span_le32(data, align_to_word(entry) + 4) == marker;
}

/* In a run of one word every place may look like the start, so the steps in all are bounded. */
static bool find_entries(struct span data, struct dense_names *names)
{
    uint32_t steps = 0;

    for (names->entries = names->pieces & ~3U; names->entries >= 4 && steps < MAX_STEPS;
         names->entries -= 4) {
        names->count = span_le32(data, names->entries - 4);
        if (names->count > NAMES_PER_MARKER && names->count < MAX_NAMES &&
            are_entries(data, names, &steps))
            return true;
    }
    return false;
}

/* Each byte from the last on goes into it, so that one pass hashes every tail of a string. */
static uint32_t hash_with(uint32_t hash, uint8_t byte)
{
    return (hash + byte + 1) * 0x01000193;
}

struct slot {
    uint32_t entry, index;
};

static void index_names(const struct part *part, struct slot *slots)
{
    uint32_t entry = part->names.entries;

    for (uint32_t i = 0; i < part->names.count; i++, entry = dense_next_name(part->data, entry)) {
        uint8_t buffer[1 + DENSE_MAX_NAME] = {0};
        uint8_t *name = buffer + 1;
        const uint8_t *end = dense_spell(part->data, &part->names, entry, name);
        uint32_t hash = 0;

        while (end && end > name)
            hash = hash_with(hash, *--end);
        slots[hash_of_word(hash, HASH_BITS)] = (struct slot){entry, i};
    }
}

/* Returns the name that spells the `length` bytes at `position`, or one of length 0. */
static struct name name_at(const struct part *part, struct slot slot, uint32_t position,
                           uint32_t length)
{
    uint8_t buffer[1 + DENSE_MAX_NAME];
    uint8_t *name = buffer + 1;

    buffer[0] = 0;
    if (length < MIN_LENGTH || length > DENSE_MAX_NAME || !slot.entry ||
        dense_spell(part->data, &part->names, slot.entry, name) != name + length ||
        memcmp(name, part->data + position, length) != 0)
        return (struct name){0};
    return (struct name){position, length, slot.index};
}

static void list_names(const struct part *part, const struct slot *slots, struct block *block)
{
    for (uint32_t at = block->position + block->size, hash = 0, length = 0;
         at-- > block->position;) {
        if (!part->data[at])
            hash = length = 0;
        hash = hash_with(hash, part->data[at]);
        struct name name = name_at(part, slots[hash_of_word(hash, HASH_BITS)], at, ++length);
        if (name.length)
            names_add(&block->names, name);
    }
}

void dense_find_names(struct part *part)
{
    struct span data = {part->data, part->size};

    if (!find_pieces(data, &part->names) || !find_entries(data, &part->names)) {
        part->names = (struct dense_names){0};
        return;
    }
    struct slot *slots = allocate(1 << HASH_BITS, sizeof *slots);
    index_names(part, slots);
    for (struct block *block = part->blocks; block < part->blocks + part->block_count; block++) {
        if (unit_set_of(block->region) == REGION_TEXT && block->position >= part->names.end)
            list_names(part, slots, block);
    }
    free(slots);
}
