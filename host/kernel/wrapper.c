#include "host/kernel/wrapper.h"

#include <string.h>

#include "host/kernel/config.h"
#include "lib/image/format.h"

/* Instructions as little-endian words, which they are in a BE8 kernel too. */
#define MOV_R7_R1 0xe1a07001
#define THUMB_MOV_R7_R1_MOV_R8_R2 0x4690460f
#define LDR_LR_FROM_R6 0xe596e000
#define THUMB_LDR_LR_FROM_R6 0xe000f8d6
#define CMP_LR_R1 0xe15e0001
#define SUB_SP_IMMEDIATE 0xe24dd000
#define THUMB_SUB_SP_ROTATED 0x0d00f1ad
#define THUMB_SUB_SP_PLAIN 0x0d00f2ad
enum { THUMB_CMP_LR_R1 = 0x458e };

/* A buffer for the line, one for 16 banks if the compiler inlines, and some variables. */
enum { LARGEST_JOINING_FRAME = MAX_CMDLINE_SIZE + 512 };

/* Kconfig's choices, with those that OpenWrt adds. */
struct choices {
    bool appended_dtb, atag_dtb_compat, extend, mangle;
    bool merges_memory, merges_initrd;
};

/* With its NUL. The linker may have made it the tail of a longer string. */
static bool has_string(struct span data, const char *text)
{
    return span_contains(data, text, strlen(text) + 1);
}

static bool has_code(struct span code, bool (*is_at)(struct span code, size_t at))
{
    for (size_t at = 0; at < code.size; at += 2)
        if (is_at(code, at))
            return true;
    return false;
}

/* Every version of Linux's wrapper keeps the machine number in r7. */
static bool saves_machine_number(struct span code, size_t at)
{
    return span_le32(code, at) == MOV_R7_R1 || span_le32(code, at) == THUMB_MOV_R7_R1_MOV_R8_R2;
}

/* It loads the word after the file into lr, a tree's magic into r1, and compares them. */
static bool looks_for_appended_tree(struct span code, size_t at)
{
    if (span_le32(code, at) == LDR_LR_FROM_R6)
        return span_le32(code, at + 8) == CMP_LR_R1;
    return span_le32(code, at) == THUMB_LDR_LR_FROM_R6 &&
           (span_le16(code, at + 6) == THUMB_CMP_LR_R1 ||
            span_le16(code, at + 8) == THUMB_CMP_LR_R1);
}

/* What the instruction at `at` subtracts from sp, if that is 256 or more. */
static uint32_t large_frame_size(struct span code, size_t at)
{
    uint32_t word = span_le32(code, at);
    uint32_t thumb_field = (word << 1 & 0x800) | (word >> 20 & 0x700) | (word >> 16 & 0xff);

    if (at % 4 == 0 && (word & ~0xfffU) == SUB_SP_IMMEDIATE && word & 0xf00)
        return (word & 0xff) << (32 - (word >> 7 & 0x1e));
    if ((word & 0x8f00fbff) == THUMB_SUB_SP_PLAIN)
        return thumb_field;
    if ((word & 0x8f00fbff) == THUMB_SUB_SP_ROTATED && thumb_field >> 10)
        return (0x80 | (thumb_field & 0x7f)) << (32 - (thumb_field >> 7));
    return 0;
}

/*
 * Joining two lines leaves no string of its own. But it takes a buffer of the kernel's limit on
 * the stack, and Linux's build warns of any other frame that large.
 */
static bool makes_room_for_a_line(struct span code, size_t at)
{
    uint32_t size = large_frame_size(code, at);

    return size >= MAX_CMDLINE_SIZE && size <= LARGEST_JOINING_FRAME;
}

/* The check of the base since 5.12, and the EFI stub, know a tree's magic too. */
static bool has_unexplained_magic(struct span code)
{
    return (span_contains_text(code, "\xd0\x0d\xfe\xed") ||
            span_contains_text(code, "\xed\xfe\x0d\xd0")) &&
           !span_contains_text(code, "linux,usable-memory") &&
           !span_contains_text(code, "linux,uefi");
}

static bool read_code(struct span code, struct choices *choices)
{
    if (!has_code(code, saves_machine_number))
        return false;
    choices->appended_dtb = has_code(code, looks_for_appended_tree);
    choices->mangle = has_string(code, "append-rootblock");
    choices->merges_memory = has_string(code, "/memory");
    /* The EFI stub names the initrd and the line too, but neither the memory nor the serial. */
    choices->merges_initrd = choices->merges_memory || has_string(code, "serial-number");
    choices->atag_dtb_compat = choices->merges_initrd || choices->mangle;
    choices->extend = has_code(code, makes_room_for_a_line);
    /* With signs of appended trees, but not the look for them, this is no wrapper that we know. */
    return choices->appended_dtb || !(choices->atag_dtb_compat || has_unexplained_magic(code));
}

static bool read_config(struct span image, struct choices *choices)
{
    struct bytes config = {0};
    bool is_known = config_read(image, &config);
    bool ignores_memory = config_has(config, "ARM_ATAG_DTB_COMPAT_IGNORE_MEM");

    choices->appended_dtb = config_has(config, "ARM_APPENDED_DTB");
    choices->atag_dtb_compat = config_has(config, "ARM_ATAG_DTB_COMPAT");
    choices->extend = config_has(config, "ARM_ATAG_DTB_COMPAT_CMDLINE_EXTEND");
    choices->mangle = config_has(config, "ARM_ATAG_DTB_COMPAT_CMDLINE_MANGLE");
    /* Mangling ignored all other tags, until the memory tags got an option of their own. */
    choices->merges_initrd =
        !choices->mangle || span_contains_text(span_of(config), "ARM_ATAG_DTB_COMPAT_IGNORE_MEM");
    choices->merges_memory = choices->merges_initrd && !ignores_memory;
    bytes_free(&config);
    return is_known;
}

static uint32_t flags_of(const struct choices *choices, struct span image)
{
    if (!choices->appended_dtb)
        return FLAG_IGNORE_TRAILING_DTB;
    if (!choices->atag_dtb_compat)
        return FLAGS_MERGE_NOTHING;

    uint32_t flags = FLAG_MERGE_NO_DTB | (choices->merges_memory ? 0 : FLAG_MERGE_NO_MEMORY) |
                     (choices->merges_initrd ? 0 : FLAG_MERGE_NO_INITRD_OR_SERIAL);

    /* No option tells mvebu's mangling from the others', but its boards are all Armadas. */
    if (choices->mangle)
        return flags | FLAG_JOIN_ROOTBLOCK |
               (span_contains_text(image, "marvell,armada") ? FLAG_JOIN_LINE : 0);
    return flags | (choices->extend ? FLAG_JOIN_LINE : 0);
}

struct wrapper wrapper_learn(struct span code, struct span image)
{
    struct choices choices;

    if (read_code(code, &choices))
        return (struct wrapper){LEARNT_FROM_CODE, flags_of(&choices, image)};
    if (read_config(image, &choices))
        return (struct wrapper){LEARNT_FROM_CONFIG, flags_of(&choices, image)};
    return (struct wrapper){LEARNT_FROM_NOTHING, FLAG_PREFER_LOADER_DTB};
}
