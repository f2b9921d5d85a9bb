// Cleans the marks into the mask: a majority vote removes specks, and a closing joins the rest.
#include "motion/planes.cl"

enum { VOTE_RADIUS = 2, VOTE_MAJORITY = 13, CLOSING_RADIUS = 3 };

// A shadow votes against, which takes its rim away with it.
KERNEL vote(MODEL_PARAMS)
{
    EACH_VECTOR_OF_BAND(x, y)
    {
        uchar16 votes = 0;
        FOR_UNROLLED (int j = -VOTE_RADIUS; j <= VOTE_RADIUS; j++) {
            FOR_UNROLLED (int i = -VOTE_RADIUS; i <= VOTE_RADIUS; i++) {
                votes -= LOAD(AT(PLANE_MARKS, x + i, y + j));
            }
        }
        VECTOR_AT(PLANE_MASK, x, y) =
            trimmed(as_uchar16(as_char16(votes) >= (char)VOTE_MAJORITY), x, columns);
    }
}

// Sets the pixels that have none set near them. Twice over, that is a closing which does not wear
// away what touches the border.
KERNEL dilate_and_invert(MODEL_PARAMS, int from, int to)
{
    EACH_VECTOR_OF_BAND(x, y)
    {
        uchar16 any_set = 0;
        FOR_UNROLLED (int j = -CLOSING_RADIUS; j <= CLOSING_RADIUS; j++) {
            FOR_UNROLLED (int i = -CLOSING_RADIUS; i <= CLOSING_RADIUS; i++) {
                any_set |= LOAD(AT(from, x + i, y + j));
            }
        }
        VECTOR_AT(to, x, y) = trimmed(~any_set, x, columns);
    }
}
