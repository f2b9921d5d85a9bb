#include "model/framing.h"

#include <math.h>

bool framing_find(const struct framing_settings *settings, const struct layout *layout,
                  struct framing *framing, struct error *error)
{
    const struct frame_orientation turn =
        orientation_turned(layout->orientation, settings->rotate / 90);
    static const double whole_picture[] = {0, 0, 1, 1};
    const double *crop = settings->crop.count ? settings->crop.items : whole_picture;
    const int reduce = MAX(settings->reduce, 1);
    *framing = (struct framing){.reduce = reduce, .changes = turn.transposed};
    int sizes[2];
    for (int axis = 0; axis < 2; axis++) {
        const int stored_axis = axis != turn.transposed;
        const int length = stored_axis ? layout->height : layout->width;
        const bool mirrored = axis ? turn.mirrored_y : turn.mirrored_x;
        const int start = (int)lround(crop[axis] * length);
        sizes[axis] = ((int)lround(crop[2 + axis] * length) - start) / reduce;
        int *step = axis ? framing->down : framing->across;
        if (mirrored) {
            framing->origin[stored_axis] = length - start - reduce;
            step[stored_axis] = -reduce;
        } else {
            framing->origin[stored_axis] = start;
            step[stored_axis] = reduce;
        }
        if (mirrored || sizes[axis] != length) {
            framing->changes = true;
        }
    }
    framing->width = sizes[0];
    framing->height = sizes[1];
    if (MIN(sizes[0], sizes[1]) < FRAME_MIN_SIDE) {
        return error_set(
            error, EX_CONFIG,
            "source.crop and source.reduce leave %d x %d of a %d x %d picture, and each "
            "side needs %d pixels; crop or reduce less",
            sizes[0], sizes[1], layout->width, layout->height, FRAME_MIN_SIDE);
    }
    return true;
}
