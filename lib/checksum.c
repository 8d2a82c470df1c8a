#include "lib/checksum.h"

#include <string.h>

void checksum_start(struct checksum_pass *pass, const void *data, uint32_t size, uint32_t features)
{
    *pass = (struct checksum_pass){
        .next = data, .end = (const uint8_t *)data + size, .features = features};
}

void checksum_cover(struct checksum_pass *pass, const uint8_t *limit)
{
    while (pass->next < limit && pass->next < pass->end) {
        uint32_t word = 0;
        size_t size = (size_t)(pass->end - pass->next);

        if (size >= sizeof word) {
            size = sizeof word;
            word = *(const uint32_t *)pass->next;
        } else {
            memcpy(&word, pass->next, size);
        }
        pass->next += size;
        pass->sum += word;
        pass->sum_of_sums += pass->sum;
    }
}

void checksum_continue(struct checksum_pass *pass, const void *data, uint32_t size)
{
    checksum_cover(pass, pass->end);
    pass->next = data;
    pass->end = pass->next + size;
}

struct checksum checksum_finish(struct checksum_pass *pass)
{
    checksum_cover(pass, pass->end);
    return (struct checksum){{(uint32_t)pass->sum, (uint32_t)(pass->sum >> 32),
                              (uint32_t)pass->sum_of_sums, (uint32_t)(pass->sum_of_sums >> 32)}};
}

struct checksum checksum_of(const void *data, uint32_t size, uint32_t features)
{
    struct checksum_pass pass;

    checksum_start(&pass, data, size, features);
    return checksum_finish(&pass);
}

bool checksum_equal(const struct checksum *a, const struct checksum *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}
