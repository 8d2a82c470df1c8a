#include "lib/format.h"

#include <string.h>

const char *format_dropped_arguments(const struct descriptor *descriptor)
{
    const char *cmdline = format_cmdline(descriptor);

    return cmdline + strlen(cmdline) + 1;
}

uint32_t format_console_check(const struct uart *console)
{
    return PIGGY_TAG ^ console->data_addr ^ ((console->status_addr * 3) + console->ready_mask) ^
           ((console->ready_value * 5) + (console->width * 7));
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
