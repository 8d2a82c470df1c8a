/* dense-stats IMAGE: where the bytes and symbols of the dense stream for a bare Image go. */
#include <inttypes.h>
#include <stdio.h>

#include "host/codec/dense/encoder.h"
#include "host/util/failure.h"
#include "host/util/file.h"

static const char *const region_names[REGIONS] = {"arm",   "thumb", "words", "text",
                                                  "bytes", "noise", "zeros", "stored"};
static const char *const stream_names[STREAMS] = {"head", "first", "second",  "match", "branch",
                                                  "call", "load",  "address", "high"};

static void print_region(const struct dense_usage *usage, enum region region)
{
    uint64_t bits = 0;

    printf("%-6s %9" PRIu64, region_names[region], usage->bytes[region]);
    if (region < REGION_MODELS) {
        for (uint32_t stream = 0; stream < STREAMS; stream++)
            bits += usage->bits[region][stream];
        printf(" -> %" PRIu64 ", %u tables; bytes/symbols:", bits / 8, usage->tables[region]);
        for (uint32_t stream = 0; stream < STREAMS; stream++) {
            if (usage->symbols[region][stream])
                printf(" %s %" PRIu64 "/%" PRIu64, stream_names[stream],
                       usage->bits[region][stream] / 8, usage->symbols[region][stream]);
        }
    }
    printf("\n");
}

int main(int argc, char **argv)
{
    struct file image = {0};
    struct bytes stream = {0};
    struct dense_usage usage = {0};

    if (argc != 2) {
        fputs("usage: dense-stats IMAGE\n", stderr);
        return 2;
    }
    if (!file_read(&image, argv[1])) {
        fprintf(stderr, "dense-stats: %s\n", failure_text());
        return 1;
    }
    dense_encode(image.content, &stream, &usage);
    for (enum region region = 0; region < REGIONS; region++) {
        if (usage.bytes[region])
            print_region(&usage, region);
    }
    printf("descriptions, by topic:");
    for (int topic = 0; topic < DENSE_TOPICS; topic++)
        printf(" %" PRIu64, usage.description_bits[topic] / 8);
    printf("\ntotal %zu\n", stream.size);
    bytes_free(&stream);
    file_close(&image);
    return 0;
}
