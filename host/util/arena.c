#include "host/util/arena.h"

#include <stdlib.h>

static void *keep(struct arena *arena, void *memory)
{
    bytes_append(&arena->pointers, &memory, sizeof memory);
    return memory;
}

void *arena_new(struct arena *arena, size_t size)
{
    return keep(arena, allocate(1, size));
}

struct span arena_keep(struct arena *arena, struct bytes bytes)
{
    return (struct span){keep(arena, bytes.data), bytes.size};
}

void arena_free(struct arena *arena)
{
    for (size_t i = 0; i < arena->pointers.size / sizeof(void *); i++)
        free(((void **)arena->pointers.data)[i]);
    bytes_free(&arena->pointers);
}
