/* The branch predictor. */
#ifndef QEMU_METER_PREDICTOR_H
#define QEMU_METER_PREDICTOR_H

#include "qemu/meter/core.h"

enum outcome { FREE, BUBBLE, MISPREDICTED };

/* Learns that `branch` led to `target`, and says what that cost. */
enum outcome predict(const struct insn *branch, uint32_t target);

#endif
