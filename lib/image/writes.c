#include "lib/image/writes.h"

enum { SIZE_MASK = 0xf, OCCASION_SHIFT = 4, CHECK_SHIFT = 8 };

uint32_t writes_prefix_word(const struct sized_write *write)
{
    uint32_t kind = write->size | (uint32_t)write->occasion << OCCASION_SHIFT;
    uint32_t check = format_mix(format_mix(format_mix(PIGGY_TAG, kind), write->addr), write->value);

    return check >> CHECK_SHIFT << CHECK_SHIFT | kind;
}

bool writes_next(struct write_list *list, enum occasion occasion, struct sized_write *write)
{
    while (list->count) {
        const struct register_write *pair = list->next;
        uint32_t pairs = pair->addr == WRITE_PREFIX && list->count > 1 ? 2 : 1;

        list->next += pairs;
        list->count -= pairs;
        *write = (struct sized_write){pair[pairs - 1].addr, pair[pairs - 1].value,
                                      pairs == 1 ? 4 : pair->value & SIZE_MASK, occasion};
        if (pairs == 1 ? occasion == AT_START : pair->value == writes_prefix_word(write))
            return true;
    }
    return false;
}
