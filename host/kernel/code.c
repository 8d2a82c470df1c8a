/* Encodings are those of the ARMv7-A Architecture Reference Manual, chapters A5 and A6. */
#include "host/kernel/code.h"

uint32_t code_instruction(struct code code, size_t offset)
{
    return (code.order == ORDER_BE32 ? span_be32 : span_le32)(code.bytes, offset);
}

uint32_t code_data(struct code code, size_t offset)
{
    return (code.order == ORDER_LITTLE ? span_le32 : span_be32)(code.bytes, offset);
}

static uint32_t rotate_right(uint32_t value, uint32_t count)
{
    return value >> count | value << (-count & 31);
}

static uint32_t displaced(uint32_t pc, bool is_up, uint32_t distance)
{
    return is_up ? pc + distance : pc - distance;
}

static struct operation decode_arm(struct code code, uint32_t word, uint32_t pc)
{
    struct operation operation = {.target = word >> 12 & 15,
                                  .source = word >> 16 & 15,
                                  .value = rotate_right(word & 0xff, word >> 7 & 0x1e),
                                  .size = 4};
    bool is_up = word >> 23 & 1;

    if ((word & 0xffff0000) == 0xe28f0000 || (word & 0xffff0000) == 0xe24f0000) { /* adr */
        operation.kind = OPERATION_ADDRESS;
        operation.value = displaced(pc, is_up, operation.value);
    } else if ((word & 0xff7f0000) == 0xe51f0000) { /* ldr rT, [pc, #n] */
        operation.kind = OPERATION_LOAD_LITERAL;
        operation.value = code_data(code, displaced(pc, is_up, word & 0xfff));
    } else if ((word & 0xfff00fff) == 0xe5900000) { /* ldr rT, [rS] */
        operation.kind = OPERATION_LOAD_LIST;
        operation.value = 1U << operation.target;
    } else if ((word & 0xffd00000) == 0xe8900000) { /* ldmia */
        operation.kind = OPERATION_LOAD_LIST;
        operation.value = word & 0xffff;
    } else if (word >> 20 == 0xe3a) { /* mov, as which the assembler writes a simple literal */
        operation.kind = OPERATION_LOAD_LITERAL;
    } else if (word >> 20 == 0xe20 || word >> 20 == 0xe38) {
        operation.kind = is_up ? OPERATION_OR : OPERATION_AND;
    } else if (word >> 20 == 0xe28 || word >> 20 == 0xe24) {
        operation.kind = is_up ? OPERATION_ADD : OPERATION_SUBTRACT;
    }
    return operation;
}

static struct operation decode_wide_thumb(struct code code, uint32_t word, uint32_t pc)
{
    uint32_t second = word >> 16;
    uint32_t immediate = (word << 1 & 0x800) | (second >> 4 & 0x700) | (second & 0xff);
    uint32_t opcode = word & 0x8000fbf0;
    struct operation operation = {.target = second >> 8 & 15, .source = word & 15, .size = 4};

    if ((word & 0xff7f) == 0xf85f) { /* ldr.w rT, [pc, #n] */
        operation.kind = OPERATION_LOAD_LITERAL;
        operation.target = second >> 12;
        operation.value = code_data(code, displaced(pc, word >> 7 & 1, second & 0xfff));
    } else if ((word & 0x0ffffff0) == 0xf8d0) { /* ldr.w rT, [rS] */
        operation.kind = OPERATION_LOAD_LIST;
        operation.value = 1U << (second >> 12);
    } else if ((word & 0xffd0) == 0xe890) { /* ldmia.w */
        operation.kind = OPERATION_LOAD_LIST;
        operation.value = second;
    } else if ((opcode == 0xf200 || opcode == 0xf2a0) && operation.source == REGISTER_PC) {
        operation.kind = OPERATION_ADDRESS;
        operation.value = displaced(pc, opcode == 0xf200, immediate);
    } else if (immediate >= 0x400) { /* a rotated byte; the other constants are never addresses */
        operation.kind = opcode == 0xf000   ? OPERATION_AND
                         : opcode == 0xf100 ? OPERATION_ADD
                         : opcode == 0xf1a0 ? OPERATION_SUBTRACT
                                            : OPERATION_OTHER;
        operation.value = rotate_right(0x80 | (immediate & 0x7f), immediate >> 7);
    }
    return operation;
}

static struct operation decode_thumb(struct code code, uint32_t word, uint32_t pc)
{
    struct operation operation = {
        .target = word >> 8 & 7, .value = pc + (word & 0xff) * 4, .size = 2};

    if ((word & 0xffff) >= 0xe800)
        return decode_wide_thumb(code, word, pc);
    if ((word & 0xf800) == 0xa000) {
        operation.kind = OPERATION_ADDRESS;
    } else if ((word & 0xf800) == 0x4800) {
        operation.kind = OPERATION_LOAD_LITERAL;
        operation.value = code_data(code, operation.value);
    }
    return operation;
}

struct operation code_decode(struct code code, size_t offset, bool is_thumb)
{
    uint32_t word = code_instruction(code, offset);

    return is_thumb ? decode_thumb(code, word, ((uint32_t)offset & ~3U) + 4)
                    : decode_arm(code, word, (uint32_t)offset + 8);
}

uint32_t code_branch_target(uint32_t instruction, size_t offset)
{
    uint32_t words = ((instruction & 0xffffff) ^ 0x800000) - 0x800000;

    return (instruction >> 24 & 0xf) == 0xa ? (uint32_t)offset + 8 + words * 4 : 0;
}

bool code_may_write(uint32_t instruction, unsigned target)
{
    bool only_compares = (instruction & 0x01900000) == 0x01100000;
    bool only_stores = (instruction & 0x0e1000f0) == 0x000000b0; /* strh */
    bool computes = (instruction & 0x0c000000) == 0 && !only_compares && !only_stores;
    bool loads = (instruction & 0x0c100000) == 0x04100000;

    return (computes || loads) && (instruction >> 12 & 15) == target;
}
