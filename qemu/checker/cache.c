#include "qemu/checker/cache.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_LEVELS = 2,
    /* A cache outside the core, which operations by address reach and those by set and way miss. */
    SYSTEM_LEVEL = 1 << MAX_LEVELS,
    EVERY_LEVEL = 2 * SYSTEM_LEVEL - 1,
    /* Linux builds its first page tables below itself, with the cache off. */
    FIRST_TABLES_SIZE = 0x5000,
    WIDEST_LOAD = 64,
};

struct line {
    uint8_t dirty, held, guessed; /* a bit for each level; `guessed` is held by speculation */
    bool is_written;
    uint16_t stale; /* a bit for each word that was stored past a cache that holds it */
};

/* A walk over one level by set and way. */
struct walk {
    uint32_t sets, ways, left;
    uint8_t *done; /* the upkeep of each set and way so far */
};

static struct line *lines;
static uint32_t *settled_at;
static struct walk walks[MAX_LEVELS];
static struct range sweep; /* the lines that were last read, if in a row */
static uint32_t drained_at, last_cached_store, last_clean, last_walk[MAX_LEVELS];
static uint32_t last_output; /* the address of the last cached store to the Image */
static uint8_t levels_in_use;
static bool holds_noise;

static uint32_t line_count(void)
{
    return range_size(boot.memory) / boot.core->line_size;
}

static uint32_t address_of(const struct line *line)
{
    return boot.memory.start + (uint32_t)(line - lines) * boot.core->line_size;
}

static struct line *line_at(uint32_t addr)
{
    uint32_t offset = addr - boot.memory.start;

    return offset < range_size(boot.memory) ? &lines[offset / boot.core->line_size] : NULL;
}

static uint32_t *settled(uint32_t addr)
{
    return &settled_at[(addr - boot.memory.start) / 4];
}

void cache_start(bool is_on)
{
    lines = calloc(line_count(), sizeof *lines);
    settled_at = calloc(range_size(boot.memory) / 4, sizeof *settled_at);
    levels_in_use = (uint8_t)((1U << boot.core->levels) - 1);
    holds_noise = !is_on;
    for (uint32_t i = 0; is_on && i < line_count(); i++)
        lines[i].dirty = lines[i].held = levels_in_use;
}

static void keep(struct line *line, enum upkeep upkeep, unsigned levels)
{
    if (upkeep & CLEAN && line->dirty & levels) {
        uint32_t *words = settled(address_of(line));

        /* What leaves one level lands in the next. */
        line->dirty = (uint8_t)((line->dirty | (levels << 1 & levels_in_use)) & ~levels);
        for (uint32_t i = 0; !line->dirty && i < boot.core->line_size / 4; i++)
            words[i] = words[i] == UINT32_MAX ? now : words[i];
    }
    if (upkeep & INVALIDATE && (line->held | line->guessed) & levels) {
        if (line->dirty & levels)
            breach("clean", "the dirty line at %08x is invalidated", address_of(line));
        line->held &= (uint8_t)~levels;
        line->guessed &= (uint8_t)~levels;
        if (!line->held && !line->guessed)
            line->stale = 0;
    }
}

static void keep_levels(enum upkeep upkeep, unsigned levels)
{
    for (uint32_t i = 0; i < line_count(); i++)
        keep(&lines[i], upkeep, levels);
    if (upkeep & CLEAN)
        last_clean = now;
    if (upkeep & INVALIDATE && levels & 1)
        holds_noise = false;
}

void cache_keep_line(uint32_t addr, enum upkeep upkeep)
{
    if (line_at(addr))
        keep(line_at(addr), upkeep, EVERY_LEVEL);
    last_clean = now;
}

void cache_keep_all(enum upkeep upkeep)
{
    keep_levels(upkeep, EVERY_LEVEL);
}

static void restart(struct walk *walk)
{
    if (walk->left != walk->sets * walk->ways)
        memset(walk->done, 0, walk->left = walk->sets * walk->ways);
}

void cache_learn_geometry(unsigned level, uint32_t ccsidr)
{
    struct walk *walk = &walks[level % MAX_LEVELS];

    if (walk->done)
        return;
    walk->sets = field(ccsidr, 27, 13) + 1;
    walk->ways = field(ccsidr, 12, 3) + 1;
    walk->done = malloc((size_t)walk->sets * walk->ways);
    restart(walk);
}

