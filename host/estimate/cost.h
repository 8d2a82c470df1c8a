/* What a kernel file costs a board: flash, RAM, and the time until the kernel starts. */
#ifndef HOST_ESTIMATE_COST_H
#define HOST_ESTIMATE_COST_H

#include "host/container/input.h"
#include "host/estimate/cycles.h"

/* All zeros if the user has described none. */
struct board {
    const char *core;
    uint32_t megahertz;
    uint32_t read_speed; /* in bytes a second */
};

struct cost {
    size_t file_size, stream_size;
    struct optional ram_size;
    bool has_cycles; /* not without a board, nor for a decoder that has no model */
    double cycles;
};

/*
 * `survey` is of the input's Image. `codec` is the name, with any option, of what packed a piggy
 * image; the image does not record options.
 */
struct cost cost_of_input(const struct input *input, const char *codec, const struct survey *survey,
                          const struct board *board);

/* A size that no stream of a kernel is expected to beat, from survey_yardstick of its Image. */
size_t cost_least_stream(const char *codec, const struct survey *survey, size_t yardstick);

/* The least cost of a file with a stream of this size, and so many other bytes. */
struct cost cost_at_best(const char *codec, const struct survey *survey, size_t stream_size,
                         size_t other_size, const struct board *board);

/* In milliseconds. */
double cost_read_time(const struct cost *cost, const struct board *board);
double cost_decode_time(const struct cost *cost, const struct board *board);
double cost_time(const struct cost *cost, const struct board *board);

#endif
