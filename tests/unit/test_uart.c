/* The console that a tree names. Registers are as in each UART's driver in Linux. */
#include <stdlib.h>
#include <string.h>

#include "host/util/bytes.h"
#include "tests/unit/expect.h"
#include "tests/unit/trees.h"

static bool console_of(struct scanned_params tree, struct uart *uart)
{
    bool found = uart_of_tree(uart, tree.params.data);

    free(tree.params.data);
    return found;
}

TEST(consoles_of_real_boards)
{
    static const struct {
        const char *path;
        struct uart uart;
    } boards[] = {
        {DEBIAN_DTBS "vexpress-v2p-ca9.dtb", {0x10009000, 0x10009018, 0x20, 0, 4}},
        {DEBIAN_DTBS "vexpress-v2p-ca15-tc1.dtb", {0x1c090000, 0x1c090018, 0x20, 0, 4}},
        {DEBIAN_DTBS "bcm2836-rpi-2-b.dtb", {0x3f201000, 0x3f201018, 0x20, 0, 4}},
        {DEBIAN_DTBS "bcm2837-rpi-3-b.dtb", {0x3f215040, 0x3f215054, 0x20, 0x20, 4}},
        {DEBIAN_DTBS "am335x-boneblack.dtb", {0x44e09000, 0x44e09014, 0x20, 0x20, 4}},
        {DEBIAN_DTBS "sun7i-a20-cubietruck.dtb", {0x01c28000, 0x01c28014, 0x20, 0x20, 4}},
        {DEBIAN_DTBS "armada-388-clearfog.dtb", {0xf1012000, 0xf1012014, 0x20, 0x20, 1}},
        {DEBIAN_DTBS "tegra124-jetson-tk1.dtb", {0x70006300, 0x70006314, 0x20, 0x20, 4}},
        {DEBIAN_DTBS "imx6q-wandboard.dtb", {0x02020040, 0x02020098, 0x08, 0x08, 4}},
        {DEBIAN_DTBS "exynos5422-odroidxu4.dtb", {0x12c20020, 0x12c20010, 0x02, 0x02, 4}},
        {DEBIAN_DTBS "stm32mp157c-dk2.dtb", {0x40010028, 0x4001001c, 0x80, 0x80, 4}},
        {DEBIAN_DTBS "meson8b-odroidc1.dtb", {0xc81004c0, 0xc81004cc, 1 << 21, 0, 4}},
    };

    for (size_t i = 0; i < COUNT_OF(boards); i++) {
        struct uart uart;

        print_message("%s\n", boards[i].path + strlen(DEBIAN_DTBS));
        assert_true(console_of(trees_load(boards[i].path, 0), &uart));
        assert_memory_equal(&uart, &boards[i].uart, sizeof uart);
    }
}

TEST(most_trees_of_debian_yield_a_console)
{
    glob_t paths = trees_of_debian();
    size_t found = 0;

    for (size_t i = 0; i < paths.gl_pathc; i++) {
        struct uart uart;

        found += console_of(trees_load(paths.gl_pathv[i], 0), &uart);
    }
    print_message("%zu of %zu trees yield a console\n", found, paths.gl_pathc);
    assert_true(found > paths.gl_pathc * 85 / 100);
    globfree(&paths);
}

#define UART(name) name " { compatible = \"arm,pl011\"; reg = <0x100 0x100>; };"
#define STDOUT(path) "chosen { stdout-path = \"" path "\"; };"

#define PORTS "aliases { serial0 = \"/a\"; serial4 = \"/b\"; };" UART("a") OTHER_UART
#define OTHER_UART "b { compatible = \"arm,pl011\"; reg = <0x400 0x100>; };"

TEST(without_a_stdout_path_the_command_line_picks_the_port)
{
    static const struct {
        const char *source;
        uint32_t data_addr;
    } cases[] = {
        {PORTS "chosen { bootargs = \"ro console=ttyS4,115200 console=tty0\"; };", 0x400},
        {PORTS "chosen { bootargs = \"console=ttyS0 console=ttymxc4\"; };", 0x400},
        {PORTS "chosen { bootargs = \"console=tty4 kgdboc=ttyS4 console=uart4 console\"; };",
         0x100},
        {PORTS "chosen { bootargs = \"console=ttyS4\"; stdout-path = \"serial0\"; };", 0x100},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct uart uart;

        assert_true(console_of(trees_compile(cases[i].source, 0), &uart));
        assert_int_equal(uart.data_addr, cases[i].data_addr);
    }
}

/* A wrong guess writes to some other device. */
TEST(no_console_is_better_than_a_wrong_one)
{
    static const char *const roots[] = {
        UART("u"),
        UART("u") STDOUT("/v"),
        UART("u") STDOUT(""),
        UART("u") STDOUT("/"),
        UART("u") STDOUT("loop") "aliases { loop = \"loop\"; };",
        STDOUT("/u") "u { compatible = \"maker,uart\"; reg = <0x100 0x100>; };",
        STDOUT("/u") "u { compatible = \"arm,pl011\"; };",
        STDOUT("/i2c/u") "i2c {" UART("u") "};",
        STDOUT("/bus/u") "bus { ranges = <0 0x5000 0x100>;" UART("u") "};",
        TWO_CELLS STDOUT("/bus/u") "bus { ranges = <0 1 0 0x1000>;" UART("u") "};",
        /* Its clock is off, so a read may hang the bus. */
        "aliases { serial0 = \"/u\"; };"
        "u { compatible = \"arm,pl011\"; reg = <0x100 0x100>; status = \"disabled\"; };",
    };
    struct uart uart;

    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        if (console_of(trees_compile(roots[i], 0), &uart))
            fail_msg("a console in %s", roots[i]);
    }
}

TEST(properties_override_the_kinds_layout)
{
    struct uart uart, expected = {0x5103, 0x510d, 0x20, 0x20, 2};

    assert_true(console_of(
        trees_compile(STDOUT("/bus/u@100:115200") "bus { ranges = <0x1000 0 4  0 0x5000 0x1000>;"
                                                  "u@100 { compatible = \"maker,uart\", "
                                                  "\"ns16550a\"; reg = <0x100 16>;"
                                                  "    reg-offset = <3>; reg-shift = <1>; "
                                                  "reg-io-width = <2>; }; };",
                      0),
        &uart));
    assert_memory_equal(&uart, &expected, sizeof uart);
}

TEST(every_listed_kind_is_known_by_name)
{
    struct uart uart;

    for (unsigned i = 0; uart_kind_name(i); i++) {
        assert_true(uart_of_kind(&uart, uart_kind_name(i), 0x1000));
        assert_int_not_equal(uart.width, UART_NONE);
    }
    assert_false(uart_of_kind(&uart, "", 0x1000));
    assert_false(uart_of_kind(&uart, "pl01", 0x1000));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(consoles_of_real_boards),
        cmocka_unit_test(most_trees_of_debian_yield_a_console),
        cmocka_unit_test(without_a_stdout_path_the_command_line_picks_the_port),
        cmocka_unit_test(no_console_is_better_than_a_wrong_one),
        cmocka_unit_test(properties_override_the_kinds_layout),
        cmocka_unit_test(every_listed_kind_is_known_by_name),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
