/*
 * One pass over a tree that both checks and indexes it. The stub does this before it has caches,
 * where libfdt's bytewise checks take some ten times as long. It lets libfdt be built without them.
 */
#include <libfdt.h>
#include <string.h>

#include "lib/params/tree.h"

enum { OLDEST_COMPATIBLE_VERSION = 16, VERSION = 17 };

/* Aligned, unlike libfdt's accessors. */
#define WORD(value) __builtin_bswap32(value)

bool tree_is_likely(const void *header)
{
    const struct fdt_header *fields = header;

    return WORD(fields->magic) == FDT_MAGIC ||
           (fields->totalsize && WORD(fields->version) == VERSION &&
            WORD(fields->last_comp_version) == OLDEST_COMPATIBLE_VERSION);
}

void tree_wipe(void *header)
{
    struct fdt_header *fields = header;

    fields->magic = fields->totalsize = 0;
}

static bool block_fits(uint32_t offset, uint32_t length, uint32_t limit)
{
    return offset >= TREE_HEADER_SIZE && offset <= limit && length <= limit - offset;
}

/* Returns the size of the list with its last, empty entry; 0 if that does not fit. */
static uint32_t reservations_size(const uint8_t *tree, uint32_t offset, uint32_t total_size)
{
    const uint32_t entry_size = sizeof(struct fdt_reserve_entry);

    for (uint32_t size = entry_size; offset % 4 == 0 && block_fits(offset, size, total_size);
         size += entry_size) {
        const uint32_t *end = (const uint32_t *)(tree + offset + size);

        if ((end[-2] | end[-1]) == 0)
            return size;
    }
    return 0;
}

static bool is_named(const char *name, const char *wanted)
{
    while (*wanted && *name == *wanted)
        name++, wanted++;
    return !*wanted && (!*name || *name == '@');
}

static bool has_zero_byte(uint32_t word)
{
    return ((word - 0x01010101U) & ~word & 0x80808080U) != 0;
}

static void index_child(struct tree_index *index, int node, const char *name)
{
    if (index->chosen < 0 && is_named(name, "chosen"))
        index->chosen = node;
    if (index->reserved_memory < 0 && is_named(name, "reserved-memory"))
        index->reserved_memory = node;
}

static bool structure_is_sound(const uint32_t *first, const uint32_t *end, const char *strings,
                               uint32_t strings_size, struct tree_index *index)
{
    const uint32_t *word = first;
    int depth = 0, node = 0;

    /* libfdt takes offset 0 for the root. */
    if (word == end || WORD(*word) != FDT_BEGIN_NODE)
        return false;
    while (word < end) {
        uint32_t tag = WORD(*word++);

        if (tag == FDT_PROP && depth > 0 && end - word >= 2) {
            uint32_t size = WORD(word[0]), name = WORD(word[1]);

            word += 2;
            if (size > (uint32_t)(end - word) * 4 || name >= strings_size)
                return false;
            if (depth == 2 && size == sizeof "memory" && is_named(strings + name, "device_type") &&
                memcmp(word, "memory", size) == 0 && index->memory_count < MAX_MEMORY_NODES)
                index->memory[index->memory_count++] = node;
            word += (size + 3) / 4;
        } else if (tag == FDT_BEGIN_NODE && (depth > 0 || word == first + 1)) {
            const uint32_t *name = word;

            do {
                if (word == end)
                    return false;
            } while (!has_zero_byte(*word++));
            node = (int)(name - 1 - first) * 4;
            if (++depth == 2)
                index_child(index, node, (const char *)name);
        } else if (tag == FDT_END_NODE && depth > 0) {
            depth--;
        } else if (tag != FDT_NOP) {
            return tag == FDT_END && depth == 0;
        }
    }
    return false;
}

uint32_t tree_scan(const void *tree, uint32_t limit, struct tree_index *index)
{
    const struct fdt_header *header = tree;
    const uint8_t *bytes = tree;

    index->chosen = index->reserved_memory = -1;
    index->memory_count = 0;
    if (limit < TREE_HEADER_SIZE)
        return 0;
    uint32_t size = WORD(header->totalsize);
    uint32_t list_offset = WORD(header->off_mem_rsvmap);
    uint32_t structure_offset = WORD(header->off_dt_struct);
    uint32_t structure_size = WORD(header->size_dt_struct);
    uint32_t strings_offset = WORD(header->off_dt_strings);
    uint32_t strings_size = WORD(header->size_dt_strings);

    if (WORD(header->magic) != FDT_MAGIC || WORD(header->version) < VERSION ||
        WORD(header->last_comp_version) > VERSION || size > limit || size > MAX_TREE_SIZE ||
        structure_offset % 4 || !block_fits(structure_offset, structure_size, size) ||
        !block_fits(strings_offset, strings_size, size) ||
        (strings_size && bytes[strings_offset + strings_size - 1] != '\0'))
        return 0;
    struct range list = range_at(list_offset, reservations_size(bytes, list_offset, size));
    struct range structure = range_at(structure_offset, structure_size);
    struct range strings = range_at(strings_offset, strings_size);
    const uint32_t *words = (const uint32_t *)(bytes + structure_offset);

    if (range_is_empty(list) || range_overlaps(list, structure) || range_overlaps(list, strings) ||
        range_overlaps(structure, strings) ||
        !structure_is_sound(words, words + structure_size / 4, (const char *)bytes + strings_offset,
                            strings_size, index))
        return 0;
    /* libfdt puts blocks in order by way of a second copy. */
    index->growth =
        TREE_EDIT_GROWTH +
        (list_offset < structure_offset && structure_offset < strings_offset ? 0 : size);
    return size;
}
