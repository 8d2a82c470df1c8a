/* A damaged console that passed for whole would swallow the report of that very damage. */
#include "lib/image/format.h"
#include "tests/unit/expect.h"

union guarded_console {
    struct {
        struct uart console;
        uint32_t check;
    };
    uint8_t bytes[sizeof(struct uart) + sizeof(uint32_t)];
};

static void expect_flips_are_noticed(struct uart console)
{
    const union guarded_console whole = {{console, format_console_check(&console)}};

    for (unsigned first = 0; first < 8 * sizeof whole; first++) {
        for (unsigned second = 0; second <= first; second++) {
            union guarded_console damaged = whole;

            damaged.bytes[first / 8] ^= (uint8_t)(1U << first % 8);
            if (second != first)
                damaged.bytes[second / 8] ^= (uint8_t)(1U << second % 8);
            assert_int_not_equal(format_console_check(&damaged.console), damaged.check);
        }
    }
}

TEST(one_or_two_flipped_bits_are_noticed)
{
    struct uart console = {.width = UART_NONE};

    expect_flips_are_noticed(console);
    for (unsigned i = 0; uart_kind_name(i); i++) {
        assert_true(uart_of_kind(&console, uart_kind_name(i), 0x10009000));
        expect_flips_are_noticed(console);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(one_or_two_flipped_bits_are_noticed)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
