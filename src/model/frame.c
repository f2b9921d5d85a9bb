#include "model/frame.h"

#include <string.h>

struct frame_orientation orientation_turned(struct frame_orientation orientation, int turns)
{
    for (int i = 0; i < (turns & 3); i++) {
        orientation = (struct frame_orientation){!orientation.transposed, !orientation.mirrored_y,
                                                 orientation.mirrored_x};
    }
    return orientation;
}

bool layout_equal(const struct layout *a, const struct layout *b)
{
    return a->width == b->width && a->height == b->height && a->model == b->model &&
           a->sample == b->sample && a->white == b->white && a->limited == b->limited &&
           a->bt709 == b->bt709 && a->bytes == b->bytes &&
           memcmp(&a->orientation, &b->orientation, sizeof a->orientation) == 0 &&
           memcmp(a->components, b->components, sizeof a->components) == 0;
}

int layout_sample_bytes(const struct layout *layout)
{
    static const int bytes[] = {[SAMPLE_U8] = 1, [SAMPLE_U16] = 2, [SAMPLE_F32] = 4};
    return bytes[layout->sample];
}

struct layout layout_grey(int width, int height)
{
    return (struct layout){
        .width = width,
        .height = height,
        .white = UINT8_MAX,
        .components = {{.step = 1, .stride = width}},
        .bytes = (size_t)width * height,
    };
}

struct layout layout_cropped(struct layout layout, const struct rectangle *area)
{
    layout.width = area->width;
    layout.height = area->height;
    for (struct component *part = layout.components; part < layout.components + 3; part++) {
        part->offset += (area->top >> part->shift_y) * part->stride +
                        (area->left >> part->shift_x) * part->step;
    }
    return layout;
}
