/*
 * One pass over a tree that both checks and indexes it. It asks only for what every kernel needs:
 * a root node whose tokens can be walked, and a list of reservations that ends. Blocks may overlap
 * or lie in any order, and size_dt_struct, which version 16 lacks, is not read.
 */
#include <string.h>

#include "lib/params/tree.h"
#include "lib/params/tree_words.h"

enum { OLDEST_VERSION = 16, LATEST_VERSION = 17 };

bool tree_is_likely(const void *header)
{
    return ((const struct fdt_header *)header)->magic == WORD(FDT_MAGIC);
}

void tree_wipe(void *header)
{
    ((struct fdt_header *)header)->magic = 0;
}

static bool starts_inside(uint32_t offset, uint32_t size)
{
    return offset >= TREE_HEADER_SIZE && offset <= size;
}

/* The offset after the list's last, empty entry; 0 if that is not inside the tree. */
static uint32_t reservations_end(const uint8_t *tree, uint32_t offset, uint32_t size)
{
    while ((offset += sizeof(struct fdt_reserve_entry)) <= size) {
        const uint32_t *end = (const uint32_t *)(tree + offset);

        if ((end[-2] | end[-1]) == 0)
            return offset;
    }
    return 0;
}

static void index_child(struct tree_index *index, int node, const char *name)
{
    if (index->chosen < 0 && tree_name_matches(name, "chosen", strlen("chosen")))
        index->chosen = node;
    if (index->reserved_memory < 0 &&
        tree_name_matches(name, "reserved-memory", strlen("reserved-memory")))
        index->reserved_memory = node;
}

/* The size of the root node and the end token, or 0 if the root does not close before `end`. */
static uint32_t scan_structure(const void *tree, const uint32_t *first, const uint32_t *end,
                               struct tree_index *index)
{
    const uint32_t *word = first;
    int depth = 0, child = 0;

    /* libfdt takes offset 0 for the root. */
    if (word == end || *word != WORD(FDT_BEGIN_NODE))
        return 0;
    do {
        if (word == end)
            return 0;
        uint32_t token = *word++;

        if (token == WORD(FDT_PROP) && end - word >= 2) {
            uint32_t size = WORD(word[0]);

            word += 2;
            if (size > (uint32_t)(end - word) * 4)
                return 0;
            if (depth == 2 && size == sizeof "memory" &&
                tree_property_is(tree, WORD(word[-1]), "device_type")) {
                index->last_typed = child;
                if (index->first_typed < 0)
                    index->first_typed = child;
            }
            word += (size + 3) / 4;
        } else if (token == WORD(FDT_BEGIN_NODE)) {
            const uint32_t *name = word;

            do {
                if (word == end)
                    return 0;
            } while (!has_zero_byte(*word++));
            if (++depth == 2) {
                child = (int)(name - 1 - first) * 4;
                index_child(index, child, (const char *)name);
            }
        } else if (token == WORD(FDT_END_NODE)) {
            depth--;
        } else if (token != WORD(FDT_NOP)) {
            return 0;
        }
    } while (depth);
    while (word < end && *word++ == WORD(FDT_NOP))
        continue;
    return (uint32_t)(word - first) * 4;
}

uint32_t tree_scan(const void *tree, uint32_t limit, struct tree_index *index)
{
    const struct fdt_header *header = tree;
    const uint8_t *bytes = tree;

    index->chosen = index->reserved_memory = index->first_typed = index->last_typed = -1;
    if (limit < TREE_HEADER_SIZE)
        return 0;
    uint32_t size = WORD(header->totalsize);
    uint32_t list = WORD(header->off_mem_rsvmap);
    uint32_t structure = WORD(header->off_dt_struct);
    uint32_t strings = WORD(header->off_dt_strings);
    uint32_t strings_end = address_add(strings, WORD(header->size_dt_strings));

    if (!tree_is_likely(tree) || WORD(header->version) < OLDEST_VERSION ||
        WORD(header->last_comp_version) > LATEST_VERSION || (list | structure) % 4 ||
        !starts_inside(list, size) || !starts_inside(structure, size) ||
        !starts_inside(strings, size))
        return 0;
    /* AT91Bootstrap added names without counting them in the total. */
    if (size < strings_end)
        size = strings_end;
    if (size > limit || size > MAX_LPAE_TREE_SIZE)
        return 0;
    uint32_t list_end = reservations_end(bytes, list, size);

    index->structure_size = scan_structure(tree, (const uint32_t *)(bytes + structure),
                                           (const uint32_t *)bytes + size / 4, index);
    index->packed_size =
        TREE_HEADER_SIZE + (list_end - list) + index->structure_size + (strings_end - strings);
    index->growth = TREE_EDIT_GROWTH;
    /* libfdt puts blocks in order by way of a second copy. */
    if (list_end > structure || structure + index->structure_size > strings)
        index->growth += index->packed_size;
    return list_end && index->structure_size ? size : 0;
}
