/* The few ARM and Thumb-2 instructions by which Linux's entry code gives its addresses away. */
#ifndef HOST_KERNEL_CODE_H
#define HOST_KERNEL_CODE_H

#include "host/util/bytes.h"

/* BE8 has big-endian data and little-endian instructions; the older BE32 has both big-endian. */
enum byte_order { ORDER_LITTLE, ORDER_BE8, ORDER_BE32 };

struct code {
    struct span bytes;
    enum byte_order order;
};

enum { REGISTER_SP = 13, REGISTER_LR = 14, REGISTER_PC = 15 };

enum operation_kind {
    OPERATION_OTHER,
    OPERATION_AND,          /* target = source & value */
    OPERATION_OR,           /* target = source | value; in ARM only */
    OPERATION_ADD,          /* target = source + value */
    OPERATION_SUBTRACT,     /* target = source - value */
    OPERATION_ADDRESS,      /* target = the address of the byte at offset `value` */
    OPERATION_LOAD_LITERAL, /* target = value */
    OPERATION_LOAD_LIST,    /* each register with a bit in `value` = the next word from source */
};

struct operation {
    enum operation_kind kind;
    unsigned target, source; /* registers */
    uint32_t value;
    size_t size;
};

/* Words past the end are 0. A Thumb-2 instruction has its first halfword in the low half. */
uint32_t code_instruction(struct code code, size_t offset);
uint32_t code_data(struct code code, size_t offset);

/* Conditional instructions are OPERATION_OTHER. */
struct operation code_decode(struct code code, size_t offset, bool is_thumb);

/* Where the ARM instruction at `offset` may branch to, other than by a call; or 0. */
uint32_t code_branch_target(uint32_t instruction, size_t offset);

/* Whether an ARM instruction may compute or load a new value for the register. */
bool code_may_write(uint32_t instruction, unsigned target);

#endif
