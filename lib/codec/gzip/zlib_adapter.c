/*
 * zlib's inflate walks the stream and reads each block's header and code lengths. It calls
 * inflate_table and inflate_fast, which are defined here in place of its own. It is never told of
 * any output, so it keeps no window: matches are copied from the Image itself.
 */
#include <zutil.h>

#include <inftrees.h>

#include <inffast.h>
#include <inflate.h>

#include "lib/codec/gzip/block.h"
#include "lib/codec/gzip/gzip.h"

struct workspace {
    struct gzip_decoder decoder;
    struct inflate_state state;
    z_stream stream;
};
_Static_assert(sizeof(struct workspace) <= GZIP_WORKSPACE_SIZE, "the workspace is too small");

/* inflate insists on having an allocator, for the window that it will not need. */
static void *allocate_nothing(void *job, unsigned count, unsigned size)
{
    (void)job;
    (void)count;
    (void)size;
    return Z_NULL;
}

static void free_nothing(void *job, void *memory)
{
    (void)job;
    (void)memory;
}

/* inflate.c refers to this, but a raw deflate stream has no Adler-32. */
uLong adler32(uLong adler, const Bytef *buf, uInt len)
{
    (void)buf;
    (void)len;
    return adler;
}

#if ZLIB_VERNUM >= 0x1320
/* From 1.3.2 this is in inftrees.c. decode_contents knows a fixed block by its `lencode`. */
void inflate_fixed(struct inflate_state *state)
{
    state->lencode = Z_NULL;
}
#endif

/* zlib's tables serve only to read code lengths. */
int inflate_table(codetype type, unsigned short *lens, unsigned codes, code **table,
                  unsigned *bits,       // NOLINT(readability-non-const-parameter): zlib's prototype
                  unsigned short *work) // NOLINT(readability-non-const-parameter)
{
    struct huffman_code sorted;
    code *entries = *table;
    (void)work;

    if (type != CODES)
        return 0;
    if (!huffman_sort(&sorted, lens, codes) || sorted.end[*bits] < 2)
        return -1;
    for (uint32_t length = 1, rank = 0, codeword = 0; length <= *bits; length++, codeword *= 2) {
        for (; rank < sorted.end[length]; rank++) {
            code entry = {.bits = (uint8_t)length, .val = sorted.symbols[rank]};

            for (uint32_t i = huffman_reverse(codeword++, length); !(i >> *bits); i += 1U << length)
                entries[i] = entry;
        }
    }
    return 0;
}

static void set_fixed_lengths(struct inflate_state *state)
{
    static const struct {
        uint16_t end, bits;
    } runs[] = {{144, 8}, {256, 9}, {280, 7}, {288, 8}, {320, 5}};

    for (uint32_t run = 0, symbol = 0; run < sizeof runs / sizeof *runs; run++) {
        while (symbol < runs[run].end)
            state->lens[symbol++] = runs[run].bits;
    }
    state->nlen = DEFLATE_TOKEN_SYMBOLS + 2;
    state->ndist = DEFLATE_DISTANCE_SYMBOLS + 2;
}

static bool decode_contents(struct decode_job *job, struct workspace *workspace)
{
    struct inflate_state *state = &workspace->state;

    if (state->mode == COPY_)
        return gzip_copy_block(job, &workspace->decoder, state->length);
    if (state->lencode != state->codes)
        set_fixed_lengths(state);
    return gzip_decode_block(job, &workspace->decoder, state->lens, state->nlen, state->ndist);
}

/* Takes the input over from inflate for the whole of a block. */
void inflate_fast(z_streamp strm, unsigned start)
{
    struct decode_job *job = strm->opaque;
    struct workspace *workspace = job->workspace;
    struct inflate_state *state = &workspace->state;
    struct gzip_cursor *cursor = &workspace->decoder.cursor;
    (void)start;

    cursor->position = 8 * (job->in_size - strm->avail_in) - state->bits;
    if (!decode_contents(job, workspace)) {
        state->mode = BAD;
        return;
    }

    uint32_t bytes_begun = (cursor->position + 7) / 8;

    strm->next_in = (uint8_t *)job->in + bytes_begun;
    strm->avail_in = job->in_size - bytes_begun;
    state->bits = 8 * bytes_begun - cursor->position;
    state->hold = strm->next_in[-1] >> (8 - state->bits);
    state->mode = TYPE;
}

bool gzip_decode(struct decode_job *job)
{
    struct workspace *workspace = job->workspace;
    z_stream *stream = &workspace->stream;

    if (job->in_size < GZIP_HEADER_SIZE + GZIP_TRAILER_SIZE)
        return false;
    gzip_start_decoder(job, &workspace->decoder);
    *stream = (z_stream){
        .next_in = (uint8_t *)job->in + GZIP_HEADER_SIZE,
        .avail_in = job->in_size - GZIP_HEADER_SIZE,
        .next_out = job->out,
        .avail_out = DEFLATE_MAX_LENGTH,
        .state = (struct internal_state *)&workspace->state,
        .zalloc = allocate_nothing,
        .zfree = free_nothing,
        .opaque = job,
    };
    /* The state for a raw deflate stream, without the 400 bytes of inflateInit2. */
    workspace->state = (struct inflate_state){.strm = stream, .mode = HEAD};

    int status = inflateResetKeep(stream);

    /*
     * Z_TREES returns after each header and each block. With the trailer still ahead and room for
     * a match, inflate leaves every token to inflate_fast. It would copy a stored block bytewise.
     */
    while (status == Z_OK || status == Z_BUF_ERROR) {
        if (stream->avail_in < GZIP_TRAILER_SIZE)
            return false;
        if (workspace->state.mode == COPY_)
            inflate_fast(stream, 0);
        status = inflate(stream, Z_TREES);
    }
    return status == Z_STREAM_END && stream->avail_in == GZIP_TRAILER_SIZE &&
           workspace->decoder.cursor.out == job->out + job->out_size;
}
