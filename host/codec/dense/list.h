/* Growing arrays. All zeros is an empty one, and `free(list.items)` releases it. */
#ifndef HOST_CODEC_DENSE_LIST_H
#define HOST_CODEC_DENSE_LIST_H

#include <stdlib.h>
#include <string.h>

#include "host/util/bytes.h"

/* Declares struct `name`, a list of `type`, with name_add(list, item). */
#define DECLARE_LIST(name, type)                                                                   \
    struct name {                                                                                  \
        __typeof__(type) *items;                                                                   \
        uint32_t count, capacity;                                                                  \
    };                                                                                             \
    static inline void name##_add(struct name *list, type item)                                    \
    {                                                                                              \
        if (list->count == list->capacity)                                                         \
            list->items = list_grow(list->items, &list->capacity, sizeof item);                    \
        list->items[list->count++] = item;                                                         \
    }                                                                                              \
    struct name

static inline void *list_grow(void *items, uint32_t *capacity, size_t item_size)
{
    struct bytes bytes = {items, *capacity * item_size, *capacity * item_size};

    bytes_reserve(&bytes, item_size);
    *capacity = (uint32_t)(bytes.capacity / item_size);
    return bytes.data;
}

DECLARE_LIST(numbers, uint32_t);

#endif
