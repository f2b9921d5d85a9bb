#include "analyzer/tracks/box.h"

static float common_shift(float low, float high, float new_low, float new_high, float size)
{
    const float first = new_low - low;
    const float second = new_high - high;
    const bool low_is_cut = MIN(low, new_low) <= 0;
    const bool high_is_cut = MAX(high, new_high) >= size;
    if (low_is_cut && !high_is_cut) {
        return second;
    }
    if (high_is_cut && !low_is_cut) {
        return first;
    }
    if (first * second <= 0) {
        return 0;
    }
    return fabsf(first) < fabsf(second) ? first : second;
}

struct vector box_rigid_shift(struct box from, struct box to, struct vector picture)
{
    return (struct vector){common_shift(from.left, from.right, to.left, to.right, picture.x),
                           common_shift(from.top, from.bottom, to.top, to.bottom, picture.y)};
}
