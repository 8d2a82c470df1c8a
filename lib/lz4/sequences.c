#include "lib/lz4/sequences.h"

#include <stddef.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

enum { STEP = 8 };

INLINE bool has_unaligned_access(uint32_t features)
{
#ifdef PIGGY_STUB
    return features & FEATURE_UNALIGNED;
#else
    (void)features;
    return true;
#endif
}

INLINE void copy_step_by_words(uint8_t *to, const uint8_t *from)
{
#ifdef PIGGY_STUB
    /* The compiler would either split these into bytes or merge them into an LDM. */
    uint32_t *to_words = (uint32_t *)to;
    const uint32_t *from_words = (const uint32_t *)from;
    uint32_t low;
    uint32_t high;

    __asm__ volatile("ldr %0, %4; ldr %1, %5; str %0, %2; str %1, %3"
                     : "=&r"(low), "=&r"(high), "=m"(to_words[0]), "=m"(to_words[1])
                     : "m"(from_words[0]), "m"(from_words[1])
                     : "memory");
#else
    memmove(to, from, STEP);
#endif
}

/* Loads come first: on an ARM926 a byte is ready only two cycles after its load. */
INLINE void copy_four_bytes(uint8_t *to, const uint8_t *from)
{
    uint8_t a = from[0];
    uint8_t b = from[1];
    uint8_t c = from[2];
    uint8_t d = from[3];

    to[0] = a;
    to[1] = b;
    to[2] = c;
    to[3] = d;
}

/* Copies at least `first` bytes, with no test for those. */
INLINE void copy_roughly(uint8_t *to, const uint8_t *from, uint32_t size, uint32_t first,
                         bool by_words)
{
    uint32_t done = 0;

#pragma GCC unroll 2
    for (; done < first; done += by_words ? STEP : 4)
        by_words ? copy_step_by_words(to + done, from + done)
                 : copy_four_bytes(to + done, from + done);
    for (; __builtin_expect(done < size, 0); done += STEP) {
        if (by_words) {
            copy_step_by_words(to + done, from + done);
        } else {
            copy_four_bytes(to + done, from + done);
            copy_four_bytes(to + done + 4, from + done + 4);
        }
    }
}

void lz4_copy(uint8_t *to, const uint8_t *from, uint32_t size, uint32_t features)
{
#ifdef PIGGY_STUB
    if (features & FEATURE_NEON) {
        lz4_copy_neon(to, from, size);
        return;
    }
#endif
    if (!has_unaligned_access(features) && ((uintptr_t)to ^ (uintptr_t)from) % 4 != 0) {
        copy_roughly(to, from, size, 0, false);
        return;
    }
    for (; size > 0 && (uintptr_t)to % 4 != 0; size--)
        *to++ = *from++;
    copy_roughly(to, from, size, 0, true);
}

INLINE void run(struct lz4_cursor *cursor, struct decode_job *job, bool by_words)
{
    const uint8_t *in = cursor->in;
    uint8_t *out = cursor->out;
    const uint8_t *in_stop = cursor->in_stop;
    const uint8_t *out_start = job->out;
    const uint8_t *out_end = cursor->out_end;

    while (in < in_stop) {
        const uint8_t *next = in;
        uint32_t token = *next++;
        uint32_t literals = token >> 4;
        uint32_t length = (token & LZ4_EXTENDED) + LZ4_MIN_MATCH;

        if (__builtin_expect(literals == LZ4_EXTENDED, 0)) {
            if (*next == LZ4_MORE_LENGTH)
                break;
            literals += *next++;
        }
        copy_roughly(out, next, literals, by_words ? STEP : 4, by_words);
        next += literals + 2;

        uint8_t *match = out + literals;
        uint32_t offset = next[-2] | (uint32_t)next[-1] << 8;

        if (__builtin_expect(length == LZ4_LONG_MATCH, 0)) {
            if (*next == LZ4_MORE_LENGTH)
                break;
            length += *next++;
        }
        if (offset < length || offset > (size_t)(match - out_start) ||
            (ptrdiff_t)length > out_end - match)
            break;
        copy_roughly(match, match - offset, length, STEP, by_words);
        in = next;
        out = match + length;
        decode_track(job, in, out);
    }
    cursor->in = in;
    cursor->out = out;
}

void lz4_run(struct lz4_cursor *cursor, struct decode_job *job)
{
    if (has_unaligned_access(job->features))
        run(cursor, job, true);
    else
        run(cursor, job, false);
}
