#include "host/estimate/survey.h"

#include <endian.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zstd.h>

#include "host/codec/codec.h"
#include "host/codec/common_length.h"
#include "host/codec/dense/sizes.h"

enum { HASH_BITS = 16, WINDOW = 64 << 10, MIN_MATCH = 4, MIN_FILL = 256 };

/* One pair of random bytes in 256 is equal. A block of noise has fewer than one in 200. */
enum { BLOCK = 1024, MOST_EQUAL_PAIRS = BLOCK * BLOCK / 2 / 200 };

enum { YARDSTICK_LEVEL = 3, YARDSTICK_WINDOW_BITS = 25 /* as far as xz and dense look back */ };

static size_t hash(uint64_t value, unsigned bits)
{
    return (size_t)(value * 0x9e3779b97f4a7c15 >> (64 - bits));
}

static uint64_t load(const uint8_t *at, size_t size)
{
    uint64_t value = 0;

    memcpy(&value, at, size);
    return le64toh(value);
}

/* Takes at each place the match with the last one that began alike. */
static struct terms parse_greedily(struct span image)
{
    uint32_t *latest = allocate(1 << HASH_BITS, sizeof *latest);
    struct terms terms = {{[TERM_START] = 1}};

    for (uint32_t at = 1; at + MIN_MATCH <= image.size;) {
        const uint8_t *here = image.data + at;
        uint32_t *slot = &latest[hash(load(here, MIN_MATCH), HASH_BITS)];
        uint32_t length = at - *slot > WINDOW ? 0
                                              : common_length(image.data + *slot, here, 0,
                                                              (uint32_t)image.size - at);

        *slot = at;
        if (length < MIN_MATCH) {
            terms.count[TERM_LITERALS]++;
            at++;
        } else {
            terms.count[TERM_MATCHES]++;
            terms.count[length < MIN_FILL ? TERM_COPIED : TERM_FILLED] += length;
            at += length;
        }
    }
    free(latest);
    return terms;
}

static bool is_noise(const uint8_t *block)
{
    uint32_t counts[256] = {0};
    uint32_t equal_pairs = 0;

    for (size_t i = 0; i < BLOCK && equal_pairs <= MOST_EQUAL_PAIRS; i++)
        equal_pairs += counts[block[i]]++;
    return equal_pairs <= MOST_EQUAL_PAIRS;
}

struct survey survey_image(struct span image)
{
    struct survey survey = {.image_size = image.size, .parse = parse_greedily(image)};

    for (size_t at = 0; at + BLOCK <= image.size; at += BLOCK) {
        if (is_noise(image.data + at)) {
            uint64_t probe = load(image.data + at + BLOCK / 2, sizeof probe);

            bytes_append(&survey.probes, &probe, sizeof probe);
            survey.noise_size += BLOCK;
        }
    }
    return survey;
}

void survey_free(struct survey *survey)
{
    bytes_free(&survey->probes);
}

/* In a hash table of 2^bits probes, where 0 is free: the slot that has `probe`, or would take it.
 */
static size_t slot_of(const uint64_t *table, unsigned bits, uint64_t probe)
{
    size_t slot = hash(probe, bits);

    while (table[slot] && table[slot] != probe)
        slot = (slot + 1) % ((size_t)1 << bits);
    return slot;
}

/* A block counts as stored if its probe is in the stream. That needs no parser for any format. */
static size_t count_verbatim(const struct survey *survey, struct span stream)
{
    size_t count = survey->probes.size / sizeof(uint64_t);
    size_t found = 0;
    unsigned bits = 1;

    while ((size_t)1 << bits < 8 * count)
        bits++;

    uint64_t *table = allocate((size_t)1 << bits, sizeof *table);
    for (size_t i = 0; i < count; i++) {
        uint64_t probe = ((const uint64_t *)survey->probes.data)[i];

        table[slot_of(table, bits, probe)] = probe;
    }
    for (size_t at = 0; found < count && at + sizeof *table <= stream.size; at++)
        found += table[slot_of(table, bits, load(stream.data + at, sizeof *table))] != 0;
    free(table);
    return found * BLOCK;
}

size_t survey_stored_size(const struct survey *survey, const char *codec, struct span stream)
{
    struct dense_sizes sizes;

    /* dense does not align what it stores to bytes. */
    if (strcmp(codec, codec_by_id(CODEC_DENSE)->name) != 0)
        return count_verbatim(survey, stream);
    return dense_measure(stream, (uint32_t)survey->image_size, &sizes)
               ? sizes.unpacked[DENSE_STORED]
               : 0;
}

struct terms survey_terms(const struct survey *survey, size_t stream_size, size_t stored_size)
{
    struct terms terms = survey->parse;
    size_t stored = MIN(stored_size, stream_size);
    size_t noise = MAX(stored, MIN(survey->noise_size, stream_size));

    terms.count[TERM_STORED] = stored;
    terms.count[TERM_CODED_NOISE] = noise - stored;
    terms.count[TERM_PACKED] = stream_size - noise;
    terms.count[TERM_LITERALS] -= MIN(noise, terms.count[TERM_LITERALS]);
    return terms;
}

size_t survey_yardstick(struct span data)
{
    size_t room = ZSTD_compressBound(data.size);
    uint8_t *out = allocate(room, 1);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    size_t size = 0;

    if (context) {
        ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, YARDSTICK_LEVEL);
        ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, YARDSTICK_WINDOW_BITS);
        ZSTD_CCtx_setParameter(context, ZSTD_c_enableLongDistanceMatching, 1);
        size = ZSTD_compress2(context, out, room, data.data, data.size);
    }
    if (!context || ZSTD_isError(size))
        errx(EXIT_FAILURE, "out of memory");
    ZSTD_freeCCtx(context);
    free(out);
    return size;
}
