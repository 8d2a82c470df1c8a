/* Memory that is freed all at once. All zeros is an empty arena. */
#ifndef HOST_UTIL_ARENA_H
#define HOST_UTIL_ARENA_H

#include "host/util/bytes.h"

struct arena {
    struct bytes pointers;
};

/* Zeroed memory. */
void *arena_new(struct arena *arena, size_t size);

/* Takes over `bytes`, which must not grow any more. */
struct span arena_keep(struct arena *arena, struct bytes bytes);
void arena_free(struct arena *arena);

#endif
