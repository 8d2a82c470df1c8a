/* cmocka, with what it needs before it, and assertions on ranges. */
#ifndef TESTS_UNIT_EXPECT_H
#define TESTS_UNIT_EXPECT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include "lib/plan/range.h"

#include <cmocka.h>

enum { KIB = 1 << 10, MIB = 1 << 20 };

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])
#define TEST(name) static void name(__attribute__((unused)) void **state)

#define assert_range(actual, expected_start, expected_end)                                         \
    do {                                                                                           \
        struct range found_ = (actual);                                                            \
        assert_int_equal(found_.start, (uint32_t)(expected_start));                                \
        assert_int_equal(found_.end, (uint32_t)(expected_end));                                    \
    } while (0)

#endif
