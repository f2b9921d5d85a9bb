// Cleans the marks into the mask: a majority vote removes specks, and a closing joins the rest.
#include "motion/planes.cl"

enum { VOTE_RADIUS = 2, VOTE_MAJORITY = 13, CLOSING_RADIUS = 3 };

// The votes of one row of a neighbourhood.
INLINE uchar16 row_votes(MODEL_PARAMS, int x, int y)
{
    uchar16 votes = 0;
    FOR_UNROLLED (int i = -VOTE_RADIUS; i <= VOTE_RADIUS; i++) {
        votes -= LOAD(AT(PLANE_MARKS, x + i, y));
    }
    return votes;
}

KERNEL vote(MODEL_PARAMS)
{
    EACH_COLUMN_OF_BAND(x)
    {
        uchar16 votes = 0;
        for (int y = BAND_TOP - VOTE_RADIUS; y < BAND_TOP + VOTE_RADIUS; y++) {
            votes += row_votes(MODEL, x, y);
        }
        for (int y = BAND_TOP; y < BAND_END; y++) {
            votes += row_votes(MODEL, x, y + VOTE_RADIUS);
            VECTOR_AT(PLANE_MASK, x, y) =
                trimmed(as_uchar16(as_char16(votes) >= (char)VOTE_MAJORITY), x, columns);
            votes -= row_votes(MODEL, x, y - VOTE_RADIUS);
        }
    }
}

// Sets the pixels that have none set near them. Twice over, that is a closing which does not wear
// away what touches the border.
KERNEL dilate_and_invert(MODEL_PARAMS, int from, int to)
{
    EACH_COLUMN_OF_BAND(x)
    {
        uchar16 recent = 0; // a bit for each of the last rows that has a pixel set
        for (int y = BAND_TOP - 2 * CLOSING_RADIUS; y < BAND_END; y++) {
            uchar16 any_set = 0;
            FOR_UNROLLED (int i = -CLOSING_RADIUS; i <= CLOSING_RADIUS; i++) {
                any_set |= LOAD(AT(from, x + i, y + CLOSING_RADIUS));
            }
            recent = recent >> 1 | (any_set & (uchar)(1 << 2 * CLOSING_RADIUS));
            if (y >= BAND_TOP) {
                VECTOR_AT(to, x, y) = trimmed(as_uchar16(recent == (uchar)0), x, columns);
            }
        }
    }
}
