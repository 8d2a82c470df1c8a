/*
 * Checked reading of a dense stream, and of the descriptions that models are built from. Once the
 * stream has proved damaged, these functions read nothing more, and give zeros.
 */
#ifndef LIB_CODEC_DENSE_INPUT_H
#define LIB_CODEC_DENSE_INPUT_H

#include "lib/codec/codec.h"
#include "lib/codec/dense/memory.h"
#include "lib/codec/dense/names.h"
#include "lib/codec/dense/reader.h"

/*
 * No item takes more bytes of input than this, even from a damaged stream. A symbol has at most 5
 * bits of state and 10 of place. The longest item is an entry: three symbols, two of them followed
 * by 16 escaped bits. That is 77 bits, and the stub reads up to 47 ahead: 16 bytes.
 */
enum { DENSE_MAX_ITEM_INPUT = 16 };

/* The tables of a model. They are numbered from 1, by use. */
struct dense_tables {
    const dense_half *pivot;
    uint32_t first[DENSE_USES + 1];
    uint32_t values_end[1 + DENSE_MAX_TABLES]; /* by table, as an index from the pivot */
};

struct dense_input {
    struct dense_reader reader;
    struct decode_job *job;
    bool damaged;
    uint8_t *free, *workspace_end; /* what is left of the workspace */
    const dense_half *topics;      /* the pivot of their tables, once they are all read */
    struct dense_tables topic_tables;
    uint32_t group[1 << DENSE_MAX_GROUP_BITS]; /* its values, while it is being read */
};

/* input.c */

void dense_open(struct dense_input *input, struct decode_job *job, uint32_t workspace_size);

/* Whether the stream was sound, and has been read to its end. */
bool dense_was_whole(const struct dense_input *input);

/* How many items may be read before asking again. The last may end within DECODE_SLACK. */
uint32_t dense_allowance(struct dense_input *input);

/* These two count a number above `most` as damage. */
uint32_t dense_read_raw(struct dense_input *input, uint32_t bits, uint32_t most);
uint32_t dense_read_about(struct dense_input *input, uint32_t topic, uint32_t most);

void dense_read_queue(struct dense_input *input, const struct dense_recipe *recipe, void *out,
                      uint32_t count);

/* Starts a part of at most `room` bytes. Returns its size. */
uint32_t dense_begin_part(struct dense_input *input, uint32_t room, bool *is_modelled);

/* Starts a block of a modelled part that has `left` bytes to go. Returns its kind. */
uint32_t dense_begin_block(struct dense_input *input, uint32_t model_count, uint32_t left,
                           uint32_t *size);

/* May write one byte past `end`. */
void dense_copy_stored(struct dense_input *input, uint8_t *out, const uint8_t *end);

/* Takes room from the workspace. Returns NULL once the stream is damaged. */
void *dense_take(struct dense_input *input, uint32_t size, uint32_t alignment);
void *dense_take_zeroed(struct dense_input *input, uint32_t size);

/* May pass `end` by 63 bytes. It is in tokens.c for the host, and in bytes.S for the stub. */
void dense_fill_zeros(dense_word *out, const dense_word *end);

/* tables.c */

/* Reads the coder's first state, and the tables of the first `count` topics. */
void dense_read_topics(struct dense_input *input, uint32_t count);
void dense_read_tables(struct dense_input *input, struct dense_tables *tables);
void dense_read_map(struct dense_input *input, const struct dense_tables *tables,
                    enum dense_use use, uint8_t *map, uint32_t count);

/* Reads one run of keys that share a form, from `key` on. Returns the key after it. */
uint32_t dense_read_keys(struct dense_input *input, enum dense_unit unit, uint8_t *form_of_key,
                         uint32_t key, uint32_t form_count);
void dense_read_list(struct dense_input *input, enum dense_topic topic, struct dense_list *list);
void dense_read_landmarks(struct dense_input *input, struct dense_landmarks *landmarks);
void dense_read_names(struct dense_input *input, struct dense_speller *speller,
                      const uint8_t *part_start);

#endif
