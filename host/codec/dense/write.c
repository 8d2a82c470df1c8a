/* Turns a part's symbols into bits. tANS codes backwards, so everything is written last first. */
#include "host/codec/dense/batches.h"
#include "host/codec/dense/describe.h"
#include "lib/codec/dense/decoder.h"

/* What one more value in a field's table must save. */
enum { LISTING_BITS = 8 };

DECLARE_LIST(halfwords, uint16_t);

struct writer {
    const struct part *part;
    bool is_used[REGION_MODELS];
    struct table tables[REGION_MODELS][DENSE_MAX_TABLES];
    uint8_t escape_width[REGION_MODELS][MAX_CONTEXTS];
    struct table topics[DENSE_TOPICS];
    uint32_t state;
    uint32_t pending, pending_count; /* bits that do not fill a halfword yet */
    struct halfwords halfwords;
};

/* At most 16. */
static void write_bits(struct writer *writer, uint32_t value, uint32_t width)
{
    writer->pending |= value << writer->pending_count;
    writer->pending_count += width;
    if (writer->pending_count >= 16) {
        halfwords_add(&writer->halfwords, (uint16_t)writer->pending);
        writer->pending >>= 16;
        writer->pending_count -= 16;
    }
}

static void write_symbol(struct writer *writer, const struct table *table, uint32_t value,
                         uint32_t escape_width)
{
    uint32_t code = table->code[value];
    const struct group *group = &table->groups[code % DENSE_CELLS];
    uint32_t state = DENSE_CELLS + writer->state;
    uint32_t count = 0;

    if (group->is_escape)
        write_bits(writer, value, escape_width);
    while (state >> count >= 2U * group->cells)
        count++;
    write_bits(writer, state % (1U << count), count);
    write_bits(writer, code / DENSE_CELLS, group->bits);
    writer->state = table->cell_of_slot[group->first_slot + (state >> count) - group->cells];
}

static void write_passage(struct writer *writer, struct passage passage)
{
    const struct model *model = passage.model;

    for (uint32_t i = passage.symbols.count; i-- > 0;) {
        struct symbol symbol = passage.symbols.items[i];

        if (symbol.context >= RAW_BITS)
            write_bits(writer, symbol.value, symbol.context - RAW_BITS);
        else if (model)
            write_symbol(writer, &writer->tables[model->region][model->map[symbol.context]],
                         symbol.value, writer->escape_width[model->region][symbol.context]);
        else
            write_symbol(writer, &writer->topics[symbol.context], symbol.value, 0);
    }
}

static void append_halfword(struct bytes *stream, uint32_t halfword)
{
    bytes_append(stream, (uint8_t[]){(uint8_t)halfword, (uint8_t)(halfword >> 8)}, 2);
}

/* Writes the part's header, and appends it all to the stream. */
static void finish(struct writer *writer, enum dense_part_kind kind, uint32_t size,
                   struct bytes *stream)
{
    uint32_t header = (uint32_t)kind << DENSE_PART_SIZE_BITS | (size - 1);

    write_bits(writer, header & 0xffff, 16);
    write_bits(writer, header >> 16, 16);
    /* The bits start at a halfword, and the decoder reads one ahead. */
    uint32_t bits = writer->pending;
    for (uint32_t i = writer->halfwords.count; i-- > 0;) {
        bits = bits << 16 | writer->halfwords.items[i];
        append_halfword(stream, bits >> writer->pending_count);
    }
    if (writer->pending_count)
        append_halfword(stream, bits << (16 - writer->pending_count));
    append_halfword(stream, 0);
    free(writer->halfwords.items);
}

static void build_tables(struct writer *writer, const struct model *model)
{
    for (uint32_t stream = 0; stream < STREAMS; stream++) {
#pragma omp parallel for schedule(dynamic)
        for (uint32_t i = model->first_table[stream]; i < model->first_table[stream + 1]; i++)
            table_build(&writer->tables[model->region][i], model->tallies[i].items,
                        model->tallies[i].count, is_field_stream(stream) ? LISTING_BITS : 0);
    }
    for (const struct form *form = model->forms; form < model->forms + DENSE_FORMS; form++) {
        for (uint32_t n = 0; n < form->field_count; n++)
            writer->escape_width[model->region][form->fields[n].context] = form->fields[n].width;
    }
}

static void describe_models(struct writer *writer, struct symbols *symbols)
{
    const struct part *part = writer->part;
    uint32_t count = 0;

    for (uint32_t i = 0; i < part->block_count; i++) {
        enum region region = part->blocks[i].region;

        if (region < REGION_MODELS && !writer->is_used[region]) {
            writer->is_used[region] = true;
            count++;
        }
    }
    describe_part(symbols, part);
    describe_number(symbols, DENSE_TOPIC_COUNT, count);
    for (enum region region = 0; region < REGION_MODELS; region++) {
        if (writer->is_used[region]) {
            build_tables(writer, &part->models[region]);
            describe_model(symbols, &part->models[region], writer->tables[region]);
        }
    }
}

static void build_topics(struct writer *writer, struct passages passages)
{
    uint32_t(*counts)[SYMBOL_VALUES] = allocate(DENSE_TOPICS, sizeof *counts);
    struct tallies tallies = {0};

    for (uint32_t n = 0; n < passages.count; n++) {
        struct passage passage = passages.items[n];

        for (uint32_t i = 0; !passage.model && i < passage.symbols.count; i++) {
            if (passage.symbols.items[i].context < DENSE_TOPICS)
                counts[passage.symbols.items[i].context][passage.symbols.items[i].value]++;
        }
    }
    for (enum dense_topic topic = 0; topic < DENSE_TOPICS; topic++) {
        tallies.count = 0;
        for (uint32_t value = 0; value < SYMBOL_VALUES; value++) {
            if (counts[topic][value])
                tallies_add(&tallies, (struct tally){value, counts[topic][value]});
        }
        table_build(&writer->topics[topic], tallies.items, tallies.count, 0);
    }
    free(tallies.items);
    free(counts);
}

