/* What the bytes of a bare Linux Image tell about it. */
#ifndef HOST_KERNEL_IMAGE_H
#define HOST_KERNEL_IMAGE_H

#include "host/kernel/kernel.h"

/* Whether `data` starts with Linux's entry code. */
bool image_recognise(struct span data);

/* Whether an Image starts exactly here, whatever a vendor put before its entry code. Costly. */
bool image_starts_here(struct span data);

/* Completes and cross-checks what the containers have told of `kernel->image`. */
void image_learn(struct kernel *kernel);

/* Whether the entry code refers to code past the end of `image`. */
bool image_ends_early(struct span image);

/* Whether it is plainly built to execute in place. */
bool image_is_xip(struct span image);

/* Refuses bytes that hold a Cortex-M kernel somewhere. */
bool image_check_supported(struct span data);

/* The "Linux version" line without its newline, or an empty span. */
struct span image_version(struct span image);

#endif
