/* The dense decoder's state. offsets.h gives the assembly the layout of these structures. */
#ifndef LIB_CODEC_DENSE_DECODER_H
#define LIB_CODEC_DENSE_DECODER_H

#include "lib/codec/dense/dense.h"
#include "lib/codec/dense/memory.h"
#include "lib/codec/dense/names.h"
#include "lib/codec/dense/reader.h"

/* No token, operand or described item reads more input than this, even from a damaged stream. */
enum { DENSE_MAX_ITEM_INPUT = 16 };

/* The last match may overrun a damaged block, and the stub's loops look a little further. */
enum { DENSE_MAX_SITES = DENSE_MAX_BLOCK / 2 + DENSE_MAX_UNIT_MATCH + 8 };

enum { DENSE_NAMES_PER_BOOKMARK = 8 };

/* What a head stands for, in one cache line. Maps hold numbers of tables. */
struct dense_form {
    uint32_t bits;
    uint8_t register_rotation;
    uint8_t first_shift;
    uint8_t first_width : 4, fixed_trace : 4; /* widths are less one */
    uint8_t second_width : 4, register_mask : 4;
    uintptr_t next; /* in the stub: the first field's map, or else the next symbol's table */
    union {
        struct {
            uint8_t size, field_count;
        };
        const void *code; /* in the stub, once bound */
    };
    uint8_t head_map[DENSE_REGISTERS]; /* after a literal */
    uint8_t field_maps[2][DENSE_REGISTERS];
};

/* What the second pass needs of a form. */
struct dense_site_form {
    uint32_t operand;
    uint32_t size;
    struct dense_family_memory *family;
    uint32_t unit;
    const void *entry_code, *copy_code, *patch_code; /* in the stub */
    uint32_t unused;
    /* For a literal, then for a copy. The stub has a form for each, and so room to hide a map. */
    uint8_t maps[2][DENSE_MODES];
};

/* One of these two stands at a model's origin. */
struct dense_unit_model {
    struct dense_form forms[256];
    uint8_t head_maps_after_match[256][DENSE_REGISTERS];
    struct dense_site_form site_forms[128]; /* only the stub uses more than DENSE_SITE_FORMS */
};

struct dense_byte_model {
    uint8_t head_map[DENSE_BYTE_CONTEXTS];
};

struct dense_model {
    void *origin;
    uint8_t *form_of_key;
    struct dense_memory *memory;
    uint32_t unit;
    uint8_t match_map[DENSE_MATCH_CONTEXTS];
    bool has_marks;
};

/* A unit of one of the DENSE_SITE_FORMS. */
struct dense_site {
    uint32_t tag; /* its form, below the distance of the match that copied it, or 0 */
    uint32_t end; /* an address in the stub, a position on the host */
};

/* A position that can only be jumped to, and the end of a branch that does so. */
struct dense_mark {
    uint32_t origin;
    uint32_t at; /* as a site's end */
};

struct dense_block {
    struct dense_reader reader;
    const struct dense_model *model;
    uint8_t *part_start;
    uint32_t features;
    /* What one token leaves for the next: */
    uint32_t distance, head_table, trace;
    struct dense_site *next_site;
    uint8_t *next;
    uint8_t *end;
    struct dense_mark *marks;
    uint32_t marks_passed;
};

struct dense_decoder {
    struct dense_block block;
    struct decode_job *job;
    bool damaged;
    uint8_t *free; /* the rest of the workspace */
    void *topics;  /* their origin, once they are all read */
    struct dense_landmarks landmarks;
    struct dense_names names;
    uint32_t *bookmarks;    /* positions of entries */
    uint32_t last_bookmark; /* that is known */
    uint32_t model_count;
    struct dense_model models[DENSE_MAX_MODELS];
    struct dense_site sites[DENSE_MAX_SITES];
    struct dense_mark marks[DENSE_MAX_SITES];
};

/*
 * How many items may be read before asking again; none once the stream has proved damaged. The
 * last may read past the input, within DECODE_SLACK.
 */
uint32_t dense_allowance(struct dense_decoder *decoder);

/* A number about models or blocks. One above `most` is damage, and gives 0. */
uint32_t dense_read_about(struct dense_decoder *decoder, uint32_t topic, uint32_t most);

/* Fills the workspace anew for a part. */
void dense_read_models(struct dense_decoder *decoder);

/* Returns whether there is such a name, and the output holds all of their list. */
bool dense_put_name(struct dense_decoder *decoder, uint32_t index);

/* The loops: C for the host, and assembly for the stub. */

/* May pass `end` by 63 bytes. */
void dense_fill_zeros(dense_word *out, const dense_word *end);

/* Lets them prepare a model of words or of Thumb code. */
void dense_bind(const struct dense_model *model);

/*
 * Decodes tokens until block->next reaches `stop`; the last may write DECODE_SLACK bytes. Returns
 * 0, or stops early and returns the head of a name, or DENSE_BAD_MATCH.
 */
enum { DENSE_BAD_MATCH = 1 };
uint32_t dense_read_tokens(struct dense_block *block, const uint8_t *stop);

/* Lists the marks among the sites from `site` up to block->next_site. */
void dense_list_marks(struct dense_block *block, struct dense_site *site);

/* Fills in the operands of sites from `site` up to `stop`. */
void dense_read_operands(struct dense_block *block, struct dense_site *site,
                         struct dense_site *stop);

#endif
