/* Writes a slice's blocks, each with its own Huffman codes or stored. */
#include <endian.h>
#include <string.h>

#include "host/codec/gzip/huffman.h"
#include "host/codec/gzip/prices.h"
#include "host/codec/gzip/slice.h"
#include "lib/codec/gzip/tables.h"

enum { BLOCK_STORED = 0, BLOCK_DYNAMIC = 2, MAX_STORED_SIZE = 0xffff, STORED_HEADER_SIZE = 5 };
/* A header spells code lengths in a third code, with these symbols for runs of them. */
enum {
    REPEAT_LAST = 16,
    FEW_ZEROS = 17,
    MANY_ZEROS = 18,
    HEADER_SYMBOLS = 19,
    HEADER_CODE_BITS = 7
};

struct writer {
    uint8_t *next; /* with room for eight bytes more than are written */
    uint64_t pending;
    uint32_t pending_bits;
};

struct code {
    uint8_t lengths[SYMBOLS];
    uint16_t words[SYMBOLS];
};

/* A symbol of the header's code, with its extra bits. */
struct run {
    uint8_t symbol, extra, extra_bits, size;
};

static inline void put(struct writer *writer, uint32_t value, uint32_t bits)
{
    uint64_t all = writer->pending | (uint64_t)value << writer->pending_bits, bytes = htole64(all);
    uint32_t whole = (writer->pending_bits + bits) / 8;

    memcpy(writer->next, &bytes, sizeof bytes);
    writer->next += whole;
    writer->pending = all >> 8 * whole;
    writer->pending_bits = (writer->pending_bits + bits) % 8;
}

static inline void put_symbol(struct writer *writer, const struct code *code, uint32_t symbol)
{
    put(writer, code->words[symbol], code->lengths[symbol]);
}

static void pad_to_byte(struct writer *writer)
{
    put(writer, 0, -writer->pending_bits % 8);
}

static void assign_words(struct code *code, uint32_t first, uint32_t end)
{
    for (uint32_t bits = 1, word = 0; bits <= MAX_CODE_BITS; bits++, word *= 2) {
        for (uint32_t symbol = first; symbol < end; symbol++) {
            if (code->lengths[symbol] == bits)
                code->words[symbol] = (uint16_t)huffman_reverse(word++, bits);
        }
    }
}

/* The longest run at the start of `left` code lengths. */
static struct run find_run(const uint8_t *lengths, uint32_t left, bool is_first)
{
    uint8_t size = 1;

    while (size < left && size < 138 && lengths[size] == *lengths)
        size++;
    if (!*lengths && size >= 11)
        return (struct run){MANY_ZEROS, (uint8_t)(size - 11), 7, size};
    if (!*lengths && size >= 3)
        return (struct run){FEW_ZEROS, (uint8_t)(size - 3), 3, size};
    if (size < 3 || is_first || lengths[-1] != *lengths)
        return (struct run){*lengths, 0, 0, 1};
    size = size <= 6 ? size : size <= 8 ? 4 : 6; /* seven or eight make two runs */
    return (struct run){REPEAT_LAST, (uint8_t)(size - 3), 2, size};
}

static uint32_t without_last_zeros(const uint8_t *lengths, uint32_t count)
{
    while (!lengths[count - 1])
        count--;
    return count;
}

