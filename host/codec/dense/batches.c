#include "host/codec/dense/batches.h"

#include "host/codec/dense/describe.h"

/* A model's queues, in the order in which they are filled: by table, and then by form. */
enum { FIRST_FORM_QUEUE = DENSE_MAX_TABLES, QUEUES = FIRST_FORM_QUEUE + DENSE_FORMS };

struct routes {
    bool exists[QUEUES];
    uint16_t queue_of[MAX_CONTEXTS];
    uint8_t size_of[MAX_CONTEXTS]; /* of the item that a symbol completes, or 0 for a field */
};

struct batcher {
    const struct part *part;
    const bool *is_used;
    struct passages *passages;
    struct routes routes[REGION_MODELS];
};

struct symbols *dense_description(struct passages *passages)
{
    if (!passages->count || passages->items[passages->count - 1].model)
        passages_add(passages, (struct passage){0});
    return &passages->items[passages->count - 1].symbols;
}

static void find_routes(const struct model *model, struct routes *routes)
{
    for (enum stream stream = 0; stream < STREAMS; stream++) {
        for (uint32_t i = model->first_table[stream]; i < model->first_table[stream + 1]; i++)
            routes->exists[i] = !is_field_stream(stream);
    }
    for (uint32_t context = 0; context < model->context_count; context++) {
        routes->queue_of[context] = model->map[context];
        routes->size_of[context] = use_of(model->stream_of[context]) == DENSE_FOR_HEADS ? 2 : 4;
    }
    for (uint32_t queue = FIRST_FORM_QUEUE; queue < QUEUES; queue++) {
        const struct form *form = &model->forms[queue - FIRST_FORM_QUEUE];

        routes->exists[queue] = form->kind.size;
        if (!form->kind.size)
            continue;
        routes->queue_of[form->after_literal] = (uint16_t)queue;
        routes->size_of[form->after_literal] = 4;
        for (uint32_t i = 0; i < form->field_count; i++) {
            routes->queue_of[form->fields[i].context] = (uint16_t)queue;
            routes->size_of[form->fields[i].context] = 0;
        }
    }
}

static uint32_t room_for(const struct batcher *batcher, const struct block *block)
{
    uint32_t room = 0;

    for (uint32_t i = 0; block->region < REGION_MODELS && i < block->symbols.count; i++) {
        uint32_t context = block->symbols.items[i].context;

        room += context < RAW_BITS ? batcher->routes[block->region].size_of[context] : 0;
    }
    return room;
}

/* Raw bits go with the symbol before them. */
static void put_queues(struct batcher *batcher, const struct model *model,
                       const struct block *first, const struct block *end)
{
    const struct routes *routes = &batcher->routes[model->region];
    struct symbols queues[QUEUES] = {0};
    uint32_t counts[QUEUES] = {0};
    bool is_in_batch = false;

    for (const struct block *block = first; block < end; block++) {
        is_in_batch |= block->region == model->region;
        for (uint32_t i = 0, queue = 0; block->region == model->region && i < block->symbols.count;
             i++) {
            struct symbol symbol = block->symbols.items[i];

            if (symbol.context < RAW_BITS) {
                queue = routes->queue_of[symbol.context];
                counts[queue] += routes->size_of[symbol.context] != 0;
            }
            symbols_add(&queues[queue], symbol);
        }
    }
    put_bits(dense_description(batcher->passages), is_in_batch, 1);
    for (uint32_t queue = 0; is_in_batch && queue < QUEUES; queue++) {
        if (routes->exists[queue])
            describe_number(dense_description(batcher->passages), DENSE_TOPIC_QUEUE_SIZE,
                            counts[queue]);
        if (counts[queue])
            passages_add(batcher->passages, (struct passage){model, queues[queue]});
    }
}

static void put_block(struct batcher *batcher, const struct block *block)
{
    struct symbols *symbols = dense_description(batcher->passages);
    uint32_t kind = block->region == REGION_ZEROS ? DENSE_BLOCK_ZEROS : DENSE_BLOCK_STORED;

    if (block->region < REGION_MODELS) {
        kind = DENSE_BLOCK_MODELLED;
        for (enum region region = 0; region < block->region; region++)
            kind += batcher->is_used[region];
    }
    describe_number(symbols, DENSE_TOPIC_BLOCK_KIND, kind);
    describe_number(symbols, DENSE_TOPIC_BLOCK_SIZE,
                    smaller(DENSE_MAX_BLOCK, batcher->part->size - block->position) - block->size);
    if (kind == DENSE_BLOCK_STORED)
        describe_stored(symbols, (struct span){batcher->part->data + block->position, block->size});
}

static void put_batch(struct batcher *batcher, const struct block *first, const struct block *end)
{
    describe_number(dense_description(batcher->passages), DENSE_TOPIC_COUNT,
                    (uint32_t)(end - first - 1));
    for (enum region region = 0; region < REGION_MODELS; region++) {
        if (batcher->is_used[region])
            put_queues(batcher, &batcher->part->models[region], first, end);
    }
    for (const struct block *block = first; block < end; block++)
        put_block(batcher, block);
}

uint32_t dense_make_batches(const struct part *part, const bool *is_used, uint32_t room,
                            struct passages *passages)
{
    /* A queue of halfwords may end with one unused. */
    const uint32_t padding = REGION_MODELS * DENSE_MAX_TABLES * 2;
    struct batcher *batcher = allocate(1, sizeof *batcher);
    const struct block *first = part->blocks;
    const struct block *end = part->blocks + part->block_count;
    uint32_t taken = padding;
    uint32_t most = 0;

    batcher->part = part;
    batcher->is_used = is_used;
    batcher->passages = passages;
    for (enum region region = 0; region < REGION_MODELS; region++)
        find_routes(&part->models[region], &batcher->routes[region]);
    for (const struct block *block = first; block < end; block++) {
        uint32_t more = room_for(batcher, block);

        if (taken + more > room && block > first) {
            put_batch(batcher, first, block);
            first = block;
            taken = padding;
        }
        taken += more;
        most = taken > most ? taken : most;
    }
    put_batch(batcher, first, end);
    free(batcher);
    return most;
}
