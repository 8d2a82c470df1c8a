#include "qemu/meter/memory.h"

#include "qemu/meter/cache.h"

enum { CONTROL_MMU = 1, CONTROL_DATA = 1 << 2, CONTROL_CODE = 1 << 12 };
enum { MAX_PLACES = 64, PREFETCH_PAGE = 4096, LONGEST_STRIDE = 4 };
/* Whole lines in a row after which writes pass L1 by, and L2 too. */
enum { STREAM_PAST_LEVEL1 = 3, STREAM_PAST_LEVEL2 = 127 };

bool memory_is_cached;
struct flash memory_flash;
static bool code_is_cached;
static struct cache code, data, level2, micro_tlb, main_tlb;
/* When each of these places will be free. */
static uint64_t fills[MAX_PLACES], preloads[MAX_PLACES], store_slots[MAX_PLACES];
static uint64_t bus_free_at;

static uint64_t *first_free(uint64_t *places, unsigned count)
{
    uint64_t *first = places;

    for (unsigned i = 1; i < count; i++)
        first = places[i] < *first ? &places[i] : first;
    return first;
}

/* Returns when the transfer starts. */
static uint64_t use_bus(uint64_t now, unsigned cycles)
{
    now = later(now, bus_free_at);
    bus_free_at = now + cycles;
    return now;
}

/* The cycles for reading `size` bytes, or 0 if they are in RAM. */
static unsigned flash_cycles(uint32_t address, uint32_t size)
{
    bool is_flash = address - memory_flash.addr < memory_flash.size;

    return is_flash ? (size + 3) / 4 * memory_flash.cycles_per_word : 0;
}

/* When the word that was asked for is there. */
static uint64_t read_line(uint64_t now, uint32_t address, uint32_t size)
{
    unsigned slow = flash_cycles(address, size);

    return slow ? use_bus(now, slow) + slow : use_bus(now, core.ram_read_busy) + core.ram_latency;
}

/* L2 holds what L1 has let go. */
static void evict(uint64_t now, uint32_t address, bool is_dirty)
{
    if (level2.ways) {
        struct line victim = {0}, *line = cache_find(&level2, address);

        (line ? line : cache_insert(&level2, address, &victim))->is_dirty |= is_dirty;
        is_dirty = victim.is_dirty;
    }
    if (is_dirty)
        use_bus(now, core.ram_write_busy);
}

static struct line *fill(struct cache *cache, uint64_t now, uint32_t address)
{
    struct line victim, *line = cache_insert(cache, address, &victim);

    line->arrival = core.line_tail + (cache_find(&level2, address)
                                          ? now + core.level2_latency
                                          : read_line(now, address, 1U << cache->line_bits));
    if (victim.number)
        evict(now, cache_address(cache, &victim), victim.is_dirty);
    return line;
}

static struct line *queue_fill(uint64_t *places, unsigned count, uint64_t now, uint32_t address)
{
    uint64_t *place = first_free(places, count);
    struct line *line = fill(&data, later(now, *place), address);

    *place = line->arrival - core.line_tail;
    return line;
}

/* It follows one stream, from three load misses in a row at one stride to the page's end. */
static struct {
    uint32_t last_miss, next;
    uint32_t last_stride, stride; /* either may be negative, modulo 2^32 */
} prefetcher;

static void prefetch(uint64_t now, uint32_t cause)
{
    uint32_t address = prefetcher.next;

    if (address / PREFETCH_PAGE != cause / PREFETCH_PAGE)
        return;
    prefetcher.next += prefetcher.stride;
    if (!cache_find(&data, address))
        queue_fill(preloads, core.preloads, now, address)->is_prefetched = true;
}

static void watch_miss(uint64_t now, uint32_t address)
{
    uint32_t stride = address - prefetcher.last_miss;

    if (stride == prefetcher.last_stride &&
        (unsigned)abs((int32_t)stride) <= LONGEST_STRIDE * core.data_cache.line) {
        prefetcher.stride = stride;
        prefetcher.next = address + stride;
        for (unsigned i = 0; i < core.prefetch_depth; i++)
            prefetch(now, address);
    }
    prefetcher.last_miss = address;
    prefetcher.last_stride = stride;
}

/* Stores that go on where the last one ended, into lines that had not yet arrived. */
static struct {
    uint32_t end;
    unsigned lines;
    bool is_whole; /* so far, the present line */
} stream;

static uint64_t load_line(uint64_t now, uint32_t address)
{
    struct line *line = cache_find(&data, address);

    if (!line) {
        uint64_t first_word = queue_fill(fills, core.fills, now, address)->arrival - core.line_tail;

        if (address >> data.line_bits == stream.end >> data.line_bits)
            stream.lines = stream.is_whole = 0;
        watch_miss(now, address & -core.data_cache.line);
        return first_word;
    }
    if (line->is_prefetched) {
        line->is_prefetched = false;
        prefetch(now, address);
    }
    return later(now, line->arrival);
}

/* Without write allocation, a miss goes to RAM through the write buffer. */
static uint64_t write_through(uint64_t now, uint32_t low, uint32_t high)
{
    uint64_t *slot = first_free(store_slots, core.store_slots);

    now = later(now, *slot);
    use_bus(now, core.store_busy + (high - low + 3) / 4 * core.store_word_busy);
    *slot = bus_free_at;
    return now;
}

