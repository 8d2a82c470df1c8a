#include "boot/watchdog.h"

#include "boot/registers.h"
#include "boot/report.h"
#include "boot/work_area.h"
#include "lib/image/part.h"

static uint32_t piece_of(uint32_t size)
{
    return size < PAUSE_PIECE_SIZE ? size : PAUSE_PIECE_SIZE;
}

PART(watchdog) void watchdog_feed(void)
{
    registers_write(TO_FEED_WATCHDOG);
}

PART(watchdog) void watchdog_map(const struct cpu *cpu, struct mmu_tables *tables)
{
    struct write_list list = writes_of(&piggy_data);
    struct sized_write write;

    while (writes_next(&list, TO_FEED_WATCHDOG, &write)) {
        if (!mmu_map_device(cpu, tables, write.addr))
            report_failure("watchdog register %08x lies in memory", write.addr);
    }
    watchdog_feed();
}

PART(watchdog) bool watchdog_move(const struct boot *boot, uint32_t to, struct range from)
{
    uint32_t size = range_size(from);

    for (uint32_t done = 0, piece; done < size; done += piece) {
        /* Pieces start at multiples of their size, so they are aligned as the whole is. */
        uint32_t offset = to > from.start ? (size - done - 1) & -(uint32_t)PAUSE_PIECE_SIZE : done;

        piece = piece_of(size - offset);
        watchdog_feed();
        work_area_move(boot, to + offset, range_at(from.start + offset, piece));
    }
    watchdog_feed();
    return true;
}

PART(watchdog) bool watchdog_clean(const struct cpu *cpu, const struct range *range)
{
    for (uint32_t start = range->start, end; start < range->end; start = end) {
        end = start + piece_of(range->end - start);
        cpu_cache(cpu, CACHE_CLEAN, 0, start, end);
        watchdog_feed();
    }
    return true;
}

PART(watchdog) void watchdog_sum(struct checksum_pass *pass)
{
    do {
        watchdog_feed();
        checksum_cover(pass, pass->next + piece_of((uint32_t)(pass->end - pass->next)));
    } while (pass->next < pass->end);
}

/* Some decoders pause every few hundred bytes, and a watchdog's bus may be slow. */
static void feed_if_due(struct decode_job *job, const void *position)
{
    if (address_of(position) - address_of(job->last_pause) >= PAUSE_PIECE_SIZE) {
        job->last_pause = position;
        watchdog_feed();
    }
}

PART(watchdog) pause_function *watchdog_pause_function(void)
{
    return feed_if_due;
}
