/* Bits of the ARM architecture, for C and assembly. */
#ifndef BOOT_CPU_ARM_H
#define BOOT_CPU_ARM_H

#define PSR_MODE 0x1f
#define PSR_SVC 0x13
#define PSR_ABORT 0x17
#define PSR_HYP 0x1a
#define PSR_UNDEFINED 0x1b
#define PSR_MASK_INTERRUPTS 0xc0
#define PSR_MASK_ABORTS 0x100
#define PSR_BIG_ENDIAN 0x200

/* SCTLR, and HSCTLR where it has them. */
#define CONTROL_MMU (1 << 0)
#define CONTROL_CHECK_ALIGNMENT (1 << 1)
#define CONTROL_DCACHE (1 << 2)
#define CONTROL_WRITE_BUFFER (1 << 3)
#define CONTROL_PREDICT_BRANCHES (1 << 11)
#define CONTROL_ICACHE (1 << 12)
#define CONTROL_HIGH_VECTORS (1 << 13)
#define CONTROL_WRITABLE_NOT_EXECUTABLE (3 << 19)
#define CONTROL_V6_UNALIGNED (1 << 22)
#define CONTROL_V6_DESCRIPTORS (1 << 23)
#define CONTROL_BIG_ENDIAN (1 << 25)
#define CONTROL_REMAP (3 << 28) /* TRE and AFE, which give descriptors other meanings */
#define CONTROL_THUMB_VECTORS (1 << 30)

#ifdef __ASSEMBLER__
/* clang-format off */
#define FUNCTION(name) .globl name; .type name, %function; name:
/* clang-format on */
#else

#include <stdint.h>

/* Coprocessor registers, as opcode 1 and the rest. */
#define MIDR "0", "c0, c0, 0"
#define ID_PFR1 "0", "c0, c1, 1"
#define ID_MMFR0 "0", "c0, c1, 4"
#define ID_MMFR1 "0", "c0, c1, 5"
#define CLIDR "1", "c0, c0, 1"
#define SCTLR "0", "c1, c0, 0"
#define HSCTLR "4", "c1, c0, 0"
#define TTBR0 "0", "c2, c0, 0"
#define TTBCR "0", "c2, c0, 2"
#define DACR "0", "c3, c0, 0"
#define VBAR "0", "c12, c0, 0"
#define HVBAR "4", "c12, c0, 0"

#define CP15_READ(name) CP15_READ_(name)
#define CP15_READ_(opcode, rest)                                                                   \
    ({                                                                                             \
        uint32_t value_;                                                                           \
        __asm__ volatile("mrc p15, " opcode ", %0, " rest : "=r"(value_));                         \
        value_;                                                                                    \
    })
#define CP15_WRITE(name, value) CP15_WRITE_(name, value)
#define CP15_WRITE_(opcode, rest, value)                                                           \
    __asm__ volatile("mcr p15, " opcode ", %0, " rest : : "r"(value) : "memory")

static inline uint32_t current_mode(void)
{
    uint32_t status;

    __asm__ volatile("mrs %0, cpsr" : "=r"(status));
    return status & PSR_MODE;
}

/* The stub only ever maps an address to itself. */
static inline void *pointer_to(uint32_t addr)
{
    return (void *)(uintptr_t)addr;
}

static inline uint32_t address_of(const void *pointer)
{
    return (uint32_t)(uintptr_t)pointer;
}

#endif
#endif
