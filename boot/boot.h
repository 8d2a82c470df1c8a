/* The state of a boot. It starts on the first stack, and goes with the stub to its work area. */
#ifndef BOOT_BOOT_H
#define BOOT_BOOT_H

#include "boot/cpu/arm.h"
#include "boot/cpu/cpu.h"
#include "boot/trace.h"
#include "lib/plan/handover.h"

struct failure {
    const char *format;
    uint32_t numbers[4];
    bool is_printed;
};

struct boot {
    _Alignas(8) uint32_t machine_id; /* aligned as the stack below it must be */
    uint32_t params_addr;            /* r2 */
    struct cpu cpu;
    struct uart console;
    uint32_t console_trees[2]; /* where a tree might name the console; 0 once tried */
    struct failure failure;
    bool has_moved_all;
    struct {
        uint8_t loaders_conduit; /* enum psci_conduit */
        uint8_t steps_begun;
    } reset;
    struct handover handover;
    struct layout layout;
    struct plan plan;
    struct trace trace;
};

/* In this copy of the stub. */
extern const struct piggy_header stub_header __asm__("_start");
extern const struct descriptor piggy_data;
extern struct boot *current_boot;

/* In head.S. Calls `addr` with `boot`, on the stack that lies below that. */
__attribute__((noreturn)) void jump_with_stack(struct boot *boot, uint32_t addr);

/*
 * In loader.c: finds the params, checks them, and fills in boot->handover and boot->layout.
 * Not inlined, so that its frame and the planner's share the first stack.
 */
__attribute__((noinline)) void loader_survey(struct boot *boot);

#endif
