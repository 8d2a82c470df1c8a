#include "host/cli/plan_map.h"

#include <stdio.h>
#include <string.h>

enum { MOMENT_COUNT = 3, CELL_WIDTH = 23, MAX_NAMES = 8 };

struct item {
    const char *name;
    struct range range;
    unsigned moments;
};

/* What lies at one address at one moment. */
struct cell {
    size_t count;
    const struct item *items[MAX_NAMES];
    bool is_ram;
};

struct drawing {
    const struct item *items, *end;
    const struct range_set *ram;
    int column_count;
};

struct size_text size_text(struct range range)
{
    struct size_text size;
    uint32_t bytes = range_size(range);
    bool is_large = bytes >= 1 << 20;

    if (bytes < 1 << 10)
        snprintf(size.text, sizeof size.text, "%u B", bytes);
    else
        snprintf(size.text, sizeof size.text, "%.1f %s", bytes / (is_large ? 0x1p20 : 0x1p10),
                 is_large ? "MiB" : "KiB");
    return size;
}

void map_add(struct map *map, const char *name, struct range range, unsigned moments)
{
    if (!range_is_empty(range))
        bytes_append(&map->items, &(struct item){name, range, moments}, sizeof(struct item));
}

void map_free(struct map *map)
{
    bytes_free(&map->items);
}

static struct cell cell_at(const struct drawing *drawing, int column, uint32_t addr)
{
    struct cell cell = {.is_ram = !drawing->ram || range_set_find(drawing->ram, addr).end};

    for (const struct item *item = drawing->items; item < drawing->end; item++) {
        if (item->moments >> column & 1 && item->range.start <= addr && addr < item->range.end &&
            cell.count < MAX_NAMES)
            cell.items[cell.count++] = item;
    }
    return cell;
}

static bool changes_at(const struct drawing *drawing, int column, uint32_t addr)
{
    struct cell before = cell_at(drawing, column, addr - 1), after = cell_at(drawing, column, addr);

    return memcmp(before.items, after.items, sizeof before.items) != 0 ||
           (!after.count && before.is_ram != after.is_ram);
}

static void consider_edges(struct range range, int64_t after, int64_t *nearest)
{
    int64_t edge = range.start > after ? range.start : range.end;

    if (edge > after && edge < *nearest)
        *nearest = edge;
}

/* The next address at which anything starts or ends, or INT64_MAX. */
static int64_t next_edge(const struct drawing *drawing, int64_t after)
{
    int64_t nearest = INT64_MAX;

    for (const struct item *item = drawing->items; item < drawing->end; item++) {
        if (item->moments & ((1U << drawing->column_count) - 1))
            consider_edges(item->range, after, &nearest);
    }
    for (uint32_t i = 0; drawing->ram && i < drawing->ram->count; i++)
        consider_edges(drawing->ram->ranges[i], after, &nearest);
    return nearest;
}

static void print_edge(const struct drawing *drawing, uint32_t addr, bool is_outermost)
{
    bool has_line_at_left = false;

    printf("%08x ", addr);
    for (int column = 0; column < drawing->column_count; column++) {
        bool has_line = is_outermost || changes_at(drawing, column, addr);

        putchar(has_line || has_line_at_left ? '+' : '|');
        for (int i = 0; i < CELL_WIDTH; i++)
            putchar(has_line ? '-' : ' ');
        has_line_at_left = has_line;
    }
    puts(has_line_at_left ? "+" : "|");
}

/* Each item has its size where it starts, and its name in every row. */
static void print_line_of_cell(const struct cell *cell, size_t line, uint32_t addr)
{
    const struct item *item = line < cell->count ? cell->items[line] : NULL;
    const char *name = item ? item->name : line == 0 && !cell->is_ram ? "(not RAM)" : "";

    printf("| %s%*s ", name, CELL_WIDTH - 2 - (int)strlen(name),
           item && item->range.start == addr ? size_text(item->range).text : "");
}

static void print_row(const struct drawing *drawing, uint32_t addr)
{
    for (size_t line = 0, line_count = 1; line < line_count; line++) {
        printf("%9s", "");
        for (int column = 0; column < drawing->column_count; column++) {
            struct cell cell = cell_at(drawing, column, addr);

            print_line_of_cell(&cell, line, addr);
            line_count = cell.count > line_count ? cell.count : line_count;
        }
        puts("|");
    }
}

void map_print(const struct map *map, const struct range_set *ram, bool is_planned)
{
    static const char *const titles[MOMENT_COUNT] = {"Before", "While decoding", "After"};
    const struct item *items = (const struct item *)map->items.data;
    const struct drawing drawing = {items, items + map->items.size / sizeof *items, ram,
                                    is_planned ? MOMENT_COUNT : 1};
    int64_t first = next_edge(&drawing, -1);

    printf("%11s", "");
    for (int column = 0; column < drawing.column_count - 1; column++)
        printf("%-*s", CELL_WIDTH + 1, titles[column]);
    puts(titles[drawing.column_count - 1]);
    for (int64_t edge = first, next; edge != INT64_MAX; edge = next) {
        next = next_edge(&drawing, edge);
        print_edge(&drawing, (uint32_t)edge, edge == first || next == INT64_MAX);
        if (next != INT64_MAX)
            print_row(&drawing, (uint32_t)edge);
    }
}
