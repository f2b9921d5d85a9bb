// The few macros and integer helpers that every module uses.
#pragma once

#include <stddef.h>
#include <sys/param.h> // MIN and MAX

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

#define KIB ((size_t)1024)
#define MIB (KIB * KIB)

static inline int divide_up(int value, int divisor)
{
    return (value + divisor - 1) / divisor;
}

static inline int round_up(int value, int multiple)
{
    return divide_up(value, multiple) * multiple;
}
