/* A small kernel that reports, through semihosting, how it was entered and what it was given. */
#ifndef SAMPLE_SAMPLE_H
#define SAMPLE_SAMPLE_H

#include <stdint.h>

#include "qemu/guest/sample/init.h"

/* As head.S pushes it. */
struct entry_state {
    uint32_t r0, r1, r2, cpsr, sctlr, image_crc;
};

extern struct entry_state entry;

_Noreturn void start_kernel(const struct entry_state *state);

/* Needs no relocation, so head.S can run it on the untouched Image. */
uint32_t crc32(const void *data, uint32_t size);

/* Print "sample: KEY=VALUE". A key may come more than once. */
void report_text(const char *key, const char *text);
void report_number(const char *key, uint32_t number);
void report_initrd(uint32_t start, uint32_t size);

void semihosting_print(const char *text);
_Noreturn void semihosting_exit(void);

#endif
