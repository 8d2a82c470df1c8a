/* Every parser of kernel files. Each has seeds of its own, and mutations seldom leave a format. */
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "host/container/input.h"
#include "host/container/piggy.h"
#include "host/container/uimage.h"
#include "host/kernel/image.h"
#include "host/pack/settings.h"

#define MARKER "another kernel!"

enum { UIMAGE_HEADER_CRC = 4, UIMAGE_DATA_SIZE = 12, UIMAGE_DATA_CRC = 24 };

static void put_crc(uint8_t *field, struct span data)
{
    memset(field, 0, sizeof(uint32_t));

    uint32_t crc = __builtin_bswap32(libdeflate_crc32(0, data.data, data.size));
    memcpy(field, &crc, sizeof crc);
}

/* Whoever can damage a file can mend its checksums, and the fuzzer would never get past them. */
static void mend_uimage(uint8_t *data, size_t size)
{
    struct span file = {data, size};

    if (!uimage_container.recognise(file) || size < UIMAGE_HEADER_SIZE)
        return;
    put_crc(data + UIMAGE_DATA_CRC,
            span_slice(file, UIMAGE_HEADER_SIZE, span_be32(file, UIMAGE_DATA_SIZE)));
    put_crc(data + UIMAGE_HEADER_CRC, span_slice(file, 0, UIMAGE_HEADER_SIZE));
}

static void mend_piggy(uint8_t *data, size_t size)
{
    struct piggy_header *header = (struct piggy_header *)data;
    struct span file = {data, size};

    if (size < sizeof *header || !piggy_recognise(file) || format_file_size(header) > size ||
        (header->piggy.descriptor_offset | header->piggy.code_offset) % 4 != 0 ||
        header->piggy.descriptor_offset < sizeof *header ||
        !span_holds(file, header->piggy.descriptor_offset, sizeof(struct descriptor)))
        return;

    struct descriptor *descriptor = (struct descriptor *)format_descriptor(header);
    uint32_t offset = descriptor->payload_offset;
    if (offset % 4 != 0 || offset < header->piggy.code_offset || offset > format_file_size(header))
        return;
    descriptor->payload_sum = checksum_of(data + offset, format_file_size(header) - offset, 0);
    header->piggy.stub_sum = format_stub_sum(header);
}

static bool put_marker(const struct rebuilding *rebuilding, const struct found_kernel *found,
                       struct bytes *out)
{
    (void)rebuilding;
    (void)found;
    bytes_append(out, MARKER, sizeof MARKER);
    return true;
}

/* Containers that are rebuilt around another kernel must be sound, and give that kernel. */
static void rebuild(const struct input *input, struct warnings *warnings)
{
    const struct rebuilding rebuilding = {put_marker, NULL, &(struct uimage_request){.name = NULL},
                                          warnings};
    struct input reread = {.name = "rebuilt"};
    struct bytes rebuilt = {0};

    if (container_rebuild_inside(&input->whole, &rebuilding, &rebuilt) &&
        (!input_parse(&reread, span_of(rebuilt), TAKE_AS_IMAGE, warnings) ||
         !span_matches(reread.found.kernel.image, 0, MARKER, sizeof MARKER)))
        abort();
    input_free(&reread);
    bytes_free(&rebuilt);
}

/* What the commands go on to read. */
static void use(const struct found_kernel *found)
{
    struct settings settings = {0};

    image_version(found->kernel.image);
    input_check_dtbs(found);
    if (found->piggy) {
        piggy_check_rest(found->piggy, found->kernel.image, found->dtbs);
        settings_read(&settings, format_descriptor(found->piggy));
    }
    settings_free(&settings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *copy = memcpy(allocate(size, 1), data, size);
    struct input input = {.name = "fuzzed"};
    struct warnings warnings = {0};

    mend_uimage(copy, size);
    mend_piggy(copy, size);
    if (input_parse(&input, (struct span){copy, size}, size % 2 ? TAKE_AS_IMAGE : REFUSE_UNKNOWN,
                    &warnings)) {
        use(&input.found);
        rebuild(&input, &warnings);
    }
    warnings_finish(&warnings, false);
    input_free(&input);
    free(copy);
    return 0;
}
