/*
 * The stages of the dense encoder. It splits a part of the Image into blocks and units, finds
 * matches once, then in turn chooses symbols by their prices and fits tables to the symbols.
 */
#ifndef HOST_CODEC_DENSE_ENCODER_H
#define HOST_CODEC_DENSE_ENCODER_H

#include "host/codec/dense/symbols.h"
#include "lib/codec/dense/kinds.h"
#include "lib/codec/dense/memory.h"
#include "lib/codec/dense/names.h"

/* Parts are encoded one by one, which bounds memory. */
enum { MAX_PART_SIZE = 1 << DENSE_PART_SIZE_BITS, MAX_FOUND_LENGTH = 64 };

/* What a stretch of the Image looks like. Those below REGION_MODELS have a model each. */
enum region {
    REGION_ARM,
    REGION_THUMB,
    REGION_WORDS,
    REGION_TEXT,
    REGION_BYTES,
    REGION_NOISE,
    REGION_MODELS,
    REGION_ZEROS = REGION_MODELS,
    REGION_STORED,
    REGIONS,
};

/* The regions from REGION_TEXT on share their units, so that they can copy from each other. */
enum { UNIT_SETS = REGION_TEXT + 1 };

/* Contexts of one stream share tables. Streams are in the order of the uses that they serve. */
enum stream {
    STREAM_HEADS,
    STREAM_TOPS,
    STREAM_FIRST_FIELDS,
    STREAM_SECOND_FIELDS,
    STREAM_LENGTHS, /* or steps between names */
    STREAM_NEAR,
    STREAM_FAR,
    STREAM_OPERANDS, /* plus the family */
    STREAMS = STREAM_OPERANDS + DENSE_FAMILIES,
};

/* A model's contexts begin with those of its match map. For bytes, those of the head map follow. */
enum { BYTE_CONTEXT = DENSE_MATCH_CONTEXTS };
/* For units, those of top bytes follow: of open forms, and of each family. The rest are forms'. */
enum { OPEN_CONTEXT = DENSE_MATCH_CONTEXTS, TOP_CONTEXT, TOP_CONTEXTS = 1 + DENSE_FAMILIES };

/* The forms for units that have no better one. */
enum { GENERAL_WIDE = DENSE_SITE_FORMS, GENERAL_NARROW, GENERAL_FORMS = 2 };

enum { MAX_PATCH_FORMS = 16 };

struct operand_price {
    uint16_t alone;     /* in a literal */
    uint16_t different; /* in a match whose source is of no help */
    uint16_t same;
};

/* The units of all blocks of a kind, in order. */
struct units {
    enum dense_unit kind;
    uint32_t count;
    uint32_t *position;
    uint32_t *index_at; /* by position over alignment: the index plus one, or 0 */
    uint32_t *shape;    /* the unit without its operand */
    uint32_t *value;    /* of its operand; for a branch or a load, as if at position 0 */
    uint8_t *form;      /* by its key; or the byte */
    uint8_t *head;      /* as a literal: the same, unless a form has the whole unit */
    struct operand_price *operand_price;
    /* Unit i has sources[first_source[i]] up to the next unit's, nearest first. */
    uint32_t *first_source;
    struct numbers sources;
    struct numbers marks; /* their positions */
};

enum token_kind { TOKEN_LITERAL, TOKEN_PATCH, TOKEN_MATCH, TOKEN_NAME };

struct token {
    uint8_t kind;
    uint8_t form;      /* of a patch */
    uint16_t length;   /* in units */
    uint32_t distance; /* of this match or the last, over the alignment; or a name's index */
};

DECLARE_LIST(tokens, struct token);

/* A string that a name spells. */
struct name {
    uint32_t position, length;
    uint32_t index;
};

DECLARE_LIST(names, struct name);

struct block {
    enum region region;
    uint32_t position, size;
    uint32_t first_unit, unit_count;
    uint32_t price; /* of its tokens, as last parsed */
    struct tokens tokens;
    struct symbols symbols; /* in the order of the tokens */
    struct names names;     /* last first */
};

DECLARE_LIST(blocks, struct block);

struct field {
    uint32_t mask;
    uint8_t shift; /* in the unit, so 16 or more for a narrow one */
    uint8_t width;
    uint16_t context;
};

/* Units that share an opcode, or any other leading bits. */
struct form {
    uint32_t bits;
    struct dense_kind kind; /* of size 0 if the form is not in use */
    uint8_t field_count;
    struct field fields[2];
    uint16_t after_literal, after_match; /* the contexts of the next head */
    uint16_t operand_context;            /* of a literal; that of a copy follows */
};

