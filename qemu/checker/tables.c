#include "qemu/checker/tables.h"

#include <stddef.h>

#include "qemu/plugins/guest.h"

enum { SECTIONS = 4096, PAGES = 256, TABLE_ALIGNMENT = 16 << 10, COARSE_TABLE_SIZE = 4 * PAGES };
enum { FAULT = 0, COARSE_TABLE = 1, SECTION = 2, SMALL_PAGE = 2 };
enum { CLIENT = 1, FULL_ACCESS = 3 };
/* Values of a cache policy's two bits, when TEX is 1xx. */
enum { NOT_CACHED = 0, ALLOCATES_ON_WRITE = 1, WRITES_THROUGH = 2 };

/* What sections and pages have in common. */
struct entry {
    uint32_t descriptor, addr, size;
    uint32_t tex, cb, access;
    bool is_executable, is_shared;
};

static uint32_t sections[SECTIONS];
static struct ranges tables;
static bool uses_outer_cache;

static struct entry section_entry(uint32_t word)
{
    bool is_v6 = boot.core->version >= 6;

    return (struct entry){.descriptor = word,
                          .addr = word & -(uint32_t)SECTION_BYTES,
                          .size = SECTION_BYTES,
                          .tex = field(word, 14, 12),
                          .cb = field(word, 3, 2),
                          .access = field(word, 11, 10) | field(word, 15, 15) << 2,
                          .is_executable = !is_v6 || !bit(word, 4),
                          .is_shared = bit(word, 16)};
}

static struct entry page_entry(uint32_t word)
{
    bool is_v6 = boot.core->version >= 6;

    return (struct entry){.descriptor = word,
                          .addr = word & -(uint32_t)PAGE_BYTES,
                          .size = PAGE_BYTES,
                          .tex = is_v6 ? field(word, 8, 6) : 0,
                          .cb = field(word, 3, 2),
                          .access = field(word, 5, 4) | (is_v6 && bit(word, 9) ? 4 : 0),
                          .is_executable = !is_v6 || !bit(word, 0),
                          .is_shared = is_v6 && bit(word, 10)};
}

static bool is_normal(const struct entry *entry)
{
    return entry->tex >= 4 || entry->tex == 1 || entry->cb >= 2;
}

static enum policy inner_policy(const struct entry *entry)
{
    if (!is_normal(entry) || entry->cb == NOT_CACHED)
        return UNCACHED;
    return entry->cb == WRITES_THROUGH ? WRITE_THROUGH : WRITE_BACK;
}

static uint32_t outer_bits(const struct entry *entry)
{
    if (entry->tex >= 4)
        return entry->tex & 3;
    if (entry->tex == 1 && entry->cb == 3)
        return ALLOCATES_ON_WRITE;
    return is_normal(entry) ? entry->cb : NOT_CACHED;
}

/* What is wrong with the entry on this core, or NULL. */
static const char *flaw_of(const struct entry *entry)
{
    enum core_kind kind = boot.core->kind;

    if (entry->access != FULL_ACCESS)
        return "does not give plain full access";
    if (entry->is_shared)
        return "is shareable, which needs coherency to be on";
    if (kind & (TI925 | DA830) && inner_policy(entry) == WRITE_BACK)
        return "is write-back, which is faulty on this core";
    if (kind == CORTEX_A8 && outer_bits(entry) == ALLOCATES_ON_WRITE)
        return "allocates in level 2 on a write (erratum 460075)";
    if (kind & (CORTEX_A9 | ARM1136 | ARM1176) && outer_bits(entry) != NOT_CACHED)
        return "is cacheable in an outer cache, which CP15 cannot clean";
    if (kind == CORTEX_A15 && inner_policy(entry) != UNCACHED && outer_bits(entry) == NOT_CACHED)
        return "is outer uncached, which on ARMv8 means wholly uncached";
    return NULL;
}

static void audit_entry(uint32_t addr, struct entry entry)
{
    uses_outer_cache |= outer_bits(&entry) != NOT_CACHED;
    if (flaw_of(&entry))
        breach("descriptor", "%08x for %08x %s", entry.descriptor, addr, flaw_of(&entry));
    if ((is_normal(&entry) || (entry.is_executable && boot.core->version >= 6)) &&
        !(ranges_hold(&boot.ram, entry.addr, entry.size) &&
          ranges_touch(&boot.used, entry.addr, entry.size)))
        breach("mapping", "%08x is cacheable or executable, but is not RAM in use", entry.addr);
}

