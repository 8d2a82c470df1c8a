#include "host/kernel/image.h"

#include <ctype.h>
#include <string.h>

#include "host/util/failure.h"
#include "lib/image/format.h"

/* Instructions of stext, read as little-endian words; they are that in a BE8 kernel too. */
#define SETEND_BE 0xf1010200
#define ADR_R9_THUMB 0xe28f9001
#define BX_R9 0xe12fff19
#define MRS_R9_CPSR 0xe10f9000
#define MSR_CPSR_SVC 0xe321f0d3
#define MRC_R9_MIDR 0xee109f10
#define LDR_SP_LITERAL 0xe59fd000
#define SUB_R8_IMMEDIATE 0xe2488000
#define THUMB_MRC_R9_MIDR 0x9f10ee10
#define THUMB_LDR_SP_LITERAL 0xd000f8df
#define THUMB_SUB_R8_IMMEDIATE 0x0800f1a8

enum {
    BL_OPCODE = 0xeb,
    MIDR_READ_END = 0x80, /* stext has read the CPU's ID by this offset */
    STEXT_SIZE = 0x100,
    /* __mmap_switched_data follows __mmap_switched; before 2.6.37 it came first. */
    TABLE_BEFORE = 0x40,
    TABLE_AFTER = 0x140,
    PAGE_SIZE = 0x1000,
    PAGE_OFFSET_ALIGNMENT = 256 << 20,
    XIP_AREA_SIZE = 16 << 20, /* below PAGE_OFFSET; only an XIP kernel runs there */
    MAX_VERSION_SIZE = 512,
};

/* What the entry code gives away. */
struct stext {
    struct optional switched_addr; /* the virtual address of __mmap_switched */
    struct optional text_offset;   /* which kernels since 5.11 subtract from their own address */
};

bool image_is_big_endian(struct span image)
{
    return span_le32(image, 0) == SETEND_BE;
}

static uint32_t data_word(struct span image, size_t offset)
{
    return image_is_big_endian(image) ? span_be32(image, offset) : span_le32(image, offset);
}

static size_t first_instruction(struct span image)
{
    return image_is_big_endian(image) ? 4 : 0;
}

static bool is_thumb(struct span image)
{
    size_t start = first_instruction(image);

    return span_le32(image, start) == ADR_R9_THUMB && span_le32(image, start + 4) == BX_R9;
}

bool image_recognise(struct span data)
{
    size_t start = first_instruction(data);
    uint32_t first = span_le32(data, start);
    bool thumb = is_thumb(data);

    if (!thumb && first != MSR_CPSR_SVC &&
        span_le32(data, first >> 24 == BL_OPCODE ? start + 4 : start) != MRS_R9_CPSR)
        return false;
    for (size_t offset = 0; offset < MIDR_READ_END; offset += thumb ? 2 : 4)
        if (span_le32(data, offset) == (thumb ? THUMB_MRC_R9_MIDR : MRC_R9_MIDR))
            return true;
    return false;
}

static uint32_t rotate_right(uint32_t value, uint32_t count)
{
    return value >> count | value << (-count & 31);
}

static void read_arm(struct stext *stext, struct span image, size_t offset)
{
    uint32_t word = span_le32(image, offset);

    if ((word & ~0xfffU) == SUB_R8_IMMEDIATE)
        stext->text_offset = known(rotate_right(word & 0xff, word >> 7 & 0x1e));
    if ((word & ~0xfffU) == LDR_SP_LITERAL)
        stext->switched_addr = known(data_word(image, offset + 8 + (word & 0xfff)));
}

static void read_thumb(struct stext *stext, struct span image, size_t offset)
{
    uint32_t word = span_le32(image, offset);
    uint32_t second = word >> 16;

    if ((word & 0x8f00fbff) == THUMB_SUB_R8_IMMEDIATE)
        stext->text_offset = known(rotate_right(
            0x80 | (second & 0x7f), (word >> 6 & 0x10) | (second >> 11 & 0xe) | (second >> 7 & 1)));
    if ((word & 0xf000ffff) == THUMB_LDR_SP_LITERAL)
        stext->switched_addr = known(data_word(image, (offset & ~3U) + 4 + (second & 0xfff)) & ~1U);
}

static struct stext read_stext(struct span image)
{
    struct stext stext = {0};
    bool thumb = is_thumb(image);

    if (!image_recognise(image))
        return stext;
    for (size_t at = 0; at < STEXT_SIZE && !stext.switched_addr.known; at += thumb ? 2 : 4)
        (thumb ? read_thumb : read_arm)(&stext, image, at);
    return stext;
}

