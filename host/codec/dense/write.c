/* Turns a part's symbols into bits. tANS codes backwards, so everything is written last first. */
#include <stdlib.h>

#include "host/codec/dense/describe.h"
#include "lib/codec/dense/decoder.h"

struct writer {
    const struct part *part;
    struct dense_usage *usage;
    bool is_used[REGION_MODELS];
    struct table tables[REGION_MODELS][DENSE_MAX_TABLES];
    uint8_t escape_width[REGION_MODELS][MAX_CONTEXTS];
    struct table topics[DENSE_TOPICS];
    uint32_t state;
    uint32_t pending, pending_count; /* bits that do not fill a halfword yet */
    struct bytes halfwords;
};

static uint64_t bits_written(const struct writer *writer)
{
    return writer->halfwords.size * 8 + writer->pending_count;
}

/* At most 16. */
static void write_bits(struct writer *writer, uint32_t value, uint32_t width)
{
    writer->pending |= value << writer->pending_count;
    writer->pending_count += width;
    if (writer->pending_count >= 16) {
        APPEND(uint16_t, &writer->halfwords, (uint16_t)writer->pending);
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

/* Without a model, contexts are topics. */
static void write_symbols(struct writer *writer, struct bytes symbols, const struct model *model)
{
    struct dense_usage *usage = writer->usage;
    uint64_t counted = bits_written(writer);

    for (uint32_t i = COUNT(struct symbol, symbols); i-- > 0;) {
        struct symbol symbol = ITEMS(struct symbol, symbols)[i];

        if (symbol.context >= RAW_BITS) {
            write_bits(writer, symbol.value, symbol.context - RAW_BITS);
            continue;
        }
        if (model) {
            uint32_t stream = model->stream_of[symbol.context];

            write_symbol(writer, &writer->tables[model->region][model->map[symbol.context]],
                         symbol.value, writer->escape_width[model->region][symbol.context]);
            usage->bits[model->region][stream] += bits_written(writer) - counted;
            usage->symbols[model->region][stream]++;
        } else {
            write_symbol(writer, &writer->topics[symbol.context], symbol.value, 0);
            usage->description_bits[symbol.context] += bits_written(writer) - counted;
        }
        counted = bits_written(writer);
    }
}

static void write_stored(struct writer *writer, const uint8_t *data, uint32_t size)
{
    for (size_t i = (size + 1) / 2; i-- > 0;)
        write_bits(writer, data[2 * i] + (2 * i + 1 < size ? data[2 * i + 1] * 256U : 0), 16);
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
    for (uint32_t i = COUNT(uint16_t, writer->halfwords); i-- > 0;) {
        bits = bits << 16 | ITEMS(uint16_t, writer->halfwords)[i];
        APPEND(uint16_t, stream, (uint16_t)(bits >> writer->pending_count));
    }
    if (writer->pending_count)
        APPEND(uint16_t, stream, (uint16_t)(bits << (16 - writer->pending_count)));
    APPEND(uint16_t, stream, 0);
    bytes_free(&writer->halfwords);
}

static void describe_block(struct bytes *symbols, const struct writer *writer,
                           const struct block *block)
{
    uint32_t kind = block->region == REGION_ZEROS ? DENSE_BLOCK_ZEROS : DENSE_BLOCK_STORED;

    if (block->region < REGION_MODELS) {
        kind = DENSE_BLOCK_MODELLED;
        for (enum region region = 0; region < block->region; region++)
            kind += writer->is_used[region];
    }
    describe_number(symbols, DENSE_TOPIC_BLOCK_KIND, kind);
    describe_number(symbols, DENSE_TOPIC_BLOCK_SIZE,
                    smaller(DENSE_MAX_BLOCK, writer->part->size - block->position) - block->size);
}

static void write_block(struct writer *writer, const struct block *block)
{
    struct bytes header = {0};

    if (block->region == REGION_STORED) {
        write_stored(writer, writer->part->data + block->position, block->size);
    } else if (block->region < REGION_MODELS) {
        write_symbols(writer, block->operands, &writer->part->models[block->region]);
        write_symbols(writer, block->tokens, &writer->part->models[block->region]);
    }
    describe_block(&header, writer, block);
    write_symbols(writer, header, NULL);
    writer->usage->bytes[block->region] += block->size;
    bytes_free(&header);
}

static void build_tables(struct writer *writer, const struct model *model)
{
    for (uint32_t stream = 0; stream < STREAMS; stream++) {
#pragma omp parallel for schedule(dynamic)
        for (uint32_t i = model->first_table[stream]; i < model->first_table[stream + 1]; i++)
            table_build(&writer->tables[model->region][i], ITEMS(struct tally, model->tallies[i]),
                        COUNT(struct tally, model->tallies[i]),
                        is_field_stream(stream) * model->tuning.listing_bits);
    }
    for (const struct form *form = model->forms; form < model->forms + DENSE_FORMS; form++) {
        for (uint32_t n = 0; n < form->field_count; n++) {
            const struct field *field = &form->fields[n];

            for (uint32_t i = 0; i < DENSE_REGISTERS; i++)
                writer->escape_width[model->region][field->first_context + i] = field->width;
        }
    }
}

static void describe_models(struct writer *writer, struct bytes *symbols)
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

static void build_topic(struct table *table, struct bytes symbols, enum dense_topic topic)
{
    struct tally *tallies = allocate(SYMBOL_VALUES, sizeof *tallies);
    uint32_t count = 0;

    for (uint32_t i = 0; i < COUNT(struct symbol, symbols); i++) {
        if (ITEMS(struct symbol, symbols)[i].context == topic)
            tallies[ITEMS(struct symbol, symbols)[i].value].count++;
    }
    for (uint32_t value = 0; value < SYMBOL_VALUES; value++) {
        if (tallies[value].count)
            tallies[count++] = (struct tally){value, tallies[value].count};
    }
    table_build(table, tallies, count, 0);
    free(tallies);
}

static size_t table_room(const struct table *table)
{
    size_t room = sizeof(dense_table);

    for (uint32_t i = 0; i < table->group_count; i++)
        room += sizeof(dense_half) << table->groups[i].bits;
    return room;
}

/* No less than the decoder takes. */
static size_t workspace_room(const struct writer *writer)
{
    enum { ROOM_FOR_ALIGNMENT = 512 };
    size_t room = sizeof(struct dense_decoder) + ROOM_FOR_ALIGNMENT +
                  (writer->part->landmarks.list.count +
                   writer->part->names.count / DENSE_NAMES_PER_BOOKMARK) *
                      sizeof(uint32_t);

    for (enum dense_topic topic = 0; topic < DENSE_TOPICS; topic++)
        room += table_room(&writer->topics[topic]);
    for (enum region region = 0; region < REGION_MODELS; region++) {
        const struct model *model = &writer->part->models[region];

        if (!writer->is_used[region])
            continue;
        room += sizeof(struct dense_byte_model) + ROOM_FOR_ALIGNMENT;
        if (model->units->kind != DENSE_UNIT_BYTE)
            room += sizeof(struct dense_unit_model) + sizeof(struct dense_memory) +
                    dense_key_count(model->units->kind);
        for (uint32_t i = 0; i < model->first_table[STREAMS]; i++)
            room += table_room(&writer->tables[region][i]);
        for (enum dense_family kind = 0; kind < DENSE_FAMILIES; kind++)
            room += model->popular[kind].size;
    }
    return room;
}

static void write_part(struct writer *writer, struct bytes models, struct bytes *stream)
{
    const struct part *part = writer->part;
    struct bytes topics = {0};

    for (uint32_t i = part->block_count; i-- > 0;)
        write_block(writer, &part->blocks[i]);
    write_symbols(writer, models, NULL);
    for (enum dense_topic topic = 0; topic < DENSE_TOPICS; topic++)
        describe_topic(&topics, &writer->topics[topic]);
    write_symbols(writer, topics, NULL);
    write_bits(writer, writer->state, DENSE_CELL_BITS);
    finish(writer, DENSE_PART_MODELLED, part->size, stream);
    for (enum region region = 0; region < REGION_MODELS; region++)
        writer->usage->tables[region] += part->models[region].first_table[STREAMS];
    bytes_free(&topics);
}

bool dense_write(const struct part *part, struct bytes *stream, struct dense_usage *usage)
{
    struct writer *writer = allocate(1, sizeof *writer);
    struct bytes models = {0};

    writer->part = part;
    writer->usage = usage;
    describe_models(writer, &models);
    size_t models_size = models.size;
    for (uint32_t i = 0; i < part->block_count; i++)
        describe_block(&models, writer, &part->blocks[i]);
    for (enum dense_topic topic = 0; topic < DENSE_TOPICS; topic++)
        build_topic(&writer->topics[topic], models, topic);
    models.size = models_size;
    bool fits = workspace_room(writer) <= DENSE_WORKSPACE_SIZE;
    if (fits)
        write_part(writer, models, stream);
    for (uint32_t i = 0; i < REGION_MODELS * DENSE_MAX_TABLES; i++)
        table_free(&writer->tables[i / DENSE_MAX_TABLES][i % DENSE_MAX_TABLES]);
    for (enum dense_topic topic = 0; topic < DENSE_TOPICS; topic++)
        table_free(&writer->topics[topic]);
    bytes_free(&models);
    free(writer);
    return fits;
}

void dense_write_stored(struct span data, struct bytes *stream)
{
    struct writer *writer = allocate(1, sizeof *writer);

    write_stored(writer, data.data, (uint32_t)data.size);
    finish(writer, DENSE_PART_STORED, (uint32_t)data.size, stream);
    free(writer);
}
