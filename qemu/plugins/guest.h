/* The guest's registers and RAM, by functions outside QEMU's plugin interface. */
#ifndef QEMU_PLUGINS_GUEST_H
#define QEMU_PLUGINS_GUEST_H

#include <stdint.h>

enum { SP = 13, LR = 14, PC = 15, CPSR = 25 };

/* Of the first core, before an instruction. Sure to be up to date only at the start of a block. */
uint32_t guest_register(unsigned index);

/* At a physical address. */
uint32_t guest_word(uint32_t addr);

#endif
