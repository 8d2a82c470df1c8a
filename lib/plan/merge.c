#include "lib/plan/merge.h"

#include <string.h>

#include "lib/image/part.h"

PART(appended_tree)
void merge_facts(struct facts *merged, enum params_kind source, struct facts *own, uint32_t flags)
{
    if (source == PARAMS_TREE && flags & FLAG_MERGE_NO_DTB)
        flags |= FLAGS_MERGE_NOTHING;
    /* Whoever appends a tree over the loader's wants its memory, if it describes any. */
    if (flags & (FLAG_MERGE_NO_MEMORY | FLAG_IGNORE_LOADER_MEMORY) ||
        (source == PARAMS_TREE && own->banks.count))
        merged->banks.count = 0;
    if (flags & FLAG_MERGE_NO_INITRD_OR_SERIAL)
        merged->has_initrd = merged->has_serial = false;
    if (flags & FLAG_MERGE_NO_CMDLINE)
        merged->cmdline = NULL;
    /* Linux's wrapper takes an empty tag at its word. Our own merge takes it for no news. */
    if (!(flags & FLAG_MERGE_NO_DTB)) {
        if (merged->cmdline && !*merged->cmdline)
            merged->cmdline = NULL;
        merged->has_initrd &= !range_is_empty(merged->initrd);
    }
    /* The banks replace `reg`, and the kernel prefers the usable-memory properties to that. */
    if (merged->banks.count && !(own->has_usable_memory && own->banks.count))
        own->banks = merged->banks;
    if (merged->has_initrd)
        own->initrd = merged->initrd;
}

/* The first place in `line` where `key` stands; with `as_word`, only at the start of a word. */
static const char *find_key(const char *line, const char *key, bool as_word)
{
    for (const char *at = line; *at; at++) {
        if (memcmp(at, key, strlen(key)) == 0 && (!as_word || at == line || at[-1] == ' '))
            return at;
    }
    return NULL;
}

/*
 * OpenWrt's routers with two copies of the firmware learn which one to mount from the loader's
 * root=, and want nothing else of its line. With "ubi.mtd=" in /chosen/append-rootblock,
 * root=/dev/mtdblock5 becomes ubi.mtd=5. Its mvebu target differs in three ways: it has no
 * find-rootblock, a comma does not end the value, and it falls back on the whole line.
 */
PART(rootblock)
static void join_rootblock(struct joined_line *joined, struct cmdline *cmdline, const void *tree,
                           int chosen, bool is_mvebu)
{
    const char *line = cmdline->loader;
    const char *prefix = tree_string(tree, chosen, "append-rootblock");
    const char *key = is_mvebu ? NULL : tree_string(tree, chosen, "find-rootblock");
    const char *start = find_key(line, key ? key : "root=", is_mvebu), *end = start;

    joined->loader_args = line;
    joined->has_space = start && prefix;
    if (joined->has_space || !is_mvebu || strlen(line) + 1 >= MAX_CMDLINE_SIZE)
        cmdline->loader = "";
    if (!joined->has_space)
        return;
    while (*end && *end != ' ' && (is_mvebu || *end != ','))
        end++;
    const char *digits = end;

    while (digits > start && digits[-1] >= '0' && digits[-1] <= '9')
        digits--;
    if (strlen(joined->own) + strlen(prefix) + (size_t)(end - digits) + 2 < MAX_CMDLINE_SIZE) {
        joined->prefix = prefix;
        joined->digits = digits;
        joined->digit_count = (uint32_t)(end - digits);
    }
}

/* The limits are those of Linux's wrapper, which leaves out a line that does not fit. */
PART(joined_line)
void merge_lines(struct joined_line *joined, struct cmdline *cmdline, const void *tree, int chosen,
                 uint32_t flags)
{
    if (!(flags & FLAGS_JOIN_LINES))
        return;
    const char *own = tree_string(tree, chosen, "bootargs");

    joined->own = own && strlen(own) + 1 < MAX_CMDLINE_SIZE ? own : "";
    joined->prefix = joined->digits = "";
    if (flags & FLAG_JOIN_ROOTBLOCK) {
        join_rootblock(joined, cmdline, tree, chosen, flags & FLAG_JOIN_LINE);
        return;
    }
    joined->has_space =
        *cmdline->names || strlen(joined->own) + strlen(cmdline->loader) + 2 < MAX_CMDLINE_SIZE;
    if (!joined->has_space)
        cmdline->loader = "";
}

/* Copies what fits before `last`, ends it with a NUL, and returns the place of that. */
static char *put(char *to, const char *last, const char *text, size_t length)
{
    while (length-- && *text && to < last)
        *to++ = *text++;
    *to = '\0';
    return to;
}

PART(joined_line)
bool merge_write_line(const struct joined_line *joined, const struct cmdline *cmdline,
                      struct range initrd, char *buffer)
{
    char line[JOINED_LINE_SIZE];
    const char *last = line + sizeof line - 1;
    struct cmdline loaders = *cmdline;

    loaders.packed = "";
    cmdline_write(&loaders, (struct range){0, 0}, buffer);

    char *end = put(line, last, joined->own, SIZE_MAX);

    end = put(end, last, " ", joined->has_space);
    end = put(end, last, joined->prefix, SIZE_MAX);
    end = put(end, last, joined->digits, joined->digit_count);
    put(end, last, buffer, SIZE_MAX);

    bool names_initrd = cmdline_write(
        &(struct cmdline){.loader = line, .packed = cmdline->packed, .names = ""}, initrd, buffer);

    if (joined->loader_args)
        put(buffer + strlen(buffer) + 1, buffer + CMDLINE_BUFFER_SIZE - 1, joined->loader_args,
            SIZE_MAX);
    return names_initrd;
}
