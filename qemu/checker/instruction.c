#include "qemu/checker/instruction.h"

#include "qemu/plugins/guest.h"

enum { UNCONDITIONAL = 15, MOV = 13 };

#define ADD_SP_SP_0 0xe28dd000U
#define NOP 0xe1a00000U

static bool is_neon_transfer(uint32_t word)
{
    return (word & 0xff100000) == 0xf4000000;
}

static enum instruction_kind coprocessor_kind(uint32_t word)
{
    uint32_t number = field(word, 11, 8);

    if (number == 10 || number == 11)
        return VFP_OR_NEON;
    if (number != 15 || field(word, 27, 24) != 14 || !bit(word, 4))
        return OTHER_COPROCESSOR;
    return bit(word, 20) ? CP15_READ : CP15_WRITE;
}

static enum instruction_kind kind_of(uint32_t word)
{
    uint32_t group = field(word, 27, 25);
    bool is_data_processing = group == 1 || (group == 0 && !(bit(word, 7) && bit(word, 4)));

    if ((word & 0xfffffff0) == 0xf57ff040)
        return DATA_BARRIER;
    if ((word & 0xfffffff0) == 0xf57ff060)
        return INSTRUCTION_BARRIER;
    if (field(word, 31, 28) == UNCONDITIONAL)
        return group == 1 || is_neon_transfer(word) ? VFP_OR_NEON : ORDINARY;
    if (group == 6 || field(word, 27, 24) == 14)
        return coprocessor_kind(word);
    /* ERET, HVC, and MOVS PC and its like. */
    if ((word & 0x0fffffff) == 0x0160006e || (word & 0x0ff000f0) == 0x01400070 ||
        (is_data_processing && bit(word, 20) && field(word, 15, 12) == PC))
        return MODE_SWITCH;
    if (group < 4 && field(word, 15, 12) == SP && is_data_processing)
        return field(word, 19, 16) == SP && field(word, 24, 21) != MOV ? STACK_STEP : STACK_START;
    return group <= 4 && field(word, 19, 16) == SP && bit(word, 21) ? STACK_STEP : ORDINARY;
}

static uint32_t neon_element_size(uint32_t word)
{
    bool is_one_lane = bit(word, 23) && field(word, 11, 10) != 3;

    return 1U << (is_one_lane ? field(word, 11, 10) : field(word, 7, 6));
}

struct instruction instruction_decode(uint32_t addr, uint32_t word)
{
    struct instruction instruction = {.addr = addr, .word = word, .kind = kind_of(word)};
    uint32_t group = field(word, 27, 25);

    if (is_neon_transfer(word))
        instruction.element_size = neon_element_size(word);
    instruction.is_doubleword = (word & 0x0e1000d0) == 0x000000d0;
    instruction.is_multiple = instruction.is_doubleword || group == 4 || group == 6;
    return instruction;
}

/* QEMU itself enforces the alignment of LDM and LDRD on the cores that have Thumb-2. */
uint32_t instruction_from_thumb(uint16_t first, uint16_t second, size_t size)
{
    uint32_t word = (uint32_t)first << 16 | second;
    bool is_wide = first >= 0xe800;

    if (is_wide && size == sizeof first) /* half of a BL or BLX, before Thumb-2 */
        return NOP;
    if ((word & 0xff100000) == 0xf9000000) /* NEON load or store */
        return word ^ 0x0d000000;
    if ((word & 0xef000000) == 0xef000000) /* the rest of NEON */
        return 0xf2000000;
    if ((word & 0xfc000000) == 0xec000000) /* coprocessors */
        return word;
    if ((word & 0xffffff80) == 0xf3bf8f00) /* barriers */
        return 0xf57ff000 | field(word, 7, 0);
    if (is_wide ? field(first, 3, 0) == SP : field(first, 15, 12) == 0xb)
        return ADD_SP_SP_0;
    return NOP;
}

bool instruction_passes_condition(uint32_t word, uint32_t cpsr)
{
    bool n = bit(cpsr, 31), z = bit(cpsr, 30), c = bit(cpsr, 29), v = bit(cpsr, 28);
    const bool holds[] = {z, c, n, v, c && !z, n == v, n == v && !z};
    bool is_in_it_block = field(cpsr, 26, 25) || field(cpsr, 11, 10);
    uint32_t condition = is_in_it_block ? field(cpsr, 15, 12) : field(word, 31, 28);

    return condition >> 1 == 7 || holds[condition >> 1] != bit(condition, 0);
}
