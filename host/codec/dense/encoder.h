/*
 * The stages of the dense encoder. It splits a part of the Image into blocks and units, finds
 * matches once, then in turn chooses symbols by their prices and fits tables to the symbols.
 */
#ifndef HOST_CODEC_DENSE_ENCODER_H
#define HOST_CODEC_DENSE_ENCODER_H

#include "host/codec/dense/symbols.h"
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

/* Contexts of one stream share tables. There is one for each use, and for operands each family. */
enum { STREAMS = DENSE_FOR_OPERANDS + DENSE_FAMILIES };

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
    struct bytes sources;
};

/* A unit of one of the DENSE_SITE_FORMS. */
struct site {
    uint32_t unit;
    uint32_t source; /* the unit itself in a literal */
};

/* A string that a name spells. */
struct name {
    uint32_t position, length;
    uint32_t index;
};

struct block {
    enum region region;
    uint32_t position, size;
    uint32_t first_unit, unit_count;
    uint32_t price;                /* of its tokens, as last parsed */
    struct bytes tokens, operands; /* struct symbol */
    struct bytes sites;
    struct bytes names; /* last first */
};

struct field {
    uint32_t mask;
    uint8_t shift, width;
    uint16_t first_context;
};

/* Units that share an opcode, or any other leading bits. */
struct form {
    uint32_t bits;
    uint8_t size; /* 0 if the form is not in use */
    uint8_t register_rotation, register_mask;
    uint8_t operand;
    uint8_t field_count;
    struct field fields[2];
    uint16_t first_head_context; /* after a literal; those after a match follow */
    uint16_t first_operand_context;
};

/* How a part trades bytes for the decoder's time. */
struct tuning {
    uint32_t block_size;     /* for code and words */
    uint32_t table_bits;     /* that one more table must save */
    uint32_t listing_bits;   /* that one more value in a field's table must save */
    uint32_t cycles_per_bit; /* in choosing symbols */
    uint32_t whole_forms;    /* numbers kept for whole units */
};

/* Its contexts begin with the DENSE_MATCH_CONTEXTS; for bytes, those of heads follow. */
struct model {
    enum region region;
    struct tuning tuning;
    struct units *units;
    struct form forms[DENSE_FORMS];
    uint8_t form_of_key[0x10000];
    uint32_t context_count;
    uint8_t stream_of[MAX_CONTEXTS];
    uint8_t map[MAX_CONTEXTS];
    uint32_t first_table[STREAMS + 1];      /* the last is the count */
    struct bytes tallies[DENSE_MAX_TABLES]; /* struct tally */
    uint16_t (*prices)[SYMBOL_VALUES];      /* by table and value */
    struct bytes popular[DENSE_FAMILIES];   /* uint32_t */
    struct bytes wanted[DENSE_FAMILIES];    /* uint32_t: values that were dear to code */
};

struct part {
    const uint8_t *data; /* word-aligned, with zeros after it */
    uint32_t size;
    struct block *blocks;
    uint32_t block_count;
    struct tuning tuning;
    uint32_t thrift; /* each step halves the tables and the popular values */
    struct dense_landmarks landmarks;
    struct dense_names names;
    struct units units[UNIT_SETS];
    struct model models[REGION_MODELS];
};

/* Where the bytes of a stream went. */
struct dense_usage {
    uint64_t bytes[REGIONS];
    uint64_t description_bits[DENSE_TOPICS];
    uint64_t bits[REGION_MODELS][STREAMS];
    uint64_t symbols[REGION_MODELS][STREAMS];
    uint32_t tables[REGION_MODELS];
};

static inline const uint16_t *prices_in(const struct model *model, uint32_t context)
{
    return model->prices[model->map[context]];
}

static inline bool is_field_stream(uint32_t stream)
{
    return stream == DENSE_FOR_FIRST_FIELDS || stream == DENSE_FOR_SECOND_FIELDS;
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

/* operands.c */
void dense_choose_operands(const struct part *part, struct model *model);
void dense_choose_popular(const struct part *part, struct model *model);

/* prices.c */
struct tuning dense_tuning(bool is_thumb);
void dense_guess_prices(struct model *model);
uint32_t dense_surcharge(const struct model *model, uint32_t stream, uint32_t value);

/* cluster.c */
void dense_fit_tables(const struct part *part, struct model *model);

/* write.c. The first writes nothing, and returns false, if the decoder would lack workspace. */
bool dense_write(const struct part *part, struct bytes *stream, struct dense_usage *usage);
void dense_write_stored(struct span data, struct bytes *stream);

/* encode.c */
void dense_encode(struct span image, struct bytes *stream, struct dense_usage *usage);

#endif
