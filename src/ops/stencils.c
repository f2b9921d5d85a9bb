// Repeating an element grows a shape. What has been grown can be laid side by side with itself, so
// a box or a diamond takes few passes, each with its cells further apart than the last.
#include "ops/stencils.h"

#include "model/element.h"

static bool is_box(const struct stencil *stencil)
{
    for (int i = 0; i < stencil->width * stencil->height * stencil->frames; i++) {
        if (stencil->weights[i] == 0) {
            return false;
        }
    }
    return true;
}

// Three boxes of radius r cover a radius of up to 3r + 1. In time it grows by a frame each pass.
static void add_box(struct stencil_list *list, const struct stencil *box, int iterations)
{
    const int radius[2] = {box->width / 2 * iterations, box->height / 2 * iterations};
    const int timed_passes = box->frames > 1 ? iterations : 0;
    int done[2] = {0, 0};
    element_weights(ELEMENT_CUBE, 3, list->element);
    do {
        int step[2];
        for (int axis = 0; axis < 2; axis++) {
            step[axis] = MIN(2 * done[axis] + 1, radius[axis] - done[axis]);
            done[axis] += step[axis];
        }
        const int frames = list->count < timed_passes ? 3 : 1;
        const int width = step[0] ? ELEMENT_SIDE : 1;
        const int height = step[1] ? ELEMENT_SIDE : 1;
        list->items[list->count++] =
            (struct stencil){width, height, frames, {step[0], step[1]}, list->element};
    } while (done[0] < radius[0] || done[1] < radius[1] || list->count < timed_passes);
}

// Five diamonds of radius r cover a radius of up to 2r.
static void add_diamond(struct stencil_list *list, struct stencil cross, int radius)
{
    for (int done = 0; done < radius; done += cross.spacing[0]) {
        cross.spacing[0] = cross.spacing[1] = CLAMP(done, 1, radius - done);
        list->items[list->count++] = cross;
    }
}

void stencils_find(const struct filter_settings *filter, struct stencil_list *list)
{
    struct stencil stencil = {
        filter->width, filter->height, filter->dims == 3 ? 3 : 1, {1, 1}, filter->taps.items};
    if (!filter->taps.count) {
        element_weights(filter->element < 0 ? ELEMENT_CUBE : filter->element, filter->dims,
                        list->element);
        stencil =
            (struct stencil){ELEMENT_SIDE, ELEMENT_SIDE, stencil.frames, {1, 1}, list->element};
    }
    list->count = 0;
    if (filter->type != FILTER_CONVOLVE && is_box(&stencil)) {
        add_box(list, &stencil, filter->iterations);
    } else if (filter->element == ELEMENT_CROSS && stencil.frames == 1) {
        add_diamond(list, stencil, filter->iterations);
    } else {
        while (list->count < filter->iterations) {
            list->items[list->count++] = stencil;
        }
    }
}
