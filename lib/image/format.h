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
    FORMAT_VERSION = 2,   /* version 1 lacks the flags from bit 7 on, and the packer's name */
    ZIMAGE_ALIGNMENT = 8, /* of the file's size */
    MAX_IMAGE_SIZE = 256 << 20,
    MAX_CMDLINE_SIZE = 1024, /* the kernel's limit, with the NUL */
    MAX_SETTINGS_SIZE = 4096,
    MAX_PACKER_NAME_SIZE = 64, /* with the Image's sum, if that follows */
    TRACE_TEXT_SIZE = 1536,    /* the most that FLAG_TRACE leaves in /chosen */
};

/* The start of any zImage. */
struct zimage_header {
    uint32_t nops[8];
    uint32_t branch;
    uint32_t magic;
    uint32_t start; /* 0, or an address in ROM */
    uint32_t end;   /* that plus the file's size, without appended device trees */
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
    /* A sound tree in r2 wins over a trailing one, unless dtb_size is set. */
    FLAG_PREFER_LOADER_DTB = 1 << 7,
    /* What an appended tree does not take over. The first is for all that a loader's tree says. */
    FLAG_MERGE_NO_DTB = 1 << 8,
    FLAG_MERGE_NO_MEMORY = 1 << 9,
    FLAG_MERGE_NO_INITRD_OR_SERIAL = 1 << 10,
    FLAG_MERGE_NO_CMDLINE = 1 << 11,
    FLAGS_MERGE_NOTHING = 15 << 8,
    /*
     * An appended tree keeps its own line, and adds the loader's or the number of its root device.
     * With both flags, the line serves where there is no such number.
     */
    FLAG_JOIN_LINE = 1 << 12,
    FLAG_JOIN_ROOTBLOCK = 1 << 13,
    FLAGS_JOIN_LINES = 3 << 12,
    /* The named arguments are those to keep of the loader's line, not those to drop. */
    FLAG_KEEP_NAMED_ARGUMENTS = 1 << 14,
    /* `console` is the appended tree's, and serves only if no tree in RAM names one. */
    FLAG_CONSOLE_IS_FALLBACK = 1 << 15,
    /* A number: how many times 256 MiB the kernel's PAGE_OFFSET lies below 0xc0000000. */
    FLAGS_MORE_LOWMEM = 15 << 16,
    FLAG_MORE_LOWMEM_UNIT = 1 << 16,
    /* The kernel is older than 5.12, when wrappers began to check the base against the tree. */
    FLAG_OLD_BASE_RULE = 1 << 20,
    /* The Image's checksum follows the packer's name, and ends at overlay_offset. */
    FLAG_TRACE = 1 << 21,
    FLAG_RESET_ON_FAILURE = 1 << 22,
    /* The kernel has a command line of its own, so what the loader's says does not count. */
    FLAG_KERNEL_FORCES_CMDLINE = 1 << 25,
    /* The file is read-only, and a copy of the stub runs in RAM. zreladdr is fixed. */
    FLAG_RUNS_FROM_ROM = 1 << 29,
    /* Only in the EFI entry's copy, never in a file: r1 is the end of the RAM to work in. */
    FLAG_ENTERED_BY_EFI = 1 << 30,
};

/* lib/image/writes.h says how to read a list of these. */
struct register_write {
    uint32_t addr;
    uint32_t value;
};

/*
 * The start of the piggy data. The settings follow: write_count register writes, the packed
 * command line, the names of arguments of the loader's line, separated by spaces, and the packer's
 * name and version. Each string ends with a NUL. Then come the packed overlay and the payload: the
 * stream, the size word unless the stream ends with one, the EFI program if any, and zeros to the
 * end of the file.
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

static inline uint32_t format_file_size(const struct piggy_header *header)
{
    return header->zimage.end - header->zimage.start;
}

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

/* Whether it does so even if r2 points at a sound tree. */
static inline bool format_prefers_trailing_tree(const struct descriptor *descriptor)
{
    return descriptor->dtb_size ||
           !(descriptor->flags & (FLAG_IGNORE_TRAILING_DTB | FLAG_PREFER_LOADER_DTB));
}

/* The EFI entry hands over a finished tree, with no room to grow. */
static inline bool format_traces_into_tree(const struct descriptor *descriptor)
{
    return (descriptor->flags & (FLAG_TRACE | FLAG_ENTERED_BY_EFI)) == FLAG_TRACE;
}

/* Adds a word to a check. A product alone would let changes of two top bits cancel. */
static inline uint32_t format_mix(uint32_t check, uint32_t word)
{
    check ^= word;
    return (check ^ check >> 16) * 0x9e3779b1;
}

const char *format_argument_names(const struct descriptor *descriptor);
/* From version 2 on. */
const char *format_packer_name(const struct descriptor *descriptor);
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
