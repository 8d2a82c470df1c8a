/* As much decoding of instructions as the rules need. */
#ifndef QEMU_CHECKER_INSTRUCTION_H
#define QEMU_CHECKER_INSTRUCTION_H

#include <stddef.h>

#include "qemu/checker/checker.h"

enum instruction_kind {
    ORDINARY,
    CP15_WRITE,
    CP15_READ,
    OTHER_COPROCESSOR,
    VFP_OR_NEON,
    DATA_BARRIER,
    INSTRUCTION_BARRIER,
    MODE_SWITCH,
    STACK_STEP,  /* may move SP from where it was */
    STACK_START, /* sets SP from another register */
};

struct instruction {
    uint32_t addr, word;
    enum instruction_kind kind;
    uint32_t element_size; /* of a NEON load or store, which QEMU may merge; else 0 */
    bool is_doubleword;    /* LDRD or STRD */
    bool is_multiple;      /* needs word alignment on any core */
};

struct instruction instruction_decode(uint32_t addr, uint32_t word);

/* An ARM instruction that is the same to the rules. `second` is 0 for a narrow one. */
uint32_t instruction_from_thumb(uint16_t first, uint16_t second, size_t size);
bool instruction_passes_condition(uint32_t word, uint32_t cpsr);

#endif
