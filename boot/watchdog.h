/*
 * Feeding a watchdog: making the writes of --watchdog-reg. Long steps are done in pieces, with a
 * feed after each. Without such writes all these do nothing, and give false or NULL.
 */
#ifndef BOOT_WATCHDOG_H
#define BOOT_WATCHDOG_H

#include "boot/boot.h"
#include "boot/cpu/mmu.h"
#include "lib/codec/codec.h"

void watchdog_feed(void);

/* Adds the watchdog's registers to tables that are not yet in use. */
void watchdog_map(const struct cpu *cpu, struct mmu_tables *tables);

/* As work_area_move, and as CACHE_CLEAN. Each returns whether it has done the work. */
bool watchdog_move(const struct boot *boot, uint32_t to, struct range from);
bool watchdog_clean(const struct cpu *cpu, const struct range *range);

/* Sums what is left of the buffer. */
void watchdog_sum(struct checksum_pass *pass);

/* For decode_job.pause. */
pause_function *watchdog_pause_function(void);

#endif
