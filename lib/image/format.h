/* The layout of a piggy zImage, as docs/format.md specifies it. All words are little-endian. */
#ifndef LIB_IMAGE_FORMAT_H
#define LIB_IMAGE_FORMAT_H

#define ZIMAGE_MAGIC 0x016f2818
#define ZIMAGE_BYTE_ORDER 0x04030201
#define ZIMAGE_TABLE_MAGIC 0x45454545
#define SIZE_TAG 0x5a534c4b  /* "KLSZ" */
#define PIGGY_TAG 0x59474950 /* "PIGY" */

#ifndef __ASSEMBLER__

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/image/checksum.h"
#include "lib/params/uart.h"

enum {
    FORMAT_VERSION = 1,
    ZIMAGE_ALIGNMENT = 8, /* of the file's size */
    MAX_IMAGE_SIZE = 256 << 20,
    MAX_CMDLINE_SIZE = 1024, /* the kernel's limit, with the NUL */
    MAX_SETTINGS_SIZE = 4096,
};

/* The start of any zImage. */
struct zimage_header {
    uint32_t nops[8];
    uint32_t branch;
    uint32_t magic;
    uint32_t start;
    uint32_t end; /* the file's size, without appended device trees */
    uint32_t byte_order;
    uint32_t table_magic;
    uint32_t table_offset;
    uint32_t pe_offset;
};

/* Linux's entry in the table, which kexec reads. */
struct size_tag {
    uint32_t words;
    uint32_t tag;
    uint32_t size_word_offset;
    uint32_t bss_size;
    uint32_t text_offset;
    uint32_t heap_size;
};

/* Ours. Between the table and the code lie the PE header and the first stack, both unsummed. */
struct piggy_tag {
    uint32_t words;
    uint32_t tag;
    uint32_t code_offset;
    uint32_t descriptor_offset;
    struct checksum stub_sum;
};

/* The start of our zImages. The linker fills in the constants and offsets, the packer the rest. */
struct piggy_header {
    struct zimage_header zimage;
    struct size_tag size;
    struct piggy_tag piggy;
    uint32_t table_end;
};

enum descriptor_flag {
    FLAG_FIXED_ZRELADDR = 1 << 0,
    FLAG_SET_MACHINE_ID = 1 << 1,
    FLAG_BANNER = 1 << 2,
    FLAG_IGNORE_TRAILING_DTB = 1 << 3,
    FLAG_IGNORE_LOADER_MEMORY = 1 << 4,
    /* The command line is the loader's if this is clear, followed by the packed one if any. */
    FLAG_IGNORE_LOADER_CMDLINE = 1 << 5,
    /* The packed command line serves only when the loader gives none. */
    FLAG_CMDLINE_IS_FALLBACK = 1 << 6,
    /* Only in the EFI entry's copy, never in a file: r1 is the end of the RAM to work in. */
    FLAG_ENTERED_BY_EFI = 1 << 30,
};

struct register_write {
    uint32_t addr;
    uint32_t value;
};

/*
 * The start of the piggy data. The settings follow: write_count register writes, the packed
 * command line, then the names of the arguments to drop from the loader's, separated by spaces.
 * Both strings end with a NUL. Then come the packed overlay and the payload: the stream, the size
 * word unless the stream ends with one, the EFI program if any, and zeros to the end of the file.
 */
struct descriptor {
    uint32_t version;
    uint32_t codec; /* enum codec_id */
    uint32_t flags;
    uint32_t payload_offset; /* in the file; a multiple of ZIMAGE_ALIGNMENT */
    uint32_t stream_size;
    uint32_t image_size;
    struct checksum payload_sum;
    uint32_t lead; /* decode_job.lead, without slack */
    uint32_t workspace_size;
    uint32_t overlay_offset; /* in the file */
    uint32_t overlay_size;   /* unpacked */
    uint32_t zreladdr;
    uint32_t machine_id;
    uint32_t dtb_size; /* of the one tree that --dtb appended, or 0 */
    struct checksum dtb_sum;
    struct uart console;
    uint32_t console_check; /* lets the stub trust `console` to report that the rest is damaged */
    uint32_t write_count;
    struct register_write writes[];
};

_Static_assert(offsetof(struct piggy_header, zimage.magic) == 0x24, "loaders look here");
_Static_assert(sizeof(struct piggy_header) == 0x7c, "head.S lays out the same fields");

static inline const struct descriptor *format_descriptor(const struct piggy_header *header)
{
    return (const void *)((const uint8_t *)header + header->piggy.descriptor_offset);
}

static inline const char *format_cmdline(const struct descriptor *descriptor)
{
    return (const char *)&descriptor->writes[descriptor->write_count];
}

/* A tree that `pack --dtb` appended counts in any case. */
static inline bool format_takes_trailing_tree(const struct descriptor *descriptor)
{
    return descriptor->dtb_size || !(descriptor->flags & FLAG_IGNORE_TRAILING_DTB);
}

const char *format_dropped_arguments(const struct descriptor *descriptor);
uint32_t format_console_check(const struct uart *console);

/*
 * The size of all before the payload, if the offsets that say what to sum are in order, aligned and
 * inside the file; else 0. `header` is the file's own, or a copy of it.
 */
uint32_t format_stub_size(const struct piggy_header *header, const void *file, uint32_t file_size);

/*
 * The value of stub_sum: it covers the header from the branch on, and all from the code to the
 * payload. The header must have passed format_stub_size.
 */
struct checksum format_stub_sum(const struct piggy_header *header);
bool format_stub_sum_matches(const struct piggy_header *header);

#endif
#endif
