#include "boot/console.h"

#include "boot/registers.h"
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
    return register_read(console->status_addr, console->width);
}

void console_put(struct uart *console, char character)
{
    if (console->width == UART_SEMIHOSTING)
        semihosting_put(character);
    if (console->width == UART_SEMIHOSTING || console->width == UART_NONE)
        return;
    for (int polls = 0; (read_status(console) & console->ready_mask) != console->ready_value;) {
        /* One wait is enough to know that this UART is never ready. */
        if (++polls == MAX_POLLS)
            console->ready_mask = console->ready_value = 0;
    }
    register_write(console->data_addr, console->width, (uint8_t)character);
}

void console_print(struct uart *console, const char *text)
{
    for (; *text; text++)
        console_put(console, *text);
}

/* UARTs differ in how they say that they are empty, so this only lets the time pass. */
void console_drain(const struct uart *console)
{
    if (console->width == UART_SEMIHOSTING || console->width == UART_NONE)
        return;
    for (int polls = 0; polls < MAX_POLLS; polls++)
        read_status(console);
}
