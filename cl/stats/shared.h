// The layout of the statistics, for the host and the kernels alike.
#pragma once

enum { STRIP_SPAN = 4096 }; // the most columns whose squares fit 32 bits

// Each region's results on an 8-bit plane. The least value is kept as its depth below 255, so that
// every word starts from 0.
enum {
    WORD_COUNT,
    WORD_SUM,
    WORD_SUM_HIGH,
    WORD_SQUARES,
    WORD_SQUARES_HIGH,
    WORD_DEPTH,
    WORD_GREATEST,
    STATS_WORDS
};

// One cell of a deep plane. Sum and squares are of (value - pivot) / 2^exponent.
struct partial {
    int count, exponent;
    float least, greatest, pivot, sum, squares;
};
