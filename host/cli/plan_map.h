/* Draws memory at several moments, side by side. */
#ifndef HOST_CLI_PLAN_MAP_H
#define HOST_CLI_PLAN_MAP_H

#include "host/util/bytes.h"
#include "lib/plan/range.h"

enum moment { AT_ENTRY = 1 << 0, WHILE_DECODING = 1 << 1, AT_HANDOVER = 1 << 2, ALWAYS = 7 };

/* All zeros is an empty map. */
struct map {
    struct bytes items;
};

/* `moments` is a set of enum moment. An empty range is left out. */
void map_add(struct map *map, const char *name, struct range range, unsigned moments);

/* Only AT_ENTRY unless `is_planned`. What is outside `ram` is marked so, unless that is NULL. */
void map_print(const struct map *map, const struct range_set *ram, bool is_planned);
void map_free(struct map *map);

/* Such as "512 B" or "7.4 MiB". */
struct size_text {
    char text[16];
};
struct size_text size_text(struct range range);

#endif
