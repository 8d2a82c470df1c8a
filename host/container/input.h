/* Any file that holds a kernel, taken apart. Every command starts here. */
#ifndef HOST_CONTAINER_INPUT_H
#define HOST_CONTAINER_INPUT_H

#include "host/container/elf.h"
#include "host/container/uimage.h"
#include "host/container/zimage.h"
#include "host/util/file.h"
#include "lib/image/format.h"

enum { MAX_CONTAINER_DEPTH = 8 };

/* What to make of bytes that are in no container and do not look like a whole Linux Image. */
enum strictness { REFUSE_UNKNOWN, TAKE_AS_IMAGE };

struct layer {
    const char *kind;
    unsigned depth; /* how many containers are around it */
    size_t offset;  /* in the file, or in what the nearest stream or ELF file around it gives */
    size_t size;
};

struct input {
    const char *name; /* for messages */
    struct kernel kernel;
    struct span dtbs;           /* appended, not yet checked: see input_check_dtbs */
    struct span fit_dtb;        /* the one that a FIT image gives with the kernel */
    struct optional machine_id; /* from a flash-kernel prefix */
    struct optional run_addr;   /* where a uImage or FIT image has a bare Image run */
    struct payload payload;     /* the innermost stream, if any */

    /* The containers. Each is all zeros if the input has none. */
    struct zimage zimage;
    const struct piggy_header *own; /* the same zImage if it is ours, with its sums checked */
    struct uimage uimage;
    struct elf_file elf;

    struct bytes layers;   /* of struct layer, outermost first */
    struct bytes warnings; /* lines of text: what a repack cannot carry over, or has to doubt */
    bool has_checksum;     /* one that covers the kernel has been checked */
    bool has_unchecked_signature;

    struct file file;
    struct bytes buffers; /* of pointers to free */
};

/* These fill a zeroed `input`, which needs input_free either way. A failure names the file. */
bool input_load(struct input *input, const char *path, enum strictness strictness);
bool input_parse(struct input *input, struct span content, enum strictness strictness);
void input_free(struct input *input);

/* Apart from loading, so that a kernel can be saved from a file whose trees are damaged. */
bool input_check_dtbs(const struct input *input);

static inline size_t input_layer_count(const struct input *input)
{
    return input->layers.size / sizeof(struct layer);
}

static inline const struct layer *input_layer(const struct input *input, size_t index)
{
    return (const struct layer *)input->layers.data + index;
}

#endif
