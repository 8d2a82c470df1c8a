/* The core's control registers and barriers, and when a change to them has taken effect. */
#ifndef QEMU_CHECKER_SYSTEM_H
#define QEMU_CHECKER_SYSTEM_H

#include "qemu/checker/tables.h"

/* Call these two while the loader runs too. `value` is what the MCR writes or the MRC has read. */
void system_cp15(uint32_t instruction, uint32_t value);
void system_set_mode(uint32_t cpsr);

void system_start(void);
void system_dsb(void);
void system_isb(void);

void system_check_fetch(uint32_t addr);
void system_check_vfp(void);

/* Where a load or store goes. */
struct mapping system_access(uint32_t addr, bool is_store);

/* Why an unaligned LDR or STR goes wrong now, or NULL. */
const char *system_unaligned_hazard(struct mapping mapping);
void system_check_handover(void);

/* How often the stub has turned the MMU and the D-cache on. */
unsigned system_cached_phases(void);

#endif
