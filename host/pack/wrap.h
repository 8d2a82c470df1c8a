/* The container around pack's zImage: the one that --format names, or else the input's. */
#ifndef HOST_PACK_WRAP_H
#define HOST_PACK_WRAP_H

#include "host/cli/arguments.h"
#include "host/container/input.h"

/* FORMAT_STREAM is no zImage at all, only the compressed Image. */
enum format { FORMAT_ZIMAGE, FORMAT_UIMAGE, FORMAT_ELF, FORMAT_STREAM };

struct wrapping {
    enum format format;
    struct uimage uimage; /* all but its kernel; an ELF file has only `load` */
};

bool wrapping_is_bare_stream(const struct arguments *arguments);

/* Adds to input->warnings. */
bool wrapping_choose(struct wrapping *wrapping, const struct arguments *arguments,
                     struct input *input);

/* Replaces `*file`, which was assembled from `stub`, by its container. */
void wrapping_apply(const struct wrapping *wrapping, struct span stub, struct bytes *file);

#endif
