/* What may come before a kernel: flash-kernel's machine id, or a header that we do not know. */
#include "host/container/container.h"
#include "host/container/foreign.h"
#include "host/container/uimage.h"
#include "host/kernel/image.h"
#include "host/util/failure.h"

#define MOV_R1_HIGH_BYTE 0xe3a01c00
#define ORR_R1_LOW_BYTE 0xe3811000

enum { MACHINE_ID_PREFIX_SIZE = 8, MAX_VENDOR_HEADER_SIZE = 1 << 20 };

/* Some checks read much of the file; a header full of magic numbers must not repeat them often. */
enum { MAX_COSTLY_CHECKS = 8 };

static bool open_after_prefix(struct place place, struct layer *prefix)
{
    place.found->run_addr.value += (uint32_t)prefix->data.size;
    return container_open(place_inside(place, prefix, span_from(place.data, prefix->data.size)));
}

/* The number that flash-kernel's two instructions at the start of `data` put in r1. */
static struct optional machine_id_of(struct span data)
{
    uint32_t high = span_le32(data, 0) ^ MOV_R1_HIGH_BYTE;
    uint32_t low = span_le32(data, 4) ^ ORR_R1_LOW_BYTE;

    return (struct optional){(high | low) <= UINT8_MAX, high << 8 | low};
}

static bool has_machine_id(struct span data)
{
    return machine_id_of(data).known;
}

static bool has_zimage_after_machine_id(struct span data)
{
    return zimage_is_sure(span_from(data, MACHINE_ID_PREFIX_SIZE));
}

static bool open_machine_id(struct place place)
{
    place.found->machine_id = machine_id_of(place.data);
    return open_after_prefix(
        place, place_add_layer(place, "machine id", &machine_id_container, MACHINE_ID_PREFIX_SIZE));
}

/* The new stub sets the machine id itself. */
const struct container machine_id_container = {
    .recognise = has_machine_id,
    .confirm = has_zimage_after_machine_id,
    .open = open_machine_id,
    .rebuild = container_rebuild_inside,
};

/* The offset of the first thing in `data` that surely holds a kernel, or 0 if there is none. */
static size_t vendor_header_size(struct span data)
{
    unsigned costly_checks = 0;

    for (size_t size = 1; size < data.size && size <= MAX_VENDOR_HEADER_SIZE; size++) {
        struct span rest = span_from(data, size);
        const struct container *container = container_recognise(rest);

        if (container->confirm &&
            (!container->is_costly_to_confirm || ++costly_checks <= MAX_COSTLY_CHECKS) &&
            container->confirm(rest))
            return size;
    }
    return 0;
}

static bool open_unknown(struct place place)
{
    if (foreign_refusal(place.data))
        return failure("%s", foreign_refusal(place.data));
    if (uimage_lacks_only_magic(place.data))
        return failure("the uImage is damaged: wrong magic number");

    bool is_image = place.is_kernel || place.strictness == TAKE_AS_IMAGE;
    size_t header_size = vendor_header_size(place.data);

    /* To take all before its stream for a vendor's header would hide the damage. */
    if (!is_image && zimage_has_nops(place.data) &&
        (!header_size || stream_recognise(span_from(place.data, header_size))))
        return failure("the zImage is damaged or cut short: it lacks the magic number");
    if (header_size) {
        struct layer *header =
            place_add_layer(place, "vendor header", &unknown_container, header_size);

        /* It may hold the kernel's size or sum, which we could not renew. */
        header->loss = LOSS_VENDOR_HEADER;
        header->is_unchecked = true;
        return open_after_prefix(place, header);
    }
    if (is_image)
        return container_take_image(place);
    return image_check_supported(place.data) &&
           failure("not a kernel that piggy knows; to pack it as a bare Image, give --text-offset "
                   "and --bss-size");
}

const struct container unknown_container = {
    .open = open_unknown,
    .rebuild = container_rebuild_inside,
};
