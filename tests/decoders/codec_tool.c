/*
 * A codec's bare encoder and decoder, under the sanitizers.
 *
 *     codec-tool CODEC encode <image >stream
 *     codec-tool CODEC decode IMAGE_SIZE <stream >image
 *     codec-tool dense sizes IMAGE_SIZE <stream
 *     codec-tool CODEC try <batch >trials
 *     codec-tool CODEC workspace
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/codec/codec.h"
#include "host/codec/dense/sizes.h"
#include "host/util/failure.h"
#include "tests/decoders/trial.h"

static void *buffers[BUFFER_COUNT];

uint8_t *buffer_open(enum buffer buffer, uint32_t size, uint32_t alignment)
{
    if (posix_memalign(&buffers[buffer], alignment * sizeof(void *), size) != 0)
        errx(EXIT_FAILURE, "out of memory");
    return buffers[buffer];
}

/* AddressSanitizer has watched the edges. */
bool buffer_close(enum buffer buffer)
{
    free(buffers[buffer]);
    return true;
}

/* In a buffer of just its size, so that reading past it shows. */
static void *read_input(size_t *size)
{
    struct bytes input = {0};
    uint8_t piece[1 << 16];

    for (size_t got; (got = fread(piece, 1, sizeof piece, stdin)) > 0;)
        bytes_append(&input, piece, got);
    if (input.size == 0)
        errx(EXIT_FAILURE, "no input");
    *size = input.size;

    void *exact = memcpy(allocate(input.size, 1), input.data, input.size);

    bytes_free(&input);
    return exact;
}

static void write_output(const void *data, size_t size)
{
    if (fwrite(data, size, 1, stdout) != 1 || fflush(stdout) != 0)
        err(EXIT_FAILURE, "standard output");
}

static void encode(const struct codec *codec)
{
    size_t size;
    uint8_t *image = read_input(&size);
    struct bytes stream = {0};

    if (!codec->encode((struct span){image, size}, &stream))
        errx(EXIT_FAILURE, "%s", failure_text());
    write_output(stream.data, stream.size);
    bytes_free(&stream);
    free(image);
}

static void decode(const struct codec *codec, uint32_t image_size)
{
    size_t size;
    uint8_t *stream = read_input(&size);
    struct bytes image = {0};
    uint32_t lead;

    if (!codec_run_decoder(codec, (struct span){stream, size}, image_size, &image, &lead))
        errx(EXIT_FAILURE, "refused");
    write_output(image.data, image.size);
    bytes_free(&image);
    free(stream);
}

static void print_sizes(uint32_t image_size)
{
    size_t size;
    uint8_t *stream = read_input(&size);
    struct dense_sizes sizes;

    if (!dense_measure((struct span){stream, size}, image_size, &sizes))
        errx(EXIT_FAILURE, "refused");
    for (enum dense_content content = 0; content < DENSE_CONTENTS; content++)
        printf("%s %u %u\n", dense_content_name(content), sizes.packed[content],
               sizes.unpacked[content]);
    free(stream);
}

static void try(const struct codec *codec)
{
    size_t size;
    struct batch *batch = read_input(&size);

    for (uint32_t i = 0; i < batch->trial_count; i++) {
        trial_run(batch, &batch->trials[i], codec->decode, 0);
        write_output(&batch->trials[i], sizeof batch->trials[i]);
    }
    free(batch);
}

static const struct codec *codec_by_name(const char *name)
{
    const struct codec *const *codec = codecs;

    if (strcmp(name, "dense-v1") == 0)
        return codec_by_id(CODEC_DENSE_V1);
    while (*codec && strcmp((*codec)->name, name) != 0)
        codec++;
    return *codec;
}

int main(int argc, char **argv)
{
    const struct codec *codec = argc >= 3 ? codec_by_name(argv[1]) : NULL;
    uint32_t image_size = argc > 3 ? (uint32_t)strtoul(argv[3], NULL, 0) : 0;

    if (!codec)
        errx(EXIT_FAILURE, "usage: codec-tool CODEC encode|decode|sizes|try|workspace");
    if (strcmp(argv[2], "encode") == 0)
        encode(codec);
    else if (strcmp(argv[2], "decode") == 0)
        decode(codec, image_size);
    else if (strcmp(argv[2], "sizes") == 0)
        print_sizes(image_size);
    else if (strcmp(argv[2], "try") == 0)
        try(codec);
    else
        printf("%u\n", codec->workspace_size);
    return EXIT_SUCCESS;
}