/* A line may be in any way, so a walk counts only once it is complete. */
void cache_keep_set_and_way(uint32_t operand, enum upkeep upkeep)
{
    unsigned level = field(operand, 3, 1);
    struct walk *walk = &walks[level % MAX_LEVELS];
    unsigned way_shift = walk->ways > 1 ? (unsigned)__builtin_clz(walk->ways - 1) : 32;
    uint32_t way = (uint32_t)((uint64_t)operand >> way_shift);
    uint32_t set = field(operand, way_shift - 1, 0) / boot.core->line_size;

    if (level >= boot.core->levels || set >= walk->sets || way >= walk->ways) {
        breach("cp15", "no set and way %08x", operand);
        return;
    }
    if (last_cached_store > drained_at || (level > 0 && last_walk[level - 1] > drained_at))
        breach("barrier", "no DSB before the walk over level %u by set and way", level + 1);
    last_walk[level] = now;
    walk->left -= !walk->done[set * walk->ways + way];
    walk->done[set * walk->ways + way] = true;
    if (!walk->left) {
        keep_levels(upkeep, 1U << level);
        restart(walk);
    }
}

/* On cores that replace lines in turn, reading enough in a row pushes every older line out. */
static void extend_sweep(uint32_t line_addr)
{
    if (line_addr + boot.core->line_size == sweep.end)
        return;
    if (line_addr != sweep.end)
        sweep.start = line_addr;
    sweep.end = line_addr + boot.core->line_size;
    if (range_size(sweep) == boot.core->sweep_size)
        keep_levels(CLEAN, EVERY_LEVEL);
}

/* A decoder's wide loads reach past what it has written, and it makes no use of those bytes. */
static bool is_just_past_output(uint32_t addr)
{
    return addr - last_output < WIDEST_LOAD;
}

static void access_word(uint32_t addr, bool is_store, enum policy policy)
{
    struct line *line = line_at(addr);
    uint16_t word = (uint16_t)(1U << addr % boot.core->line_size / 4);

    if (!line)
        return;
    if (policy != UNCACHED) {
        if (!is_store && line->stale & word && !is_just_past_output(addr))
            breach("invalidate", "%08x is read from a line that is older than RAM", addr);
        line->held = levels_in_use;
    }
    if (!is_store)
        return;
    line->is_written = true;
    *settled(addr) = policy == WRITE_BACK ? UINT32_MAX : now;
    if (policy == WRITE_BACK)
        line->dirty = levels_in_use;
    if (policy != UNCACHED)
        line->stale &= (uint16_t)~word;
    else if (line->held || line->guessed)
        line->stale |= word;
}

void cache_access(uint32_t addr, uint32_t size, bool is_store, enum policy policy)
{
    for (uint32_t word = addr / 4; word <= (addr + size - 1) / 4; word++)
        access_word(word * 4, is_store, policy);
    if (policy == UNCACHED)
        return;
    if (!is_store) {
        extend_sweep(addr & -boot.core->line_size);
        return;
    }
    last_cached_store = now;
    if (addr - boot.image.start < range_size(boot.image))
        last_output = addr & -4U;
    sweep = (struct range){0, 0};
    for (unsigned level = 0; level < MAX_LEVELS; level++)
        restart(&walks[level]);
}

void cache_drain(void)
{
    drained_at = now;
}

uint32_t cache_drained_at(void)
{
    return drained_at;
}

uint32_t cache_settled_at(uint32_t addr)
{
    return line_at(addr) ? *settled(addr) : 0;
}

void cache_turn_on(bool is_outer_cacheable)
{
    if (holds_noise)
        breach("invalidate", "the D-cache goes on with what it held after reset");
    /* What the loader wrote can only be cleaned by set and way; what the stub writes cannot. */
    if (boot.core->version >= 7 && is_outer_cacheable)
        levels_in_use |= SYSTEM_LEVEL;
}

void cache_turn_off(void)
{
    for (const struct line *line = lines; line < lines + line_count(); line++) {
        if (line->dirty) {
            breach("clean", "the D-cache goes off with a dirty line at %08x", address_of(line));
            break;
        }
    }
    if (last_clean > drained_at || last_cached_store > drained_at)
        breach("barrier", "the D-cache goes off before its writes have drained");
}

void cache_speculate(struct range range)
{
    for (uint32_t addr = range.start; addr != range.end; addr += boot.core->line_size) {
        if (line_at(addr))
            line_at(addr)->guessed = levels_in_use;
    }
}

void cache_check_handover(void)
{
    for (const struct line *line = lines; line < lines + line_count(); line++) {
        uint32_t addr = address_of(line);

        if (line->held && line->is_written)
            breach("invalidate", "the written line at %08x is still in the cache", addr);
        if (line->held && boot.image.start - addr <= FIRST_TABLES_SIZE)
            breach("invalidate", "the cache holds %08x, where the kernel builds its tables", addr);
    }
}
