/* The dense decoder's state. offsets.h gives the assembly the layout of these structures. */
#ifndef LIB_CODEC_DENSE_DECODER_H
#define LIB_CODEC_DENSE_DECODER_H

#include "lib/codec/dense/dense.h"
#include "lib/codec/dense/input.h"
#include "lib/codec/dense/kinds.h"

/*
 * Taking from a queue is not checked, so a damaged block can take more than there is. That is safe
 * while it stays in the workspace, since any item is safe to act on. A token gives at least a byte.
 * A byte takes at most one item of 4 bytes from any one queue, and a unit, of 2 bytes or more, at
 * most two (a length and a distance). The last match may bring DENSE_MAX_UNIT_MATCH more operands,
 * and the stub looks one item ahead.
 */
#define DENSE_MOST_TAKEN(block_size) (4 * ((block_size) + DENSE_MAX_UNIT_MATCH + 1))

/*
 * Items may cost no bits, so a stream could keep the decoder busy with ones that nothing takes. A
 * match of one byte takes two items. One of a 2-byte unit takes at most five: length, distance,
 * operand, top byte and next head.
 */
enum { DENSE_MOST_ITEMS_PER_BYTE = 3 };

/* The next item of a queue. */
typedef const uint8_t *dense_queue;

/* All that a token needs to know of its head. */
struct dense_head {
    dense_queue entries; /* of a form */
    uint32_t bits;       /* of a form; or a match's length, or 0 */
    const void *code;    /* in the stub */
    dense_queue *next;   /* of heads, after a match that ends in this form; or of distances */
};

/* What filling its queue needs to know of a form. */
struct dense_form {
    bool is_used;
    uint8_t kind, field_count, shift;
    uint8_t widths[2];
    uint8_t tables[3]; /* of the next head, then of the fields */
};

/* What a form below DENSE_SITE_FORMS needs besides. The stub finds it by its head's address. */
struct dense_site {
    dense_queue *operands[2];  /* for literals, and for copies */
    const void *copied, *late; /* the stub's code for a copy, and for a unit that has waited */
};

/* The end of a unit of role DENSE_ENDING. Here and in a waiter, the stub has addresses. */
struct dense_mark {
    union {
        uint32_t position;            /* once it is passed */
        struct dense_waiter *waiters; /* until then: the latest */
    };
    uint32_t caller; /* the end of the last unit whose operand named it */
};

/* A unit whose operand is a mark that still lies ahead. */
struct dense_waiter {
    struct dense_waiter *next; /* for the same mark */
    union {
        uint32_t kind;
        const void *code; /* in the stub */
    };
    uint32_t word, end;
};

/* Where the loop over tokens stands. */
struct dense_cursor {
    uint32_t distance; /* of the last match, in bytes */
    uint32_t head;     /* of the next unit; for bytes, the context of the next head */
    uint32_t features;
    uint8_t *end, *next;
    uint8_t *block_start, *part_start;
};

/* A model of bytes ends before `heads`. Maps hold numbers of tables. */
struct dense_model {
    dense_queue queues[1 + DENSE_MAX_TABLES]; /* by table */
    union {
        struct dense_site sites[DENSE_SITE_FORMS];
        uint8_t byte_map[DENSE_BYTE_CONTEXTS];
    };
    const void *mode_code[DENSE_MODES]; /* in the stub */
    struct dense_cursor cursor;
    struct dense_landmarks landmarks;
    uint32_t next_mark, last_waiter;
    uint8_t match_map[DENSE_MATCH_CONTEXTS];
    uint8_t open_table; /* for the top bytes of DENSE_OPEN */
    uint8_t unit, content;
    bool is_in_batch;
    uint32_t margin; /* by which any of its queues may still advance */
    struct dense_tables tables;

    _Alignas(64) struct dense_head heads[DENSE_HEADS];
    struct dense_memory memory;
    struct dense_mark marks[DENSE_MARKS];
    struct dense_waiter waiters[DENSE_WAITERS];
    struct dense_form forms[DENSE_FORMS];
    _Alignas(64) uint8_t form_of_key[];
};

struct dense_decoder {
    struct dense_input input;
    uint8_t *part_start, *next; /* in the output */
    struct dense_speller speller;
    uint8_t *queues, *queues_end;
    uint32_t items_left; /* that the part could still take */
    uint32_t model_count;
    struct dense_model *models[DENSE_MAX_MODELS];
#ifndef PIGGY_STUB
    struct dense_sizes sizes;
    const dense_half *counted; /* the input up to here is in `sizes` */
#endif
};

/* Puts the input since the last call, and so much output, down to `content`. */
static inline void dense_account(struct dense_decoder *decoder, enum dense_content content,
                                 uint32_t output)
{
#ifdef PIGGY_STUB
    (void)decoder;
    (void)content;
    (void)output;
#else
    decoder->sizes.packed[content] += 2 * (uint32_t)(decoder->input.reader.in - decoder->counted);
    decoder->sizes.unpacked[content] += output;
    decoder->counted = decoder->input.reader.in;
#endif
}

DENSE_INLINE uint32_t dense_take_word(dense_queue *queue)
{
    *queue += 4;
    return *(const dense_word *)(*queue - 4);
}

/* describe.c: fills the workspace anew for a part. */
void dense_read_models(struct dense_decoder *decoder);

/* queues.c */
void dense_read_batch(struct dense_decoder *decoder);

/* Returns whether a block of this size can take from the model's queues, whatever they hold. */
bool dense_reserve_margin(const struct dense_decoder *decoder, struct dense_model *model,
                          uint32_t size);

/* The rest is in tokens.c for the host, and in bind.c and assembly for the stub. */

/* Prepares a model of words or of Thumb code for dense_read_units. */
void dense_bind(struct dense_model *model);

/*
 * These decode tokens until the cursor reaches its end; the last may write DECODE_SLACK bytes.
 * They return 0, or stop early and return DENSE_BAD_MATCH or the head of a name.
 */
uint32_t dense_read_units(struct dense_model *model);
uint32_t dense_read_bytes(struct dense_model *model);

#endif
