#include "host/kernel/extent.h"

#include <endian.h>
#include <string.h>
#include <sys/param.h>

#include "host/kernel/kernel.h"
#include "lib/image/format.h"
#include "lib/plan/range.h"

enum {
    /* The table follows __mmap_switched; before 2.6.37 it came first. */
    TABLE_BEFORE = 0x80,
    TABLE_AFTER = 0x140,
    POOL_REACH = 16, /* between the constants of one routine */
};

/*
 * Whether the words at `offset` are those of the table from the bss bounds on. Since 4.15 the first
 * stack follows, then processor_id, which is in the bss. Before, processor_id came next, and the
 * stack after two or three more pointers. That stack starts 8 bytes below the end of a page; in the
 * oldest kernels, whose table is in their first page, at the very end.
 */
static bool is_table(struct code code, size_t offset, uint32_t link_addr)
{
    static const struct {
        size_t stack, processor_id;
    } layouts[] = {{8, 12}, {24, 8}, {20, 8}};
    uint32_t bss_start = code_data(code, offset);
    uint32_t bss_end = code_data(code, offset + 4);

    if (bss_start - link_addr <= offset || bss_start - link_addr > MAX_IMAGE_SIZE ||
        bss_end - bss_start > MAX_IMAGE_SIZE)
        return false;
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        uint32_t stack = code_data(code, offset + layouts[i].stack);
        uint32_t processor_id = code_data(code, offset + layouts[i].processor_id);
        bool is_stack = stack % PAGE_BYTES == PAGE_BYTES - 8 ||
                        (stack % PAGE_BYTES == 0 && offset < PAGE_BYTES);

        if (is_stack && link_addr < stack && stack < bss_start && bss_start <= processor_id &&
            processor_id < bss_end)
            return true;
    }
    return false;
}

struct search {
    struct extent extent;
    unsigned count; /* of different tables that are as good as that one */
};

static void consider(struct search *search, struct extent found)
{
    struct extent best = search->extent;

    if (best.is_exact && !found.is_exact)
        return;
    if (found.is_exact && !best.is_exact)
        search->count = 0;
    /* uClinux has a second copy, for the boards that take a short cut. */
    search->count += search->count == 0 || found.link_addr != best.link_addr ||
                     found.bss_start != best.bss_start || found.bss_end != best.bss_end;
    search->extent = found;
}

/* If the routine starts a little before where it should, then so does the Image. */
static bool starts_sooner(const struct stext *stext, size_t switched)
{
    for (size_t distance = 2; distance <= MIN(switched, TABLE_AFTER); distance += 2)
        if (stext_continues_at(stext, switched - distance))
            return true;
    return false;
}

/*
 * Each page at which the Image might be linked puts __mmap_switched at one offset. Only beside the
 * right one is there a table.
 */
static void find_tables(const struct stext *stext, uint32_t switched_addr, struct search *search)
{
    struct code code = stext->code;

    for (size_t switched = switched_addr % PAGE_BYTES;
         switched < code.bytes.size && switched <= switched_addr; switched += PAGE_BYTES) {
        uint32_t link_addr = switched_addr - (uint32_t)switched;
        bool is_exact = stext_continues_at(stext, switched);

        /* Among so many pointers some look like a table by chance, so more signs must hold. */
        if (!is_exact && !(stext->is_recognised && link_addr % TEXT_ALIGNMENT == TEXT_REMAINDER))
            continue;
        for (size_t offset = (switched - MIN(switched, TABLE_BEFORE)) & ~(size_t)3;
             offset < switched + TABLE_AFTER; offset += 4)
            if (is_table(code, offset, link_addr) && (is_exact || !starts_sooner(stext, switched)))
                consider(search,
                         (struct extent){link_addr, code_data(code, offset) - link_addr,
                                         code_data(code, offset + 4) - link_addr, is_exact});
    }
}

bool extent_find(const struct stext *stext, struct extent *extent)
{
    struct search search = {0};

    for (unsigned i = 0; i < stext->target_count && !search.extent.is_exact; i++)
        find_tables(stext, stext->targets[i], &search);
    *extent = search.extent;
    return search.count == 1 &&
           (!stext->text_offset.known ||
            text_offset_of(stext->text_offset.value) == text_offset_of(extent->link_addr));
}

/*
 * setup_arch() notes _edata and _end together, so the two are neighbours among its constants. The
 * variables in the last page of data belong to the last files linked, which have no use for _end.
 */
struct optional extent_data_end(const struct stext *stext, const struct extent *extent)
{
    struct code code = stext->code;
    struct span image = span_slice(code.bytes, 0, extent->bss_start);
    uint32_t end_addr = extent->link_addr + extent->bss_end;
    uint32_t stored = code.order == ORDER_LITTLE ? htole32(end_addr) : htobe32(end_addr);
    struct optional data_end = {0};

    for (size_t at = POOL_REACH; at < image.size; at++) {
        const uint8_t *match = memmem(image.data + at, image.size - at, &stored, sizeof stored);

        if (!match)
            break;
        at = (size_t)(match - image.data);
        if (at % sizeof stored != 0)
            continue;
        for (size_t near = at - POOL_REACH; near <= at + POOL_REACH; near += 4) {
            uint32_t offset = code_data(code, near) - extent->link_addr;

            if (offset >= extent->bss_start || extent->bss_start - offset > PAGE_BYTES)
                continue;
            if (data_end.known && data_end.value != offset)
                return (struct optional){0};
            data_end = known(offset);
        }
    }
    return data_end;
}

/* The gap may be for alignment, or be left by a section that objcopy dropped. */
uint32_t extent_least_size(const struct stext *stext, const struct extent *extent)
{
    uint32_t alignment = 1U << __builtin_ctz(extent->bss_start | PAGE_BYTES);
    uint32_t size = extent->bss_start - (alignment - 1);

    return MIN(size, either(extent_data_end(stext, extent), known(size)).value);
}
