/*
 * Runs a batch of trials on the stub's own decoder objects. Each buffer has unmapped memory at one
 * end and guard bytes at the other, in turn. Without FEATURE_UNALIGNED, misalignment traps.
 */
#include <string.h>

#include "boot/cpu/arm.h"
#include "qemu/guest/rig/memory.h"
#include "tests/decoders/trial.h"

enum { SECTIONS = 4096, CACHED_SECTION_FOR_ALL = 0xc0e, DOMAIN_CLIENT = 1 };
enum { GUARD_SIZE = 1024, GUARD_BYTE = 0x5c };

decode_function codec_decode;
bool neon_enable(uint32_t saved[2]);
void rig_main(uint32_t features, struct batch *batch);

static uint32_t page_table[SECTIONS] __attribute__((aligned(sizeof(uint32_t) * SECTIONS)));
static struct guard {
    uint8_t *start;
    uint32_t size;
} guards[BUFFER_COUNT][2];
static bool hugs_top;

static uint32_t buffer_area(enum buffer buffer)
{
    return BUFFERS_START + (uint32_t)buffer * BUFFER_SPACING;
}

uint8_t *buffer_open(enum buffer buffer, uint32_t size, uint32_t alignment)
{
    uint32_t bottom = buffer_area(buffer);
    uint32_t top = bottom + BUFFER_SPACING - MIB;
    uint32_t start = hugs_top ? (top - size) & -alignment : bottom;
    struct guard *guard = guards[buffer];

    guard[0] = (struct guard){pointer_to(start - GUARD_SIZE), hugs_top ? GUARD_SIZE : 0};
    guard[1] = (struct guard){pointer_to(start + size), hugs_top ? top - start - size : GUARD_SIZE};
    for (int side = 0; side < 2; side++)
        memset(guard[side].start, GUARD_BYTE, guard[side].size);
    return pointer_to(start);
}

bool buffer_close(enum buffer buffer)
{
    for (int side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < guards[buffer][side].size; i++) {
            if (guards[buffer][side].start[i] != GUARD_BYTE)
                return false;
        }
    }
    return true;
}

static void enable_mmu(uint32_t features)
{
    uint32_t alignment =
        features & FEATURE_UNALIGNED ? CONTROL_V6_UNALIGNED : CONTROL_CHECK_ALIGNMENT;

    for (uint32_t i = 0; i < SECTIONS; i++)
        page_table[i] = i * MIB | CACHED_SECTION_FOR_ALL;
    page_table[STACK_START / MIB - 1] = 0;
    for (enum buffer buffer = 0; buffer <= BUFFER_COUNT; buffer++)
        page_table[buffer_area(buffer) / MIB - 1] = 0;
    CP15_WRITE(TTBR0, page_table);
    CP15_WRITE(DACR, DOMAIN_CLIENT);
    CP15_WRITE(SCTLR, CP15_READ(SCTLR) | CONTROL_MMU | alignment);
}

void rig_main(uint32_t features, struct batch *batch)
{
    uint32_t saved[2];

    enable_mmu(features);
    if (features & FEATURE_NEON)
        neon_enable(saved);
    for (uint32_t i = 0; i < batch->trial_count; i++) {
        hugs_top = i % 2;
        trial_run(batch, &batch->trials[i], codec_decode, features);
    }
}
