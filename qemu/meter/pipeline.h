/* When each instruction issues, and what its delay is charged to. */
#ifndef QEMU_METER_PIPELINE_H
#define QEMU_METER_PIPELINE_H

#include "qemu/meter/core.h"

/* Cycles so far: the sum of what all instructions have been charged. */
extern uint64_t pipeline_cycles;

/* Times instructions that have just run, and went on to `next`. */
void pipeline_run(struct insn *insns, size_t count, uint32_t next);

#endif
