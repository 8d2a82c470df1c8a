#include "host/kernel/zreladdr.h"

/* Instructions as little-endian words, with zeros for the registers and offsets that vary. */
#define AND_TOP_5_BITS 0xe200033e
#define THUMB_AND_TOP_5_BITS 0x4078f000
#define LDR_R4_LITERAL 0xe59f4000
#define THUMB_LDR_R4_LITERAL 0x4000f8df
#define THUMB_SHORT_LDR_R4_LITERAL 0x4c00

/* The choice is among the first things that the wrapper does, after an EFI header of 4 KiB. */
enum { ENTRY_CODE_END = 0x1400 };

static bool rounds_to_128_mib(uint32_t word)
{
    return (word & 0xfff00fff) == AND_TOP_5_BITS || (word & 0xf0fffff0) == THUMB_AND_TOP_5_BITS;
}

/* Where the instruction at `at` loads r4 from, or 0. */
static size_t r4_literal(size_t at, uint32_t word)
{
    size_t thumb_pc = (at & ~3U) + 4;

    if ((word & ~0xfffU) == LDR_R4_LITERAL && at % 4 == 0)
        return at + 8 + (word & 0xfff);
    if ((word & 0xf000ffff) == THUMB_LDR_R4_LITERAL)
        return thumb_pc + (word >> 16 & 0xfff);
    return (word & 0xff00) == THUMB_SHORT_LDR_R4_LITERAL ? thumb_pc + (word & 0xffUL) * 4 : 0;
}

bool zreladdr_read(struct span zimage, struct optional *fixed)
{
    for (size_t at = 0; at < ENTRY_CODE_END; at += 2) {
        uint32_t word = span_le32(zimage, at);
        size_t literal = r4_literal(at, word);

        if (rounds_to_128_mib(word))
            return true;
        if (literal && span_le32(zimage, literal) % TEXT_ALIGNMENT == TEXT_REMAINDER) {
            *fixed = known(span_le32(zimage, literal));
            return true;
        }
    }
    return false;
}
