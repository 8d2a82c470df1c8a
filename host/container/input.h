/* Any file that holds a kernel, taken apart. Every command starts here. */
#ifndef HOST_CONTAINER_INPUT_H
#define HOST_CONTAINER_INPUT_H

#include "host/container/container.h"
#include "host/util/file.h"

struct input {
    const char *name; /* for messages */
    struct file file;
    struct layer whole; /* stands for the file; the layers are inside it */
    struct found_kernel found;
    struct arena arena; /* owns the layers, and all that was decoded */
};

/* These fill a zeroed `input`, which needs input_free either way. A failure names the file. */
bool input_load(struct input *input, const char *path, enum strictness strictness,
                struct warnings *warnings);
bool input_parse(struct input *input, struct span content, enum strictness strictness,
                 struct warnings *warnings);
void input_free(struct input *input);

/* Apart from loading, so that a kernel can be saved from a file whose trees are damaged. */
bool input_check_dtbs(const struct found_kernel *found);

#endif
