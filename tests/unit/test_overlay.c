#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "host/codec/codec.h"
#include "host/pack/link.h"
#include "host/pack/overlay.h"
#include "lib/image/overlay.h"

/* Returns the packed size. */
static size_t assert_round_trip(struct span overlay)
{
    struct bytes packed = {0};
    size_t words = overlay.size / 4;
    uint32_t *unpacked = allocate(1 + words, 4);

    unpacked[0] = 0xa5a5a5a5;
    overlay_pack(overlay, &packed);
    overlay_unpack(packed.data, unpacked + 1, unpacked + 1 + words);
    assert_memory_equal(unpacked + 1, overlay.data, overlay.size);
    size_t size = packed.size;

    bytes_free(&packed);
    free(unpacked);
    return size;
}

static void test_every_stub_gets_its_overlay_back_from_fewer_bytes(void **state)
{
    (void)state;
    for (const struct codec *const *codec = codecs; *codec; codec++) {
        struct stub stub = {0};

        assert_true(stub_link(&stub, codec_kit(*codec), (const char *[]){NULL}));
        assert_true(assert_round_trip(span_of(stub.overlay)) < stub.overlay.size * 3 / 4);
        stub_free(&stub);
    }
}

static void test_words_at_every_distance_and_with_any_bytes_changed(void **state)
{
    uint8_t data[8192] = {0};
    unsigned seed = 1;

    (void)state;
    for (size_t word = 0; word < sizeof data / 4; word++) {
        size_t distance = 1 + (size_t)rand_r(&seed) % 300;

        for (size_t i = 4 * word; i < 4 * word + 4; i++)
            data[i] = distance > word || rand_r(&seed) % 3 == 0 ? (uint8_t)rand_r(&seed)
                                                                : data[i - 4 * distance];
    }
    assert_round_trip((struct span){data, sizeof data});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_stub_gets_its_overlay_back_from_fewer_bytes),
        cmocka_unit_test(test_words_at_every_distance_and_with_any_bytes_changed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
