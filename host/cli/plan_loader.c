#include "host/cli/plan_loader.h"

#include <libfdt.h>
#include <string.h>

#include "host/cli/arguments.h"
#include "host/util/failure.h"
#include "host/util/file.h"
#include "lib/params/atags.h"

/* Enough for a list of our own, or for what we add to a file's tree or list. */
enum { ROOM_FOR_EDITS = 1024 };
enum { ATAG_END_SIZE = 8 };

static struct range parse_range(const char *name, const char *text)
{
    uint32_t start, size;

    parse_pair(name, text, ':', &start, &size);
    if (!size || (uint64_t)start + size > 1ULL << 32)
        usage_error("--%s %s is empty, or ends past 4 GiB", name, text);
    return range_at(start, size);
}

static void read_range(void *field, const char *name, const char *text)
{
    *(struct range *)field = parse_range(name, text);
}

static void read_bank(void *field, const char *name, const char *text)
{
    struct range_set *banks = field;

    if (banks->count == RANGE_SET_CAPACITY)
        usage_error("the stub knows at most %d banks of RAM", RANGE_SET_CAPACITY);
    range_set_append(banks, parse_range(name, text));
}

static void read_params_place(void *field, const char *name, const char *text)
{
    *(struct params_place *)field = (struct params_place){
        true, strchr(text, ':') ? parse_range(name, text) : range_at(parse_number(name, text), 0)};
}

#define FIELD(name) offsetof(struct loader, name)

const struct command_option loader_options[] = {
    {"ram", "BASE:SIZE", "a bank of RAM, in place of the DTB's; may be repeated", read_bank,
     FIELD(banks)},
    {"dtb-at", "ADDR:SIZE", "where the loader puts the DTB; with --dtb, ADDR is enough",
     read_params_place, FIELD(params_place)},
    {"dtb", "FILE", "the DTB or ATAG list that the loader passes", read_text, FIELD(params_path)},
    {"initrd-at", "ADDR:SIZE", "where the loader puts the initrd", read_range, FIELD(initrd)},
    {0},
};

void loader_check_options(const struct loader *loader)
{
    const struct params_place *place = &loader->params_place;

    if (loader->params_path && !place->is_given)
        usage_error("--dtb needs --dtb-at, to say where the loader puts it");
    if (!loader->params_path && place->is_given && range_is_empty(place->range))
        usage_error("--dtb-at needs ADDR:SIZE, unless --dtb gives the size");
}

static void add_tag(uint32_t *list, uint32_t type, uint32_t first, uint32_t second)
{
    const uint32_t words[] = {4, type, first, second, 0, 0};

    memcpy((uint8_t *)list + atags_size(list, MAX_ATAGS_SIZE) - ATAG_END_SIZE, words, sizeof words);
}

static uint32_t finish_atags(const struct loader *loader, uint32_t *list, uint32_t file_size)
{
    const struct range *banks = loader->banks.ranges;
    const uint32_t limit = MAX_ATAGS_SIZE - ROOM_FOR_EDITS;

    if (!atags_size(list, file_size < limit ? file_size : limit))
        return 0;
    atags_edit(list, &(struct edits){.drop_banks = loader->banks.count || !loader->params_path});
    for (uint32_t i = 0; i < loader->banks.count; i++)
        add_tag(list, ATAG_MEM, range_size(banks[i]), banks[i].start);
    if (!range_is_empty(loader->initrd))
        add_tag(list, ATAG_INITRD2, loader->initrd.start, range_size(loader->initrd));
    return atags_size(list, MAX_ATAGS_SIZE);
}

static void drop_memory_nodes(void *tree)
{
    const char type[] = "memory";
    int node;

    while ((node = fdt_node_offset_by_prop_value(tree, 0, "device_type", type, sizeof type)) > 0)
        fdt_nop_node(tree, node);
}

/* The edits are those that the stub makes when it merges ATAGs into a tree. */
static uint32_t finish_tree(struct loader *loader, void *tree, uint32_t file_size)
{
    const struct facts facts = {.banks = loader->banks};
    const struct edits edits = {
        .merged = &facts, .initrd = loader->initrd, .add_initrd = !range_is_empty(loader->initrd)};
    uint32_t size = tree_scan(tree, file_size, &loader->made.index);

    if (!size || (!facts.banks.count && !edits.add_initrd))
        return size;
    if (facts.banks.count)
        drop_memory_nodes(tree);

    uint32_t start = loader->params_place.range.start;
    const struct params grown = {
        PARAMS_TREE, tree, {start, start + size + loader->made.index.growth}};

    if (!tree_edit(&grown, &edits) || fdt_pack(tree) != 0)
        return 0;
    return tree_scan(tree, fdt_totalsize(tree), &loader->made.index);
}

static bool make_params(struct loader *loader, struct span content, bool has_appended_tree)
{
    size_t size = content.size < MAX_TREE_SIZE ? content.size : MAX_TREE_SIZE;
    struct params *params = &loader->made.params;

    params->data = allocate(2 * size + MAX_ATAGS_SIZE, 1);
    if (size)
        memcpy(params->data, content.data, size);
    if (!loader->params_path) {
        size = ROOM_FOR_EDITS;
        if (has_appended_tree && !loader->params_place.is_given)
            atags_create(params->data, 0);
        else
            fdt_create_empty_tree(params->data, (int)size);
    }
    params->kind = atags_are_likely(params->data) ? PARAMS_ATAGS : PARAMS_TREE;
    if (params->kind == PARAMS_TREE && !tree_is_likely(params->data))
        return failure("neither a device tree nor an ATAG list");

    uint32_t made_size = params->kind == PARAMS_ATAGS
                             ? finish_atags(loader, params->data, (uint32_t)size)
                             : finish_tree(loader, params->data, (uint32_t)size);

    params->range = loader->params_place.range;
    if (loader->params_place.is_given && range_is_empty(params->range))
        params->range = range_at(params->range.start, made_size);
    return made_size || failure("damaged, or larger than the stub takes");
}

bool loader_make_params(struct loader *loader, bool has_appended_tree)
{
    struct range place = loader->params_place.range;
    const char *path = loader->params_path;
    struct file file = {0};

    if (loader->params_place.is_given && (place.start == 0 || place.start % 4 != 0))
        return failure("the stub finds no DTB at %08x: it must be word-aligned, and not at 0",
                       place.start);
    if (range_size(place) > MAX_TREE_SIZE)
        return failure("a DTB of %u bytes is more than the kernel's 2 MiB", range_size(place));
    if (!loader->params_place.is_given && !loader->banks.count && range_is_empty(loader->initrd))
        return true;

    bool done = (!path || file_read(&file, path)) &&
                (make_params(loader, file.content, has_appended_tree) ||
                 failure("%s: %s", path ? file_name(path) : "the DTB", failure_text()));

    file_close(&file);
    return done;
}
