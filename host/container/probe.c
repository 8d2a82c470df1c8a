#include "host/container/probe.h"

#include "host/container/dtb.h"
#include "host/container/elf.h"
#include "host/container/fit.h"
#include "host/container/uimage.h"
#include "host/container/zimage.h"
#include "host/kernel/image.h"

#define MOV_R1_HIGH_BYTE 0xe3a01c00
#define ORR_R1_LOW_BYTE 0xe3811000

/* Some checks read much of the file; a header full of magic numbers must not repeat them often. */
enum { MAX_COSTLY_CHECKS = 8 };

struct optional probe_machine_id(struct span data)
{
    uint32_t high = span_le32(data, 0) ^ MOV_R1_HIGH_BYTE;
    uint32_t low = span_le32(data, 4) ^ ORR_R1_LOW_BYTE;

    return (struct optional){(high | low) <= UINT8_MAX, high << 8 | low};
}

enum container probe_container(struct span data)
{
    if (elf_recognise(data))
        return CONTAINER_ELF;
    if (uimage_recognise(data))
        return CONTAINER_UIMAGE;
    if (dtb_recognise(data))
        return CONTAINER_TREE;
    if (probe_machine_id(data).known)
        return CONTAINER_MACHINE_ID;
    if (zimage_recognise(data))
        return CONTAINER_ZIMAGE;
    if (image_recognise(data))
        return CONTAINER_IMAGE;
    return stream_recognise(data) ? CONTAINER_STREAM : CONTAINER_UNKNOWN;
}

/* A loader's code, before the kernel in a flash dump, has the magic but not the no-ops. */
static bool is_surely_zimage(struct span data)
{
    return zimage_recognise(data) && zimage_has_nops(data);
}

static bool is_whole_image(struct span data)
{
    struct image_facts facts;

    return image_recover(data, &facts) && facts.size <= data.size;
}

static bool stream_holds_kernel(struct span data)
{
    struct bytes content = {0};
    bool holds = stream_decode(stream_recognise(data), &data, 0, &content) &&
                 (image_recognise(span_of(content)) || is_surely_zimage(span_of(content)));

    bytes_free(&content);
    return holds;
}

static bool holds_kernel(struct span data, unsigned *costly_checks)
{
    switch (probe_container(data)) {
    case CONTAINER_UIMAGE:
        return uimage_holds_kernel(data);
    case CONTAINER_MACHINE_ID:
        return is_surely_zimage(span_from(data, MACHINE_ID_PREFIX_SIZE));
    case CONTAINER_ZIMAGE:
        return is_surely_zimage(data);
    case CONTAINER_TREE:
        return ++*costly_checks <= MAX_COSTLY_CHECKS && fit_recognise(data);
    case CONTAINER_STREAM:
        return ++*costly_checks <= MAX_COSTLY_CHECKS && stream_holds_kernel(data);
    case CONTAINER_IMAGE:
        return ++*costly_checks <= MAX_COSTLY_CHECKS && is_whole_image(data);
    default:
        return false;
    }
}

size_t probe_vendor_header(struct span data)
{
    unsigned costly_checks = 0;

    for (size_t size = 1; size < data.size && size <= MAX_VENDOR_HEADER_SIZE; size++)
        if (holds_kernel(span_from(data, size), &costly_checks))
            return size;
    return 0;
}
