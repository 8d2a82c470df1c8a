#include "boot/console.h"

#include "boot/cpu/arm.h"
#include "lib/image/part.h"

/* At 50 ns a read, 50 ms: a full 32-byte FIFO drains in 33 ms at 9600 baud. */
enum { MAX_POLLS = 1 << 20, SEMIHOSTING_WRITE_CHARACTER = 3 };

PART(semihosting) static void semihosting_put(char character)
{
    register uint32_t operation __asm__("r0") = SEMIHOSTING_WRITE_CHARACTER;
    register const char *argument __asm__("r1") = &character;

    __asm__ volatile("svc 0x123456" : "+r"(operation) : "r"(argument) : "lr", "memory");
}

static uint32_t read_status(const struct uart *console)
{
    const volatile void *status = pointer_to(console->status_addr);

    return console->width == 4   ? *(const volatile uint32_t *)status
           : console->width == 2 ? *(const volatile uint16_t *)status
                                 : *(const volatile uint8_t *)status;
}

void console_put(struct uart *console, char character)
{
    volatile void *data = pointer_to(console->data_addr);

    if (console->width == UART_SEMIHOSTING)
        semihosting_put(character);
    if (console->width == UART_SEMIHOSTING || console->width == UART_NONE)
        return;
    for (int polls = 0; (read_status(console) & console->ready_mask) != console->ready_value;) {
        /* One wait is enough to know that this UART is never ready. */
        if (++polls == MAX_POLLS)
            console->ready_mask = console->ready_value = 0;
    }
    if (console->width == 4)
        *(volatile uint32_t *)data = (uint8_t)character;
    else if (console->width == 2)
        *(volatile uint16_t *)data = (uint8_t)character;
    else
        *(volatile uint8_t *)data = (uint8_t)character;
}
