#include "host/container/foreign.h"

#define PATTERN(text) text, sizeof(text) - 1

static const struct {
    size_t offset;
    const char *pattern;
    size_t size;
    const char *refusal;
} signs[] = {
    {0x38, PATTERN("ARM\x64"), "an arm64 Image, not a 32-bit ARM kernel"},
    {0x38, PATTERN("RSC\x05"), "a RISC-V Image, not a 32-bit ARM kernel"},
    {0x202, PATTERN("HdrS"), "an x86 bzImage, not a 32-bit ARM kernel"},
    {0, PATTERN("MZ\0\0zimg"), "an EFI zboot image, as arm64 has, not a 32-bit ARM kernel"},
    {4, PATTERN("1AY&SY"), "compressed with bzip2, which piggy does not read"},
    {0, PATTERN("070701"), "a cpio archive, such as an initrd, not a kernel"},
};

const char *foreign_refusal(struct span data)
{
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (span_matches(data, signs[i].offset, signs[i].pattern, signs[i].size))
            return signs[i].refusal;
    return NULL;
}
