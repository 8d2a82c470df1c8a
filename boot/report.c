#include "boot/report.h"

#include <stdarg.h>

#include "boot/console.h"
#include "boot/reset.h"
#include "boot/work_area.h"
#include "lib/image/part.h"
#include "lib/params/text.h"

static void take_stored_console(struct boot *boot)
{
    if (boot->console.width == UART_NONE &&
        piggy_data.console_check == format_console_check(&piggy_data.console))
        boot->console = piggy_data.console;
}

void report_find_console(struct boot *boot)
{
    if (!(piggy_data.flags & FLAG_CONSOLE_IS_FALLBACK))
        take_stored_console(boot);
    for (int i = 0; i < 2 && boot->console.width == UART_NONE; i++) {
        uint32_t addr = boot->console_trees[i];

        /* The tree may be the broken thing. If reading it traps, the next report skips it. */
        boot->console_trees[i] = 0;
        if (addr && addr % 4 == 0 && is_readable(addr) && tree_is_likely(pointer_to(addr)))
            uart_of_tree(&boot->console, pointer_to(addr));
    }
    take_stored_console(boot);
}

PART(banner) void report_progress(struct boot *boot, const char *text)
{
    if (!(piggy_data.flags & FLAG_BANNER))
        return;
    report_find_console(boot);
    console_print(&boot->console, text);
}

static void print_failure_and_halt(struct boot *boot)
{
    const uint32_t *number = boot->failure.numbers;

    work_area_disable_mmu(boot);
    report_find_console(boot);
    /* If the console itself traps, there is no more to be done. */
    if (!boot->failure.is_printed) {
        boot->failure.is_printed = true;
        console_print(&boot->console, "\r\npiggy: ");
        for (const char *format = boot->failure.format; *format; format++) {
            char text[HEX_DIGITS + 1] = {*format};

            if (*format == '%') {
                text_put_hex(text, *number++, 'a');
                format += sizeof "08x" - 1;
            }
            console_print(&boot->console, text);
        }
        console_print(&boot->console, "\r\n");
    }
    reset_board(boot);
    for (;;)
        ;
}

void report_failure(const char *format, ...)
{
    struct boot *boot = current_boot;
    uint32_t *number = boot->failure.numbers;
    va_list numbers;

    /* A second failure is only a consequence of the first. */
    if (!boot->failure.format) {
        boot->failure.format = format;
        va_start(numbers, format);
        while (*format) {
            if (*format++ == '%')
                *number++ = va_arg(numbers, uint32_t);
        }
        va_end(numbers);
    }
    /* The search for a console needs the stack that the callers have used. */
    jump_with_stack(boot, (uint32_t)(uintptr_t)print_failure_and_halt);
}

void report_exception(uint32_t mode, uint32_t pc, uint32_t data_addr)
{
    if (mode == PSR_ABORT)
        report_failure("unexpected abort at %08x, accessing %08x", pc, data_addr);
    report_failure(mode == PSR_UNDEFINED ? "unexpected undefined instruction at %08x"
                                         : "unexpected exception at %08x",
                   pc);
}