static void write_codes(struct writer *writer, const struct code *code)
{
    static const uint8_t order[HEADER_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                  11, 4,  12, 3, 13, 2, 14, 1, 15};
    uint32_t tokens = without_last_zeros(code->lengths, DEFLATE_TOKEN_SYMBOLS);
    uint32_t distances =
        without_last_zeros(code->lengths + FIRST_DISTANCE, DEFLATE_DISTANCE_SYMBOLS);
    uint8_t lengths[SYMBOLS], ordered[HEADER_SYMBOLS];
    struct run runs[SYMBOLS], *end = runs;
    uint32_t counts[HEADER_SYMBOLS] = {0};
    struct code header;

    memcpy(mempcpy(lengths, code->lengths, tokens), code->lengths + FIRST_DISTANCE, distances);
    for (uint32_t done = 0; done < tokens + distances; done += end++->size) {
        *end = find_run(lengths + done, tokens + distances - done, done == 0);
        counts[end->symbol]++;
    }
    gzip_code_lengths(counts, HEADER_SYMBOLS, HEADER_CODE_BITS, HEADER_CODE_BITS, header.lengths);
    assign_words(&header, 0, HEADER_SYMBOLS);
    for (uint32_t i = 0; i < HEADER_SYMBOLS; i++)
        ordered[i] = header.lengths[order[i]];

    uint32_t listed = without_last_zeros(ordered, HEADER_SYMBOLS);

    put(writer, tokens - DEFLATE_FIRST_LENGTH, 5);
    put(writer, distances - 1, 5);
    put(writer, listed - 4, 4);
    for (uint32_t i = 0; i < listed; i++)
        put(writer, ordered[i], 3);
    for (const struct run *run = runs; run < end; run++) {
        put_symbol(writer, &header, run->symbol);
        put(writer, run->extra, run->extra_bits);
    }
}

static void write_match(struct writer *writer, const struct code *code, token match)
{
    uint32_t symbol = length_symbol(token_length(match));
    struct deflate_range lengths = deflate_length_range(symbol);
    struct deflate_range distances = deflate_distance_range(token_distance_symbol(match));

    put_symbol(writer, code, symbol);
    put(writer, token_length(match) - lengths.base, lengths.extra_bits);
    put_symbol(writer, code, FIRST_DISTANCE + token_distance_symbol(match));
    put(writer, token_distance(match) - distances.base, distances.extra_bits);
}

static void write_dynamic(struct writer *writer, const struct slice *slice,
                          const struct block *block, bool is_last)
{
    struct code code;

    gzip_block_code_lengths(&block->histogram, code.lengths);
    assign_words(&code, 0, FIRST_DISTANCE);
    assign_words(&code, FIRST_DISTANCE, SYMBOLS);
    put(writer, BLOCK_DYNAMIC << 1 | is_last, 3);
    write_codes(writer, &code);
    for (uint32_t position = block->start; position < block[1].start;
         position += token_length(slice->tokens[position])) {
        if (slice->tokens[position] == LITERAL)
            put_symbol(writer, &code, slice->data[position]);
        else
            write_match(writer, &code, slice->tokens[position]);
    }
    put_symbol(writer, &code, DEFLATE_END_OF_BLOCK);
}

static void write_stored(struct writer *writer, struct span rest, bool is_last)
{
    do {
        uint32_t size = rest.size < MAX_STORED_SIZE ? (uint32_t)rest.size : MAX_STORED_SIZE;

        put(writer, BLOCK_STORED << 1 | (is_last && size == rest.size), 3);
        pad_to_byte(writer);
        put(writer, ~size << 16 | size, 32);
        writer->next = mempcpy(writer->next, rest.data, size);
        rest = span_from(rest, size);
    } while (rest.size);
}

void gzip_write(const struct slice *slice, bool is_last, struct bytes *stream)
{
    /* No token takes two bytes for each of its own, and no header a byte for each symbol. */
    size_t room = 2 * (size_t)slice->size + (slice->block_count + 1) * (size_t)SYMBOLS;
    struct writer writer = {.next = bytes_reserve(stream, room)};

    for (uint32_t i = 0; i < slice->block_count; i++) {
        const struct block *block = &slice->blocks[i];
        struct span contents = {slice->data + block->start, block[1].start - block->start};
        bool ends_stream = is_last && i + 1 == slice->block_count;
        struct writer before = writer;

        write_dynamic(&writer, slice, block, ends_stream);

        /* Stored bytes are copied in far less time than literals are decoded. */
        size_t size = (size_t)(writer.next - before.next);
        size_t delay = size * LITERAL_CYCLES / (8 * (size_t)slice->cycles_per_bit);

        if (size + delay >= contents.size + STORED_HEADER_SIZE) {
            writer = before;
            write_stored(&writer, contents, ends_stream);
        }
    }
    /* An empty stored block lets the next slice start on a byte. */
    if (writer.pending_bits && !is_last)
        write_stored(&writer, (struct span){slice->data, 0}, false);
    pad_to_byte(&writer);
    stream->size = (size_t)(writer.next - stream->data);
}
