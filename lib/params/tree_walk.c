/* Finding nodes and properties. */
#include <string.h>

#include "lib/params/tree.h"
#include "lib/params/tree_words.h"

bool tree_name_matches(const char *name, const char *wanted, size_t length)
{
    while (length && *name == *wanted)
        name++, wanted++, length--;
    return !length && (!*name || *name == '@');
}

bool tree_property_is(const void *tree, uint32_t name_offset, const char *wanted)
{
    const struct fdt_header *header = tree;
    const char *strings = (const char *)tree + WORD(header->off_dt_strings);

    for (; name_offset < WORD(header->size_dt_strings) && strings[name_offset] == *wanted;
         name_offset++) {
        if (!*wanted++)
            return true;
    }
    return false;
}

static const uint32_t *token_at(const void *tree, int offset)
{
    const struct fdt_header *header = tree;

    return (const uint32_t *)((const uint8_t *)tree + WORD(header->off_dt_struct) + offset);
}

/* Always moves on, even in a broken tree, which the search for a console may be given. */
static const uint32_t *next_token(const uint32_t *word)
{
    uint32_t token = *word++;

    if (token == WORD(FDT_PROP))
        return word + 2 + (WORD(*word) % MAX_LPAE_TREE_SIZE + 3) / 4;
    while (token == WORD(FDT_BEGIN_NODE) && !has_zero_byte(*word++))
        continue;
    return word;
}

int tree_next_node(const void *tree, int node, enum tree_step step)
{
    const uint32_t *start = token_at(tree, node), *word = start;

    /* `depth` counts the nodes that are open, from `node` down. */
    for (int depth = 1; depth >= (int)step;) {
        word = next_token(word);
        if (*word == WORD(FDT_BEGIN_NODE)) {
            if (depth++ == (int)step)
                return node + (int)(word - start) * 4;
        } else if (*word == WORD(FDT_END_NODE)) {
            depth--;
        } else if (*word != WORD(FDT_PROP) && *word != WORD(FDT_NOP)) {
            break;
        }
    }
    return -1;
}

int tree_subnode(const void *tree, int parent, const char *name, size_t length)
{
    int node = tree_next_node(tree, parent, TO_FIRST_CHILD);

    while (node >= 0 && !tree_name_matches((const char *)(token_at(tree, node) + 1), name, length))
        node = tree_next_node(tree, node, TO_NEXT_SIBLING);
    return node;
}

int tree_child(const void *tree, const char *name)
{
    return tree_subnode(tree, 0, name, strlen(name));
}

const void *tree_property(const void *tree, int node, const char *name, int *size)
{
    *size = 0;
    if (node < 0)
        return NULL;
    for (const uint32_t *word = token_at(tree, node);;) {
        word = next_token(word);
        if (*word == WORD(FDT_NOP))
            continue;
        if (*word != WORD(FDT_PROP))
            return NULL;
        if (tree_property_is(tree, WORD(word[2]), name)) {
            *size = (int)WORD(word[1]);
            return word + 3;
        }
    }
}