static size_t table_room(const struct table *table)
{
    size_t room = sizeof(dense_table);

    for (uint32_t i = 0; i < table->group_count; i++)
        room += sizeof(dense_half) << table->groups[i].bits;
    return room;
}

/*
 * No less than the decoder takes, but for its queues. The sizes are the largest on any host, so
 * that the stream does not depend on the packer's.
 */
static size_t models_room(const struct writer *writer)
{
    enum { DECODER_ROOM = 6 << 10, BYTE_MODEL_ROOM = 6 << 10, UNIT_MODEL_ROOM = 28 << 10 };
    /* A topic has at most 256 exact symbols and 2 for each greater length, in groups half full. */
    enum { TOPIC_ROOM = sizeof(dense_table) + 2 * (256 + 2 * 32) * sizeof(dense_half) };
    enum { ALIGNMENTS = 4 * WORKSPACE_ALIGNMENT };
    _Static_assert(sizeof(struct dense_decoder) + ALIGNMENTS <= DECODER_ROOM, "");
    _Static_assert(offsetof(struct dense_model, heads) + ALIGNMENTS <= BYTE_MODEL_ROOM, "");
    _Static_assert(sizeof(struct dense_model) + ALIGNMENTS <= UNIT_MODEL_ROOM, "");
    const struct part *part = writer->part;
    size_t room = DECODER_ROOM + DENSE_TOPICS * TOPIC_ROOM +
                  (part->landmarks.list.count + part->names.count / DENSE_NAMES_PER_BOOKMARK) *
                      sizeof(uint32_t);

    for (const struct model *model = part->models; model < part->models + REGION_MODELS; model++) {
        if (!writer->is_used[model->region])
            continue;
        room += model->units->kind == DENSE_UNIT_BYTE
                    ? BYTE_MODEL_ROOM
                    : UNIT_MODEL_ROOM + dense_key_count(model->units->kind);
        for (uint32_t i = 0; i < model->first_table[STREAMS]; i++)
            room += table_room(&writer->tables[model->region][i]);
        for (enum dense_family kind = 0; kind < DENSE_FAMILIES; kind++)
            room += model->popular[kind].count * sizeof(uint32_t);
    }
    return room;
}

/* What the workspace leaves for the queues, in whole units. */
static uint32_t room_for_queues(const struct writer *writer)
{
    size_t models = models_room(writer);
    /* A margin must follow the queues. The decoder and its topics, before them, take less than
     * that. */
    size_t least = 2 * DENSE_MOST_TAKEN(DENSE_MAX_BLOCK);
    size_t taken = models < least ? least : models;

    if (taken >= DENSE_WORKSPACE_SIZE)
        return 0;
    return (uint32_t)(DENSE_WORKSPACE_SIZE - taken) / DENSE_ROOM_UNIT * DENSE_ROOM_UNIT;
}

static void write_part(struct writer *writer, struct passages passages, uint32_t room,
                       struct bytes *stream)
{
    struct passage opening = {0};

    build_topics(writer, passages);
    for (uint32_t i = passages.count; i-- > 0;)
        write_passage(writer, passages.items[i]);
    for (enum dense_topic topic = 0; topic < DENSE_TOPICS; topic++)
        describe_topic(&opening.symbols, &writer->topics[topic]);
    put_bits(&opening.symbols, (room + DENSE_ROOM_UNIT - 1) / DENSE_ROOM_UNIT, DENSE_ROOM_BITS);
    write_passage(writer, opening);
    write_bits(writer, writer->state, DENSE_CELL_BITS);
    finish(writer, DENSE_PART_MODELLED, writer->part->size, stream);
    free(opening.symbols.items);
}

bool dense_write(const struct part *part, struct bytes *stream)
{
    /* With less, so many batches would cost more than thrift does. */
    enum { LEAST_ROOM = 128 << 10 };
    struct writer *writer = allocate(1, sizeof *writer);
    struct passages passages = {0};

    writer->part = part;
    describe_models(writer, dense_description(&passages));
    uint32_t room = room_for_queues(writer);
    uint32_t taken = UINT32_MAX;
    if (room >= LEAST_ROOM)
        taken = dense_make_batches(part, writer->is_used, room, &passages);
    if (taken <= room)
        write_part(writer, passages, taken, stream);
    for (uint32_t i = 0; i < REGION_MODELS * DENSE_MAX_TABLES; i++)
        table_free(&writer->tables[i / DENSE_MAX_TABLES][i % DENSE_MAX_TABLES]);
    for (enum dense_topic topic = 0; topic < DENSE_TOPICS; topic++)
        table_free(&writer->topics[topic]);
    for (uint32_t i = 0; i < passages.count; i++)
        free(passages.items[i].symbols.items);
    free(passages.items);
    free(writer);
    return taken <= room;
}

void dense_write_stored(struct span data, struct bytes *stream)
{
    struct writer *writer = allocate(1, sizeof *writer);
    struct passage passage = {0};

    describe_stored(&passage.symbols, data);
    write_passage(writer, passage);
    finish(writer, DENSE_PART_STORED, (uint32_t)data.size, stream);
    free(passage.symbols.items);
    free(writer);
}
