/* Every parser of kernel files. Each has seeds of its own, and mutations seldom leave a format. */
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "host/container/input.h"
#include "host/container/piggy.h"
#include "host/kernel/image.h"
#include "host/pack/settings.h"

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

    if (!uimage_recognise(file) || size < UIMAGE_HEADER_SIZE)
        return;
    put_crc(data + UIMAGE_DATA_CRC,
            span_slice(file, UIMAGE_HEADER_SIZE, span_be32(file, UIMAGE_DATA_SIZE)));
    put_crc(data + UIMAGE_HEADER_CRC, span_slice(file, 0, UIMAGE_HEADER_SIZE));
}

static void mend_own(uint8_t *data, size_t size)
{
    struct piggy_header *header = (struct piggy_header *)data;
    struct span file = {data, size};

    if (size < sizeof *header || !own_recognise(file) || header->zimage.end > size ||
        (header->piggy.descriptor_offset | header->piggy.code_offset) % 4 != 0 ||
        header->piggy.descriptor_offset < sizeof *header ||
        !span_holds(file, header->piggy.descriptor_offset, sizeof(struct descriptor)))
        return;

    struct descriptor *descriptor = (struct descriptor *)format_descriptor(header);
    uint32_t offset = descriptor->payload_offset;
    if (offset % 4 != 0 || offset < header->piggy.code_offset || offset > header->zimage.end)
        return;
    descriptor->payload_sum = checksum_of(data + offset, header->zimage.end - offset, 0);
    header->piggy.stub_sum = format_stub_sum(header);
}

/* What the commands go on to read. */
static void use(const struct input *input)
{
    struct settings settings = {0};
    struct bytes rewritten = {0};
    struct uimage reread;

    image_version(input->kernel.image);
    input_check_dtbs(input);
    if (input->own) {
        own_check_rest(input->own, input->kernel.image);
        settings_read(&settings, format_descriptor(input->own));
    }
    if (input->uimage.size) {
        uimage_write(&input->uimage, &rewritten);
        if (!uimage_read(&reread, span_of(rewritten)) ||
            !span_equal(reread.kernel, input->uimage.kernel) ||
            !span_equal(reread.other_files, input->uimage.other_files))
            abort();
    }
    bytes_free(&rewritten);
    settings_free(&settings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *copy = memcpy(allocate(size, 1), data, size);
    struct input input = {.name = "fuzzed"};

    mend_uimage(copy, size);
    mend_own(copy, size);
    if (input_parse(&input, (struct span){copy, size}, size % 2 ? TAKE_AS_IMAGE : REFUSE_UNKNOWN))
        use(&input);
    input_free(&input);
    free(copy);
    return 0;
}
