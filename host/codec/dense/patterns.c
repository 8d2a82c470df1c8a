#include "host/codec/dense/patterns.h"

/* clang-format off */
static const struct pattern arm[] = {
    {0xf0000000, 0xf0000000, 0xfff00000, 0x000ff000, 0, false},
    /* B and BL */
    {0xff000000, 0xea000000, 0xff000000, 0, DENSE_ARM_BRANCH, true},
    {0x0f000000, 0x0a000000, 0xff000000, 0, DENSE_ARM_BRANCH, false},
    {0x0f000000, 0x0b000000, 0xff000000, 0, DENSE_ARM_CALL, false},
    /* LDR from a pool, MOVW, MOVT */
    {0x0fff0000, 0x059f0000, 0xffff0000, 0x0000f000, DENSE_ARM_LOAD, false},
    {0x0ff00000, 0x03000000, 0xfff00000, 0x0000f000, DENSE_ARM_MOVW, false},
    {0x0ff00000, 0x03400000, 0xfff00000, 0x0000f000, DENSE_ARM_MOVT, false},
    /* POP, LDM from a frame, BX, PUSH, other LDM and STM */
    {0xffff0000, 0xe8bd0000, 0xffff0000, 0x0000ffff, 0, true},
    {0xffff0000, 0xe89d0000, 0xffff0000, 0x0000ffff, 0, true},
    {0xffff0000, 0xe12f0000, 0xffff0000, 0x0000ffff, 0, true},
    {0x0fff0000, 0x092d0000, 0xffff0000, 0x0000ffff, 0, false},
    {0x0e000000, 0x08000000, 0xfff00000, 0x000f0000, 0, false},
    /* MOV and MVN, then the comparisons */
    {0x0faf0000, 0x01a00000, 0xffff0000, 0x0000ffff, 0, false},
    {0x0faf0000, 0x03a00000, 0xffff0000, 0x0000f000, 0, false},
    {0x0d900000, 0x01100000, 0xfff00000, 0x000f0000, 0, false},
    /* Whatever is based on SP; LDR, STR, and the rest */
    {0xf00f0000, 0xe00d0000, 0xffff0000, 0x0000f000, 0, false},
    {0x0c100000, 0x04100000, 0xfff00000, 0x000ff000, 0, false},
    {0x0c100000, 0x04000000, 0xfff00000, 0x000ff000, 0, false},
    {0x00000000, 0x00000000, 0xfff00000, 0x000ff000, 0, false},
};

static const struct pattern thumb[] = {
    /* Wide branches; the first row is the control instructions among them. */
    {0xfb80d000, 0xf3808000, 0xffc0d000, 0x003f0000, 0, false},
    {0xf800d000, 0xf0008000, 0xfbc0d000, 0, DENSE_THUMB_BRANCH20, false},
    {0xf800d000, 0xf0009000, 0xf800d000, 0, DENSE_THUMB_BRANCH24, true},
    {0xf800d000, 0xf000d000, 0xf800d000, 0, DENSE_THUMB_CALL, false},
    {0xf8008000, 0xf0008000, 0xff008000, 0x00ff0000, 0, false},
    {0xfbf00000, 0xf2400000, 0xfbf08000, 0x00000f00, DENSE_THUMB_MOVW, false},
    {0xfbf00000, 0xf2c00000, 0xfbf08000, 0x00000f00, DENSE_THUMB_MOVT, false},
    /* Wide: TST and CMP, other immediates, POP, PUSH, LDRD and STRD, loads, stores, registers */
    {0xfbf00000, 0xf0100000, 0xfff00000, 0x000f0f00, 0, false},
    {0xfbf00000, 0xf1b00000, 0xfff00000, 0x000f0f00, 0, false},
    {0xfbf00000, 0xf0400000, 0xfff00000, 0x000f0f00, 0, false},
    {0xf8000000, 0xf0000000, 0xfff00000, 0x000f0f00, 0, false},
    {0xfff00000, 0xe8b00000, 0xfff00000, 0x000f0000, 0, true},
    {0xfe400000, 0xe8000000, 0xfff00000, 0x000f0000, 0, false},
    {0xfe000000, 0xe8000000, 0xfff00000, 0x000fff00, 0, false},
    {0xfe100000, 0xf8100000, 0xfff00000, 0x000ff000, 0, false},
    {0xfe100000, 0xf8000000, 0xfff00000, 0x000ff000, 0, false},
    {0xf8000000, 0xe8000000, 0xfff00000, 0x000f0f00, 0, false},
    {0xf8000000, 0xf8000000, 0xfff00000, 0x000f0f00, 0, false},
    /* Narrow branches, CBZ, LDR from a pool, POP with PC, BX, PUSH, IT */
    {0xf8000000, 0xe0000000, 0xf8000000, 0, DENSE_THUMB_BRANCH11, true},
    {0xfe000000, 0xde000000, 0xff000000, 0, 0, false},
    {0xf0000000, 0xd0000000, 0xff000000, 0, DENSE_THUMB_BRANCH8, false},
    {0xf5000000, 0xb1000000, 0xfd000000, 0, 0, false},
    {0xf8000000, 0x48000000, 0xff000000, 0, DENSE_THUMB_LOAD, false},
    {0xff000000, 0xbd000000, 0xff000000, 0, 0, true},
    {0xffc00000, 0x47400000, 0xffc00000, 0, 0, true},
    {0xfe000000, 0xb4000000, 0xff000000, 0, 0, false},
    {0xff000000, 0xbf000000, 0xff000000, 0, 0, false},
    {0xf0000000, 0xb0000000, 0xff000000, 0, 0, false},
    /* MOV, TST and CMP, other operations on two registers */
    {0xff000000, 0x46000000, 0xff800000, 0, 0, false},
    {0xff000000, 0x42000000, 0xffc00000, 0, 0, false},
    {0xf8000000, 0x40000000, 0xff000000, 0, 0, false},
    /* A register and eight bits: MOVS, CMP, ADDS and SUBS, the stack */
    {0xf8000000, 0x20000000, 0xf8000000, 0, 0, false},
    {0xf8000000, 0x28000000, 0xf8000000, 0, 0, false},
    {0xf0000000, 0x30000000, 0xf8000000, 0, 0, false},
    {0xf0000000, 0x90000000, 0xf8000000, 0, 0, false},
    {0xe0000000, 0xa0000000, 0xf8000000, 0, 0, false},
    {0xe0000000, 0xc0000000, 0xf8000000, 0, 0, false},
    /* Two registers and five bits: shifts and sums, loads, stores */
    {0xe0000000, 0x00000000, 0xf8000000, 0, 0, false},
    {0x08000000, 0x08000000, 0xf8000000, 0, 0, false},
    {0x00000000, 0x00000000, 0xf8000000, 0, 0, false},
};

