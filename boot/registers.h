/* Reading and writing a device's registers. Sizes are 1, 2 or 4 bytes. */
#ifndef BOOT_REGISTERS_H
#define BOOT_REGISTERS_H

#include "boot/cpu/arm.h"
#include "lib/image/writes.h"

static inline uint32_t register_read(uint32_t addr, uint32_t size)
{
    const volatile void *place = pointer_to(addr);

    return size == 4   ? *(const volatile uint32_t *)place
           : size == 2 ? *(const volatile uint16_t *)place
                       : *(const volatile uint8_t *)place;
}

static inline void register_write(uint32_t addr, uint32_t size, uint32_t value)
{
    volatile void *place = pointer_to(addr);

    if (size == 4)
        *(volatile uint32_t *)place = value;
    else if (size == 2)
        *(volatile uint16_t *)place = (uint16_t)value;
    else
        *(volatile uint8_t *)place = (uint8_t)value;
}

/* Makes the image's writes for this occasion, in order. Returns whether it has any. */
bool registers_write(enum occasion occasion);

#endif
