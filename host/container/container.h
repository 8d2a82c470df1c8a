/* What each kind of container can do, and the steps that they share. */
#ifndef HOST_CONTAINER_CONTAINER_H
#define HOST_CONTAINER_CONTAINER_H

#include "host/container/layer.h"
#include "host/util/arena.h"

/* What to make of bytes that are in no container and do not look like a whole Linux Image. */
enum strictness { REFUSE_UNKNOWN, TAKE_AS_IMAGE };

/* Bytes to open, and where to record what they hold. */
struct place {
    struct span data;
    size_t offset;  /* as in struct layer */
    unsigned depth; /* likewise */
    struct layer *outer;
    struct found_kernel *found;
    bool is_kernel; /* says a header, so bytes that we do not know are an Image */
    enum strictness strictness;
    uint64_t *decoding_budget; /* bytes; once it is spent, no further stream is opened */
    struct arena *arena;
    struct warnings *warnings;
};

/* What options change in a uImage's header. */
struct uimage_request {
    struct optional load, entry;
    const char *name; /* or NULL */
};

struct rebuilding {
    /* Appends what takes the place of a kernel, with its wrapper and its appended trees. */
    bool (*replace)(const struct rebuilding *rebuilding, const struct found_kernel *found,
                    struct bytes *out);
    const void *context; /* for `replace` */
    const struct uimage_request *uimage;
    struct warnings *warnings;
};

struct container {
    /* By the first bytes alone. */
    bool (*recognise)(struct span data);
    /* Whether what was recognised in the midst of a file is surely a kernel's. May be NULL. */
    bool (*confirm)(struct span data);
    bool is_costly_to_confirm;
    bool is_kept; /* around the new zImage, by `rebuild` */
    /* Adds its layer, opens what it holds, and accounts for the bytes that follow it. */
    bool (*open)(struct place place);
    /* Appends the container as it is with each kernel replaced. */
    bool (*rebuild)(const struct layer *layer, const struct rebuilding *rebuilding,
                    struct bytes *out);
};

extern const struct container elf_container, uimage_container, fit_container, android_container,
    mediatek_container, raspberry_container, machine_id_container, zimage_container,
    image_container, stream_container, unknown_container;

/* The container that starts `data`, or unknown_container. */
const struct container *container_recognise(struct span data);
bool container_open(struct place place);

/* Opens what a header calls its kernel. */
bool container_open_kernel(struct place place, bool is_compressed);

/* The `rebuild` of a container that the new zImage makes needless: only what it holds is left. */
bool container_rebuild_inside(const struct layer *layer, const struct rebuilding *rebuilding,
                              struct bytes *out);

/* Whether a loader that enters a kernel this far past its start would start a zImage. */
bool container_enters_zimage(uint32_t entry_offset);

/* In bare_image.c. Takes all of the place as the Image. */
bool container_take_image(struct place place);

struct place place_of(struct place place, struct span part);
struct place place_after(struct place place, size_t size);

/* Places inside a layer: a part of its bytes, or what it decodes to. */
struct place place_inside(struct place place, struct layer *layer, struct span part);
struct place place_decoded(struct place place, struct layer *layer, struct span content);

/* The same place, copied if need be. */
struct place place_word_aligned(struct place place);

/* Records that the first `size` bytes are a layer. `container` is NULL if they hold no kernel. */
struct layer *place_add_layer(struct place place, const char *kind,
                              const struct container *container, size_t size);

/* Records the stream that starts the place as the kernel's innermost. */
struct layer *place_add_stream(struct place place, struct payload payload);

/* Takes the device trees that start the place, unless an inner container had some; gives the rest.
 */
struct place place_take_dtbs(struct place place);

/* Records a signature, which covers the kernel and so cannot outlive it. */
struct layer *place_add_signature(struct place place, size_t size);

/* Accounts for bytes that belong to nothing that we know: padding, or other data. */
void place_skip(struct place rest);

#endif
