#include "host/pack/writes.h"

static struct write_list list_of(struct bytes list)
{
    return (struct write_list){(const struct register_write *)list.data,
                               (uint32_t)(list.size / sizeof(struct register_write))};
}

void writes_append(struct bytes *list, const struct sized_write *write)
{
    const struct register_write prefix = {WRITE_PREFIX, writes_prefix_word(write)};
    const struct register_write pair = {write->addr, write->value};

    if (write->size != sizeof pair.value || write->occasion != AT_START)
        bytes_append(list, &prefix, sizeof prefix);
    bytes_append(list, &pair, sizeof pair);
}

bool writes_include(struct bytes list, enum occasion occasion)
{
    struct write_list rest = list_of(list);
    struct sized_write write;

    return writes_next(&rest, occasion, &write);
}

void writes_replace(struct bytes *list, enum occasion occasion, struct bytes others)
{
    struct bytes result = {0};
    struct sized_write write;

    for (enum occasion each = 0; each < OCCASION_COUNT; each++) {
        struct write_list rest = list_of(each == occasion ? others : *list);

        while (writes_next(&rest, each, &write))
            writes_append(&result, &write);
    }
    bytes_free(list);
    *list = result;
}