/* How a part trades bytes for the decoder's time. */
struct tuning {
    uint32_t table_bits;     /* that one more table must save */
    uint32_t queue_bits;     /* the same, for a table that has a queue */
    uint32_t cycles_per_bit; /* in choosing symbols */
    uint32_t least_keyed;    /* units that a form must have */
    uint32_t least_whole;    /* the same, if they are all one shape */
    uint32_t far_bytes;      /* the least distance of a far match */
    bool has_few_sites;      /* in Thumb code: see dense_plain_thumb_pattern */
};

struct model {
    enum region region;
    struct tuning tuning;
    struct units *units;
    struct form forms[DENSE_FORMS];
    uint8_t form_of_key[0x10000];
    uint8_t patch_forms[MAX_PATCH_FORMS];
    uint32_t patch_count;
    uint32_t patch_bits; /* that any of them can change */
    uint32_t first_head;
    uint32_t context_count;
    uint8_t stream_of[MAX_CONTEXTS];
    uint8_t map[MAX_CONTEXTS];
    uint32_t first_table[STREAMS + 1]; /* the last is the count */
    struct tallies tallies[DENSE_MAX_TABLES];
    uint16_t (*prices)[SYMBOL_VALUES]; /* by table and value */
    struct numbers popular[DENSE_FAMILIES];
    struct numbers wanted[DENSE_FAMILIES]; /* values that were dear to code */
};

struct part {
    const uint8_t *data; /* word-aligned, with zeros after it */
    uint32_t size;
    struct block *blocks;
    uint32_t block_count;
    bool smallest;
    struct tuning tuning;
    uint32_t thrift; /* each step halves the tables and the popular values */
    struct dense_landmarks landmarks;
    struct dense_names names;
    struct units units[UNIT_SETS];
    struct model models[REGION_MODELS];
};

static inline const uint16_t *prices_in(const struct model *model, uint32_t context)
{
    return model->prices[model->map[context]];
}

static inline enum dense_content content_of(enum region region)
{
    return region <= REGION_THUMB ? DENSE_CODE : region == REGION_TEXT ? DENSE_STRINGS : DENSE_DATA;
}

static inline bool is_field_stream(uint32_t stream)
{
    return stream == STREAM_FIRST_FIELDS || stream == STREAM_SECOND_FIELDS;
}

static inline enum dense_use use_of(enum stream stream)
{
    if (stream <= STREAM_TOPS)
        return DENSE_FOR_HEADS;
    if (is_field_stream(stream))
        return DENSE_FOR_FIRST_FIELDS + stream - STREAM_FIRST_FIELDS;
    return stream < STREAM_OPERANDS ? DENSE_FOR_MATCHES : DENSE_FOR_OPERANDS;
}

static inline uint32_t field_of(const struct field *field, uint32_t word)
{
    return (word & field->mask) >> field->shift;
}

static inline enum dense_unit unit_of_region(enum region region)
{
    if (region == REGION_THUMB)
        return DENSE_UNIT_THUMB;
    return region < REGION_TEXT ? DENSE_UNIT_WORD : DENSE_UNIT_BYTE;
}

static inline enum region unit_set_of(enum region region)
{
    return region > REGION_TEXT && region < REGION_MODELS ? REGION_TEXT : region;
}

/* regions.c */
void dense_split(struct part *part);

/* noise.c */
void dense_store_noise(struct part *part);

/* units.c */
void dense_list_units(struct part *part, enum region region);
void dense_assign_forms(const struct model *model);
void dense_free_units(struct units *units);

/* pointers.c */
enum { PAGE_SHIFT = 20, PAGES = 1 << (32 - PAGE_SHIFT) };
void dense_find_pointer_pages(const struct part *part, const struct model *model, bool *is_pointer);

/* forms.c */
void dense_choose_forms(const struct part *part, struct model *model);

/* landmarks.c */
void dense_find_landmarks(struct part *part);

/* names.c */
void dense_find_names(struct part *part);

/* matches.c */
void dense_find_matches(struct units *units);

/* parse.c */
void dense_parse(const struct model *model, struct block *block);

/* emit.c */
void dense_emit(const struct part *part, struct model *model);

/* operands.c. A chooser must meet a model's sites in order. A literal is its own source. */
struct chooser *dense_new_chooser(const struct part *part, struct model *model);
void dense_choose_operand(struct chooser *chooser, uint32_t unit, uint32_t source,
                          struct block *block);
void dense_free_chooser(struct chooser *chooser);
void dense_choose_popular(const struct part *part, struct model *model);

/* prices.c */
struct tuning dense_tuning(uint32_t thumb_bytes, bool smallest);
void dense_guess_prices(struct model *model);
uint32_t dense_surcharge(const struct model *model, uint32_t stream, uint32_t value);

/* cluster.c */
void dense_fit_tables(const struct part *part, struct model *model);

/* write.c. The first writes nothing, and returns false, if the decoder would lack workspace. */
bool dense_write(const struct part *part, struct bytes *stream);
void dense_write_stored(struct span data, struct bytes *stream);

#endif