/* Stand-ins for the rows above with the same test, in which a short offset is one more field. */
static const struct pattern plain_thumb[] = {
    {0xf800d000, 0xf0008000, 0xffc0d000, 0x003f0000, 0, false},
    {0xfff00000, 0xe8b00000, 0xfff00000, 0x000f0000, 0, false},
    {0xf8000000, 0xe0000000, 0xf8000000, 0, 0, false},
    {0xf0000000, 0xd0000000, 0xff000000, 0, 0, false},
    {0xf8000000, 0x48000000, 0xff000000, 0, 0, false},
    {0xff000000, 0xbd000000, 0xff000000, 0, 0, false},
    {0xffc00000, 0x47400000, 0xffc00000, 0, 0, false},
};

static const struct pattern words[] = {
    {0xffff0000, 0x00000000, 0xffff0000, 0x0000ffff, 0, false},
    {0xffff0000, 0xffff0000, 0xffff0000, 0x0000ffff, 0, false},
    {0x00000000, 0x00000000, 0xff000000, 0x00ff0000, 0, false},
};

static const struct pattern narrow = {0, 0, 0, 0, 0, false};
static const struct pattern wide = {0, 0, 0, 0x00ff0000, 0, false};
static const struct pattern pointer = {0, 0, 0xf0000000, 0, DENSE_POINTER, false};

/* What tends to differ between two units that are otherwise alike. Each list ends with zeros. */
static const struct patch arm_patches[] = {
    /* An offset, a small one, Rd, Rn, Rm, some of those together, and the operation */
    {4, 0x00000fff}, {4, 0x000000ff}, {4, 0x0000f000}, {4, 0x000f0000}, {4, 0x0000000f},
    {4, 0x000ff000}, {4, 0x0000f00f}, {4, 0x0000ffff}, {4, 0x000f000f}, {4, 0x000f0fff}, {4, 0x000fffff}, {4, 0x00f00000}, {0},
};
static const struct patch thumb_patches[] = {
    /* Narrow: the low register, the next, both, an offset, a byte, the high register, MOV's source */
    {2, 0x00070000}, {2, 0x00380000}, {2, 0x003f0000}, {2, 0x07c00000}, {2, 0x00ff0000},
    {2, 0x07000000}, {2, 0x00780000},
    /* Wide: an offset, Rt, Rn, Rd, Rn and Rt */
    {4, 0x00000fff}, {4, 0x0000f000}, {4, 0x000f0000}, {4, 0x00000f00}, {4, 0x000ff000}, {0},
};
static const struct patch word_patches[] = {
    {4, 0x000000ff}, {4, 0x0000ff00}, {4, 0x00ff0000}, {4, 0x0000ffff}, {0},
};
/* clang-format on */

const struct pattern *dense_pattern(enum region region, uint32_t word)
{
    const struct pattern *pattern = region == REGION_ARM     ? arm
                                    : region == REGION_THUMB ? thumb
                                                             : words;

    while ((word & pattern->test_mask) != pattern->test_bits)
        pattern++;
    return pattern;
}

const struct pattern *dense_plain_thumb_pattern(const struct pattern *pattern)
{
    for (size_t i = 0; i < sizeof plain_thumb / sizeof *plain_thumb; i++) {
        if (plain_thumb[i].test_mask == pattern->test_mask &&
            plain_thumb[i].test_bits == pattern->test_bits)
            return &plain_thumb[i];
    }
    return pattern;
}

const struct pattern *dense_general_pattern(uint32_t size)
{
    return size == 2 ? &narrow : &wide;
}

const struct pattern *dense_pointer_pattern(void)
{
    return &pointer;
}

const struct patch *dense_patches(enum region region)
{
    return region == REGION_ARM     ? arm_patches
           : region == REGION_THUMB ? thumb_patches
                                    : word_patches;
}