/* The core walks the table in RAM, past the cache. */
static uint32_t table_word(uint32_t addr)
{
    if (!cache_settled_at(addr))
        breach("descriptor", "the entry at %08x was never written", addr);
    else if (cache_settled_at(addr) > cache_drained_at())
        breach("barrier", "the MMU goes on before the entry at %08x has reached RAM", addr);
    return guest_word(addr);
}

static void add_table(uint32_t addr, uint32_t size)
{
    if (tables.count < MAX_RANGES)
        tables.ranges[tables.count++] = (struct range){addr, addr + size};
}

static void audit_pages(uint32_t addr, uint32_t table)
{
    add_table(table, COARSE_TABLE_SIZE);
    for (uint32_t i = 0; i < PAGES; i++, addr += PAGE_BYTES) {
        uint32_t word = table_word(table + 4 * i);
        bool is_small = boot.core->version >= 6 ? word & SMALL_PAGE : (word & 3) == SMALL_PAGE;

        if (is_small)
            audit_entry(addr, page_entry(word));
        else if ((word & 3) != FAULT)
            breach("descriptor", "%08x for %08x is no small page", word, addr);
    }
}

/* Bit 4 is XN only in the sections of ARMv6 and later. */
static bool has_right_fixed_bits(uint32_t word)
{
    bool is_section = (word & 3) == SECTION;

    if (bit(word, 9) || (word & 3) == 3)
        return false;
    if (boot.core->version >= 6)
        return !(is_section ? field(word, 19, 17) : field(word, 4, 2));
    return bit(word, 4) == (boot.core->kind != XSCALE) &&
           !(is_section ? field(word, 19, 12) : field(word, 3, 2));
}

void tables_load(uint32_t ttbr0, uint32_t dacr)
{
    if (ttbr0 % TABLE_ALIGNMENT)
        breach("descriptor", "TTBR0 %08x is unaligned, or asks for cached walks", ttbr0);
    tables.count = 0;
    add_table(ttbr0, sizeof sections);
    for (uint32_t i = 0; i < SECTIONS; i++) {
        uint32_t word = sections[i] = table_word(ttbr0 + 4 * i), addr = i * SECTION_BYTES;

        if ((word & 3) == FAULT)
            continue;
        if (!has_right_fixed_bits(word))
            breach("descriptor", "%08x for %08x has the wrong fixed bits", word, addr);
        if ((dacr >> 2 * field(word, 8, 5) & 3) != CLIENT)
            breach("descriptor", "the domain of %08x is no client, so XN is ignored", addr);
        if ((word & 3) == COARSE_TABLE)
            audit_pages(addr, word & -(uint32_t)COARSE_TABLE_SIZE);
        else if (section_entry(word).addr != addr)
            breach("mapping", "%08x is not mapped to itself", addr);
        else
            audit_entry(addr, section_entry(word));
    }
}

struct mapping tables_translate(uint32_t addr)
{
    uint32_t word = sections[addr / SECTION_BYTES];
    struct entry entry = section_entry(word);

    if ((word & 3) == COARSE_TABLE)
        entry = page_entry(guest_word((word & -(uint32_t)COARSE_TABLE_SIZE) +
                                      4 * (addr % SECTION_BYTES / PAGE_BYTES)));
    return (struct mapping){entry.addr + (addr & (entry.size - 1)), is_normal(&entry),
                            inner_policy(&entry)};
}

bool tables_hold(uint32_t addr)
{
    return ranges_touch(&tables, addr, 1);
}

bool tables_use_outer_cache(void)
{
    return uses_outer_cache;
}

void tables_speculate(void)
{
    for (uint32_t i = 0; i < SECTIONS; i++) {
        struct entry entry = section_entry(sections[i]);

        if ((sections[i] & 3) == SECTION && inner_policy(&entry) != UNCACHED)
            cache_speculate((struct range){entry.addr, entry.addr + entry.size});
    }
}