/*
 * Whether the words at `offset` are those of __mmap_switched_data from the bss bounds on. Since
 * 4.15 the first stack follows, then processor_id, which is in the bss. Before, processor_id came
 * next, and the stack after two or three more pointers.
 */
static bool is_table(struct span image, size_t offset, uint32_t text_addr)
{
    static const struct {
        size_t stack, processor_id;
    } layouts[] = {{8, 12}, {24, 8}, {20, 8}};
    uint32_t bss_start = data_word(image, offset);
    uint32_t bss_stop = data_word(image, offset + 4);

    if (bss_start - text_addr <= offset || bss_start - text_addr > MAX_IMAGE_SIZE ||
        bss_stop - bss_start > MAX_IMAGE_SIZE)
        return false;
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        uint32_t stack = data_word(image, offset + layouts[i].stack);
        uint32_t processor_id = data_word(image, offset + layouts[i].processor_id);

        if (stack % PAGE_SIZE == PAGE_SIZE - 8 && text_addr < stack && stack < bss_start &&
            bss_start <= processor_id && processor_id < bss_stop)
            return true;
    }
    return false;
}

static struct image_facts facts_from_table(struct span image, size_t offset, uint32_t text_addr)
{
    uint32_t bss_start = data_word(image, offset);
    uint32_t alignment = 1U << __builtin_ctz(bss_start | PAGE_SIZE);

    return (struct image_facts){.text_offset = text_offset_of(text_addr),
                                .bss_size = data_word(image, offset + 4) - bss_start,
                                .size = bss_start - text_addr,
                                .least_size = bss_start - text_addr - (alignment - 1)};
}

/*
 * stext holds the address of __mmap_switched, and each possible _text puts that at one offset in
 * the Image. Only beside the right one is there a table.
 */
bool image_recover(struct span image, struct image_facts *facts)
{
    struct stext stext = read_stext(image);
    uint32_t switched_addr = stext.switched_addr.value & ~3U;
    unsigned found = 0;

    for (size_t switched = (switched_addr - TEXT_REMAINDER) % TEXT_ALIGNMENT;
         switched < image.size && switched < switched_addr; switched += TEXT_ALIGNMENT) {
        uint32_t text_addr = switched_addr - (uint32_t)switched;

        for (size_t offset = switched > TABLE_BEFORE ? switched - TABLE_BEFORE : 0;
             offset < switched + TABLE_AFTER; offset += 4) {
            if (is_table(image, offset, text_addr) && found++ == 0)
                *facts = facts_from_table(image, offset, text_addr);
        }
    }
    return found == 1 &&
           (!stext.text_offset.known || stext.text_offset.value == facts->text_offset);
}

static bool runs_below_page_offset(const struct stext *stext)
{
    return stext->switched_addr.value % PAGE_OFFSET_ALIGNMENT >=
           PAGE_OFFSET_ALIGNMENT - XIP_AREA_SIZE;
}

bool image_ends_early(struct span image)
{
    struct stext stext = read_stext(image);
    uint32_t past_page_offset = stext.switched_addr.value % PAGE_OFFSET_ALIGNMENT;

    return stext.text_offset.known && !runs_below_page_offset(&stext) &&
           past_page_offset >= stext.text_offset.value + image.size;
}

bool image_check_supported(struct span image)
{
    static const char m_profile_names[] = "armv7m\0v7m";
    struct stext stext = read_stext(image);
    struct image_facts facts;

    if (runs_below_page_offset(&stext) && !image_recover(image, &facts))
        return failure(XIP_REFUSAL);
    if (!image_recognise(image) &&
        memmem(image.data, image.size, m_profile_names, sizeof m_profile_names))
        return failure(CORTEX_M_REFUSAL);
    return true;
}

/* Since 6.1 a placeholder without the build's number, "#1", comes before the real line. */
struct span image_version(struct span image)
{
    static const char prefix[] = "Linux version ";
    struct span version = {0};
    const uint8_t *line;

    while ((line = memmem(image.data, image.size, prefix, strlen(prefix)))) {
        size_t size = 0;

        image = span_from(image, (size_t)(line - image.data));
        while (size < image.size && size < MAX_VERSION_SIZE && line[size] && line[size] != '\n')
            size++;
        if (size > strlen(prefix) && isdigit(line[strlen(prefix)])) {
            version = (struct span){line, size};
            if (!memmem(line, size, " # ", 3))
                break;
        }
        image = span_from(image, size);
    }
    return version;
}