/* A store waits in a slot of the buffer until its line is there, and asks for it from there. */
static uint64_t hold_store(uint64_t now, uint32_t low, uint32_t high, struct line *line)
{
    static uint32_t chunks[MAX_PLACES];

    for (uint32_t chunk = low & -core.store_slot_size; chunk < high;
         chunk += core.store_slot_size) {
        unsigned i = 0;

        while (i < core.store_slots && (chunks[i] != chunk || store_slots[i] <= now))
            i++;
        uint64_t *slot = i < core.store_slots ? &store_slots[i] : first_free(store_slots, i);

        if (i == core.store_slots)
            now = later(now, *slot);
        if (!line)
            line = queue_fill(fills, core.fills, now, low);
        line->is_dirty = true;
        *slot = line->arrival;
        chunks[slot - store_slots] = chunk;
    }
    return now;
}

static void follow_stream(uint32_t low, uint32_t high)
{
    if (low != stream.end)
        stream.lines = stream.is_whole = 0;
    stream.is_whole |= low % core.data_cache.line == 0;
    stream.lines += stream.is_whole && high % core.data_cache.line == 0;
    stream.end = high;
}

static uint64_t stream_out(uint64_t now, uint32_t low, uint32_t high)
{
    if (high % core.data_cache.line)
        return now;
    if (stream.lines < STREAM_PAST_LEVEL2)
        evict(now, low, true);
    else
        use_bus(now, core.ram_write_busy);
    /* A few lines can wait for the bus. */
    return later(now + core.ram_latency, bus_free_at) - core.ram_latency;
}

static uint64_t store_line(uint64_t now, uint32_t low, uint32_t high)
{
    struct line *line = cache_find(&data, low);

    if (line && (line->arrival <= now || !core.write_allocates)) {
        line->is_dirty = true;
        return later(now, line->arrival);
    }
    if (!core.write_allocates)
        return write_through(now, low, high);
    follow_stream(low, high);
    if (!line && stream.lines >= STREAM_PAST_LEVEL1)
        return stream_out(now, low, high);
    return hold_store(now, low, high, line);
}

static unsigned bursts(uint32_t low, uint32_t high)
{
    return (high - 1) / core.uncached_burst - low / core.uncached_burst + 1;
}

static uint32_t next_line(uint32_t address)
{
    return (address | (core.data_cache.line - 1)) + 1;
}

unsigned memory_load(uint64_t now, uint32_t low, uint32_t high)
{
    uint64_t done = now;

    if (!memory_is_cached)
        return (unsigned)later(flash_cycles(low, high - low),
                               (uint64_t)bursts(low, high) * core.ram_latency);
    for (; low < high; low = next_line(low))
        done = later(done, load_line(now, low));
    return (unsigned)(done - now);
}

unsigned memory_store(uint64_t now, uint32_t low, uint32_t high)
{
    uint64_t done = now;

    if (!memory_is_cached)
        return bursts(low, high) * core.uncached_store;
    for (; low < high; low = next_line(low))
        done = store_line(done, low, high < next_line(low) ? high : next_line(low));
    return (unsigned)(done - now);
}

/* A PLD waits only if there is no place for it. */
unsigned memory_preload(uint64_t now, uint32_t address)
{
    if (!memory_is_cached || !core.preloads || cache_find(&data, address))
        return 0;
    uint64_t start = later(now, *first_free(preloads, core.preloads));

    queue_fill(preloads, core.preloads, start, address);
    return (unsigned)(start - now);
}

unsigned memory_fetch(uint64_t now, uint32_t address)
{
    if (!code_is_cached)
        return (unsigned)later(flash_cycles(address, core.code_cache.line), core.ram_latency);
    if (cache_find(&code, address))
        return 0;
    return (unsigned)(fill(&code, now, address)->arrival - core.line_tail - now);
}

/* Data only: a wrapper's code lies in one or two sections. */
unsigned memory_translate(uint32_t address)
{
    static uint32_t last_page;
    uint32_t page = address >> core.page_bits;
    struct line victim;

    if (page == last_page || !memory_is_cached)
        return 0;
    last_page = page;
    if (cache_find(&micro_tlb, page))
        return 0;
    cache_insert(&micro_tlb, page, &victim);
    if (cache_find(&main_tlb, address >> 20))
        return core.micro_tlb_miss;
    cache_insert(&main_tlb, address >> 20, &victim);
    return core.micro_tlb_miss + core.ram_latency;
}

void memory_set_control(uint32_t sctlr)
{
    memory_is_cached = sctlr & CONTROL_MMU && sctlr & CONTROL_DATA;
    code_is_cached = sctlr & CONTROL_CODE;
}

void memory_start(void)
{
    code = cache_create(core.code_cache);
    data = cache_create(core.data_cache);
    level2 = cache_create(core.level2);
    micro_tlb = cache_create((struct geometry){core.micro_tlb, core.micro_tlb, 1});
    main_tlb = cache_create((struct geometry){core.main_tlb, 2, 1});
}
