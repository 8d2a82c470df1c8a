/* A decoder that copies its input, and breaks the rule that its first byte names. */
#include <string.h>

#include "lib/codec/codec.h"

decode_function rogue_decode;

bool rogue_decode(struct decode_job *job)
{
    volatile uint8_t *out = job->out;
    const volatile uint8_t *in = job->in;
    uint8_t fault = in[0];

    if (fault != 'c')
        checksum_cover(&job->checksum, job->in + job->in_size);
    memmove(job->out, job->in, job->in_size);
    if (fault == 'w')
        out[job->out_size + DECODE_SLACK] = 0;
    if (fault == 'b')
        out[-1] = 0;
    if (fault == 'r')
        (void)in[job->in_size + DECODE_SLACK];
    if (fault == 'm')
        (void)out[-1];
    if (fault == 'x')
        out[job->out_size - 1] ^= 1;
    if (fault == 'u')
        __asm__ volatile("ldr r0, [%0, #1]" : : "r"(in) : "r0");
    if (fault == 's')
        __asm__ volatile("str r0, [sp, #-2304]");
    return true;
}
