/*
 * The .xz container as the packer writes it: one block of LZMA2, behind at most one branch filter.
 * The LZMA SDK decodes it, with the output as its dictionary. The image's checksum stands in for
 * the container's own checks and index.
 */
#include <Bra.h>
#include <Lzma2Dec.h>
#include <stddef.h>
#include <string.h>

#include "lib/codec/xz/symbols.h"
#include "lib/codec/xz/xz.h"

enum { FILTER_ARM = 7, FILTER_THUMB = 8, FILTER_LZMA2 = 0x21 };

struct headers {
    uint8_t magic[6];
    uint8_t stream_flags[2];
    uint8_t stream_crc[4];
    uint8_t block_words; /* before the CRC */
    uint8_t block_flags; /* the number of filters before LZMA2 */
    uint8_t filters[6];  /* for each: its number, the size of its properties, the properties */
    uint8_t block_crc[4];
};

enum {
    /* The SDK crawls through the last 20 bytes of a piece, so pieces should not be small. */
    INPUT_PIECE_SIZE = 32 * 1024,
    MAX_LITERAL_CONTEXTS = 16,
};

struct workspace {
    CLzmaProb models[(MODELS_ORIGIN + MODEL_LITERAL + MAX_LITERAL_CONTEXTS * LITERAL_MODEL_SIZE) /
                     sizeof(CLzmaProb)];
    CLzma2Dec lzma2;
    uint32_t features; /* for symbols.S, which the SDK calls */
};

_Static_assert(sizeof(CLzmaProb) == 2 && MODELS_ORIGIN == 1664 * sizeof(CLzmaProb),
               "symbols.S misplaces the probabilities");
_Static_assert(sizeof(struct workspace) <= XZ_WORKSPACE_SIZE, "the workspace is too small");

#ifdef PIGGY_STUB
/* Each restores the calls in a block of the output, and returns where the next block starts. */
uint8_t *xz_restore_arm_calls(uint8_t *block, uint32_t size, uint32_t features, const uint8_t *out);
uint8_t *xz_restore_thumb_calls(uint8_t *block, uint32_t size, uint32_t features,
                                const uint8_t *out);

#define FIELD_AT(field, offset)                                                                    \
    _Static_assert(offsetof(CLzmaDec, field) == (offset), "symbols.S misplaces " #field)
FIELD_AT(prop.lc, DECODER_LC);
FIELD_AT(prop.lp, DECODER_LP);
FIELD_AT(prop.pb, DECODER_PB);
FIELD_AT(probs_1664, DECODER_MODELS);
FIELD_AT(dic, DECODER_OUTPUT);
FIELD_AT(dicPos, DECODER_OUTPUT_OFFSET);
FIELD_AT(buf, DECODER_INPUT);
FIELD_AT(range, DECODER_RANGE);
FIELD_AT(code, DECODER_CODE);
FIELD_AT(processedPos, DECODER_POSITION);
FIELD_AT(reps, DECODER_DISTANCES);
FIELD_AT(state, DECODER_STATE);
FIELD_AT(remainLen, DECODER_LENGTH_LEFT);
_Static_assert(offsetof(struct workspace, lzma2.decoder) + DECODER_FEATURES ==
                   offsetof(struct workspace, features),
               "symbols.S misplaces the features");
#else
#define xz_restore_arm_calls(block, size, features, out)                                           \
    z7_BranchConv_ARM_Dec(block, size, (uint32_t)((block) - (out)))
#define xz_restore_thumb_calls(block, size, features, out)                                         \
    z7_BranchConv_ARMT_Dec(block, size, (uint32_t)((block) - (out)))
#endif

/* Returns whether the LZMA2 data at `in` was well formed and filled the output. */
static bool decode_lzma2(struct decode_job *job, const uint8_t *in)
{
    const uint8_t *in_end = job->in + job->in_size;
    struct workspace *workspace = job->workspace;
    CLzmaDec *lzma = &workspace->lzma2.decoder;
    ELzmaStatus status;

    *lzma = (CLzmaDec){
        .prop.dicSize = UINT32_MAX, /* all the output is there to refer to */
        .probs = workspace->models,
        .probs_1664 = workspace->models + MODELS_ORIGIN / sizeof(CLzmaProb),
        .dic = job->out,
        .dicBufSize = job->out_size,
    };
    workspace->features = job->features;
    Lzma2Dec_Init(&workspace->lzma2);
    do {
        SizeT size = in_end - in < INPUT_PIECE_SIZE ? (SizeT)(in_end - in) : INPUT_PIECE_SIZE;
        uint32_t start = (uint32_t)lzma->dicPos;
        uint32_t end = start + decode_piece(job, job->out_size - start);

        decode_pause(job, job->out + start);
        checksum_cover(&job->checksum, in + size);
        SRes result =
            Lzma2Dec_DecodeToDic(&workspace->lzma2, end, in, &size,
                                 end == job->out_size ? LZMA_FINISH_END : LZMA_FINISH_ANY, &status);
        if (result != SZ_OK || (size == 0 && lzma->dicPos == start))
            return false;
        decode_track(job, in, job->out + lzma->dicPos);
        in += size;
    } while (status != LZMA_STATUS_FINISHED_WITH_MARK);
    return lzma->dicPos == job->out_size;
}

static void restore_calls(struct decode_job *job, uint8_t filter)
{
    uint8_t *next = job->out;
    const uint8_t *end = job->out + job->out_size;

    job->out[job->out_size | 3] = 0; /* so that a part of a word at the end is no ARM BL */
    for (bool is_last = false; !is_last && next < end;) {
        uint32_t size = decode_piece(job, (uint32_t)(end - next));

        is_last = next + size == end;
        decode_pause(job, next);
        next = filter == FILTER_ARM ? xz_restore_arm_calls(next, size, job->features, job->out)
                                    : xz_restore_thumb_calls(next, size, job->features, job->out);
    }
}

static bool is_supported(const struct headers *headers)
{
    const uint8_t *filter = headers->filters;

    if (memcmp(headers->magic, "\3757zXZ", sizeof headers->magic) != 0 || headers->block_words != 2)
        return false;
    if (headers->block_flags == 0)
        return filter[0] == FILTER_LZMA2;
    return headers->block_flags == 1 && (filter[0] == FILTER_ARM || filter[0] == FILTER_THUMB) &&
           filter[1] == 0 && filter[2] == FILTER_LZMA2;
}

bool xz_decode(struct decode_job *job)
{
    const struct headers *headers = (const struct headers *)job->in;

    checksum_cover(&job->checksum, job->in + sizeof *headers);
    if (job->in_size < sizeof *headers || !is_supported(headers))
        return false;

    uint8_t filter = headers->filters[0]; /* before the output overwrites it */
    if (!decode_lzma2(job, job->in + sizeof *headers))
        return false;

    /* Only now: until the end, a match may copy any of the filtered bytes. */
    if (filter != FILTER_LZMA2)
        restore_calls(job, filter);
    return true;
}
