/* Where the stub runs once there is a plan: out of everything's way, and aligned for the MMU. */
#ifndef BOOT_WORK_AREA_H
#define BOOT_WORK_AREA_H

#include "boot/boot.h"
#include "boot/cpu/mmu.h"

enum {
    WORK_STACK_SIZE =
        WORK_AREA_OVERHEAD - sizeof(struct mmu_tables) - CMDLINE_BUFFER_SIZE - sizeof(struct boot),
};

struct work_area {
    struct mmu_tables tables;
    char cmdline[CMDLINE_BUFFER_SIZE];
    uint8_t stack[WORK_STACK_SIZE];
    struct boot boot;
    uint8_t stub[];
};

_Static_assert(sizeof(struct work_area) == WORK_AREA_OVERHEAD, "the planner reserves this much");
_Static_assert(WORK_STACK_SIZE >= 4096 && WORK_STACK_SIZE % 8 == 0, "decoders may use 2 KiB");

/* Once the stub has left the file. */
static inline struct work_area *work_area_of(struct boot *boot)
{
    return (struct work_area *)((uint8_t *)boot - offsetof(struct work_area, boot));
}

/*
 * With the MMU off, copies `boot` to `place`. It then maps all that the plan uses, copies the stub,
 * unpacks the overlay, and goes on in boot_in_work_area, with which that begins.
 */
__attribute__((noreturn)) void work_area_enter(const struct boot *boot, struct range place);
__attribute__((noreturn, used, section(".overlay"))) void boot_in_work_area(struct boot *boot);

/* A memmove for large blocks. */
void work_area_move(const struct boot *boot, uint32_t to, struct range from);

/* Cleans all that the plan writes. Does nothing if the MMU is off. */
void work_area_disable_mmu(struct boot *boot);

#endif
