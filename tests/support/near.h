// Compares two numbers. cmocka's own comparison of floats accepts NaN, which is camstat's null.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>

// Fails unless `actual` is within `tolerance` of `expected`, and so whenever one of them is NaN.
#define assert_near(actual, expected, tolerance)                                                   \
    assert_near_at(actual, expected, tolerance, #actual, __FILE__, __LINE__)

static inline void assert_near_at(double actual, double expected, double tolerance,
                                  const char *expression, const char *file, int line)
{
    if (!(fabs(actual - expected) <= tolerance)) {
        print_error("%s is %.9g, not within %g of %.9g\n", expression, actual, tolerance, expected);
        _fail(file, line);
    }
}
