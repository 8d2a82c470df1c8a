#include "lib/params/atags.h"

#include <string.h>

enum {
    HEADER_WORDS = 2,
    DEFAULT_BANK_SIZE = 16 << 20,
};

/* A size of zero ends the list. */
struct atag {
    uint32_t words, type;
    uint32_t value[];
};

static struct atag *next(const struct atag *tag)
{
    return (struct atag *)((uint32_t *)tag + tag->words);
}

/* Each tag that we read, but for the command line, has two values. */
static bool is(const struct atag *tag, uint32_t type)
{
    return tag->type == type && tag->words >= HEADER_WORDS + 2;
}

bool atags_are_likely(const void *list)
{
    const struct atag *tag = list;

    return tag->type == ATAG_CORE && (tag->words == HEADER_WORDS || tag->words == HEADER_WORDS + 3);
}

static uint32_t offset_of(const void *list, const struct atag *tag)
{
    return (uint32_t)((const uint8_t *)tag - (const uint8_t *)list);
}

static bool is_end(const void *list, const struct atag *tag)
{
    return !tag->words || tag->words > (MAX_ATAGS_SIZE - offset_of(list, tag)) / 4 - HEADER_WORDS;
}

uint32_t atags_size(const void *list, uint32_t limit)
{
    if (limit < sizeof(struct atag) || !atags_are_likely(list))
        return 0;
    for (const struct atag *tag = list;; tag = next(tag)) {
        uint32_t size = offset_of(list, tag) + (uint32_t)sizeof *tag;

        if (size > limit)
            return 0;
        if (is_end(list, tag))
            return size;
    }
}

void atags_read(const void *list, struct facts *facts)
{
    for (const struct atag *tag = list; !is_end(list, tag); tag = next(tag)) {
        /* As in the kernel, the line may run on to a zero in the next tag's size. */
        if (tag->type == ATAG_CMDLINE && tag->words > HEADER_WORDS &&
            memchr(tag->value, '\0', (size_t)(tag->words - 1) * 4))
            facts->cmdline = (const char *)tag->value;
        if (is(tag, ATAG_MEM))
            facts_add_bank(facts, range_at(tag->value[1], tag->value[0]));
        if (is(tag, ATAG_INITRD2)) {
            facts->has_initrd = true;
            facts->initrd = (struct range){tag->value[0], tag->value[0] + tag->value[1]};
        }
        if (is(tag, ATAG_SERIAL)) {
            facts->has_serial = true;
            facts->serial_low = tag->value[0];
            facts->serial_high = tag->value[1];
        }
    }
}

static struct atag *put_header(struct atag *tag, uint32_t words, uint32_t type)
{
    tag->words = words;
    tag->type = type;
    return next(tag);
}

void atags_create(void *list, uint32_t base)
{
    struct atag *bank = put_header(list, HEADER_WORDS, ATAG_CORE);

    bank->value[0] = DEFAULT_BANK_SIZE;
    bank->value[1] = base;
    put_header(put_header(bank, HEADER_WORDS + 2, ATAG_MEM), 0, 0);
}

void atags_edit(void *list, const struct edits *edits)
{
    struct atag *kept = list;

    for (struct atag *tag = list, *following; !is_end(list, tag); tag = following) {
        following = next(tag);
        if (is(tag, ATAG_INITRD2) && tag->value[0] == edits->old_initrd.start)
            tag->value[0] = edits->initrd.start;
        if ((tag->type == ATAG_CMDLINE && edits->cmdline) ||
            (tag->type == ATAG_MEM && edits->drop_banks))
            continue;
        memmove(kept, tag, (size_t)tag->words * 4);
        kept = next(kept);
    }
    if (edits->add_initrd) {
        kept->value[0] = edits->initrd.start;
        kept->value[1] = range_size(edits->initrd);
        kept = put_header(kept, HEADER_WORDS + 2, ATAG_INITRD2);
    }
    if (edits->cmdline) {
        size_t size = strlen(edits->cmdline) + 1;

        memcpy(kept->value, edits->cmdline, size);
        kept = put_header(kept, HEADER_WORDS + (uint32_t)(size + 3) / 4, ATAG_CMDLINE);
    }
    put_header(kept, 0, 0);
}
