#include "qemu/guest/sample/sample.h"

/* An undefined instruction in both ARM and Thumb state. */
#define INIT_POISON 0xe7fddef0

extern const char _text[];
extern const initcall_t __initcall_start[], __initcall_end[];
extern uint32_t __init_begin[], __init_end[];

struct entry_state entry;

/* Defined first and linked first, so only the table's order can make it run last. */
static void __init sample_late_init(void)
{
    report_text("initcall", __func__);
}
late_initcall(sample_late_init);

static void __exit sample_exit(void)
{
    report_text("exitcall", __func__);
}
exitcall(sample_exit);

static void __init cpu_init(void)
{
    report_text("initcall", __func__);
    report_number("start", (uintptr_t)_text);
    report_number("r0", entry.r0);
    report_number("r1", entry.r1);
    report_number("r2", entry.r2);
    report_number("cpsr", entry.cpsr);
    report_number("sctlr", entry.sctlr);
    report_number("image_crc", entry.image_crc);
}
early_initcall(cpu_init);

static void __init run_initcalls(void)
{
    for (const initcall_t *call = __initcall_start; call < __initcall_end; call++)
        (*call)();
}

static void free_init_memory(void)
{
    uint32_t size = 0;

    for (uint32_t *word = __init_begin; word < __init_end; word++, size += sizeof *word)
        *word = INIT_POISON;
    report_number("freed_start", (uintptr_t)__init_begin);
    report_number("freed_size", size);
}

void start_kernel(const struct entry_state *state)
{
    entry = *state;
    run_initcalls();
    free_init_memory();
    semihosting_exit();
}
