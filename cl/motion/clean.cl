// Cleans the marks into the mask: a majority vote removes specks, and a closing joins the rest.
#include "motion/planes.cl"

enum { VOTE_RADIUS = 2, VOTE_MAJORITY = 13, CLOSING_RADIUS = 3 };

// Sets each pixel of `to` that has from `least` to `most` pixels of `from` set in the square around
// it, for one vector of the band that starts at `top`. Each row is read once.
INLINE void count_around(MODEL_PARAMS, int x, int top, int from, int to, int radius, uchar least,
                         uchar most)
{
    const uchar16 inside = trimmed((uchar16)UCHAR_MAX, x, columns);
    uchar16 counts[2 * CLOSING_RADIUS + 1] = {0}; // in the last row, the last two, and so on
#pragma unroll 1
    for (int y = top - 2 * radius; y < min(top + MOTION_BAND, rows); y++) {
        uchar16 in_row = 0;
        FOR_UNROLLED (int i = -CLOSING_RADIUS; i <= CLOSING_RADIUS; i++) {
            if (i >= -radius && i <= radius) {
                in_row -= read_beside(AT(from, x, y + radius), i); // a set pixel is -1
            }
        }
        FOR_UNROLLED (int i = 2 * CLOSING_RADIUS; i > 0; i--) {
            counts[i] = counts[i - 1] + in_row;
        }
        counts[0] = in_row;
        const uchar16 count = counts[2 * radius];
        if (y >= top) {
            VECTOR_AT(to, x, y) = (count >= least) & (count <= most) ? inside : (uchar16)0;
        }
    }
}

KERNEL vote(MODEL_PARAMS)
{
    EACH_COLUMN_OF_BAND (x) {
        count_around(MODEL, x, BAND_TOP, PLANE_MARKS, PLANE_MASK, VOTE_RADIUS, VOTE_MAJORITY,
                     UCHAR_MAX);
    }
}

// Sets the pixels that have none set near them. Twice over, that is a closing which does not wear
// away what touches the border.
KERNEL dilate_and_invert(MODEL_PARAMS, int from, int to)
{
    EACH_COLUMN_OF_BAND (x) {
        count_around(MODEL, x, BAND_TOP, from, to, CLOSING_RADIUS, 0, 0);
    }
}
