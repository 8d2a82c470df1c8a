/* An instruction, as far as its timing goes. */
#ifndef QEMU_METER_INSN_H
#define QEMU_METER_INSN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "qemu/plugins/guest.h"

enum kind {
    SIMPLE_ALU,     /* with an immediate, or a plain move */
    ALU,            /* with two registers */
    SHIFT,          /* a move through the shifter, or a bit field */
    SHIFTED_ALU,    /* an operand is shifted by a constant */
    VARIABLE_SHIFT, /* a move, shifted by a register */
    VARIABLE_ALU,   /* an operand is shifted by a register */
    SHORT_MULTIPLY,
    MULTIPLY,
    LONG_MULTIPLY,
    DIVIDE,
    BRANCH,
    SYSTEM,
    MAINTENANCE, /* of a cache, by address or by set and way */
    VECTOR,
    TO_VECTOR,
    FROM_VECTOR,
    PRELOAD, /* from here on, they access memory */
    LOAD,
    NARROW_LOAD,
    MULTIPLE_LOAD,
    VECTOR_LOAD,
    STORE, /* from here on, they write it */
    MULTIPLE_STORE,
    VECTOR_STORE,
    KINDS
};

enum flow { STRAIGHT, DIRECT, INDIRECT, RETURN };

/* Bits of a register set: r0-r15, the flags, d0-d31. */
enum { FLAGS = 16, D0 = 17, REGISTERS = D0 + 32, NO_REGISTER = -1 };
#define BIT(number) ((uint64_t)1 << (number))

/* Where cycles go. */
enum cause { ISSUE, INTERLOCK, BRANCHES, LOADS, STORES, FETCHES, TLB, UNCACHED, CLEANING, CAUSES };

struct insn {
    uint64_t reads, reads_early; /* early: into the shifter or the address adder */
    uint64_t writes, writes_back;
    uint32_t address;
    uint8_t size, kind, flow, passes; /* passes: 2 for a Q register */
    bool is_conditional, is_call, sets_control;
    /* base + offset +- (index << scale). Another kind of shift has scale 31. */
    int8_t base, index;
    uint8_t scale;
    bool subtracts;
    int32_t offset;
    /* What the present run of it touches; for sets_control, `low` is the value. */
    uint32_t low, high;

    uint64_t runs, cycles[CAUSES];
    uint32_t encoding;
    char text[48];
};

/* Fills in `count` zeroed instructions. False if the code is not understood. */
bool decode(struct insn *insns, size_t count, const uint8_t *code, size_t size, uint32_t address,
            bool is_thumb);

#endif
