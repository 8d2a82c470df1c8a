#include "lib/image/format.h"

#include <string.h>

const char *format_argument_names(const struct descriptor *descriptor)
{
    const char *cmdline = format_cmdline(descriptor);

    return cmdline + strlen(cmdline) + 1;
}

const char *format_packer_name(const struct descriptor *descriptor)
{
    const char *names = format_argument_names(descriptor);

    return names + strlen(names) + 1;
}

uint32_t format_console_check(const struct uart *console)
{
    const uint32_t words[] = {console->data_addr, console->status_addr, console->ready_mask,
                              console->ready_value, console->width};
    uint32_t check = PIGGY_TAG;

    for (unsigned i = 0; i < sizeof words / sizeof words[0]; i++)
        check = format_mix(check, words[i]);
    return check;
}

uint32_t format_stub_size(const struct piggy_header *header, const void *file, uint32_t file_size)
{
    uint32_t code_offset = header->piggy.code_offset;
    uint32_t descriptor_offset = header->piggy.descriptor_offset;

    if (code_offset < sizeof *header || descriptor_offset < code_offset ||
        (code_offset | descriptor_offset) % 4 != 0 || descriptor_offset > file_size ||
        file_size - descriptor_offset < sizeof(struct descriptor))
        return 0;

    const struct descriptor *descriptor = (const void *)((const uint8_t *)file + descriptor_offset);
    uint32_t size = descriptor->payload_offset;

    return size > descriptor_offset && size <= file_size && size % ZIMAGE_ALIGNMENT == 0 ? size : 0;
}

struct checksum format_stub_sum(const struct piggy_header *header)
{
    enum {
        FIRST = offsetof(struct piggy_header, zimage.branch),
        SIZE = offsetof(struct piggy_header, piggy.stub_sum) - FIRST,
    };
    const uint8_t *file = (const uint8_t *)header;
    uint32_t code_offset = header->piggy.code_offset;
    struct checksum_pass pass;

    checksum_start(&pass, file + FIRST, SIZE, 0);
    checksum_continue(&pass, file + code_offset,
                      format_descriptor(header)->payload_offset - code_offset);
    return checksum_finish(&pass);
}

bool format_stub_sum_matches(const struct piggy_header *header)
{
    struct checksum sum = format_stub_sum(header);

    return checksum_equal(&sum, &header->piggy.stub_sum);
}
