#include "render/frame_scaler.h"

#include "base/util.h"
#include "model/colour_mix.h"

#include <string.h>

// The mean behind a pixel of the canvas is of at most this many samples across, and as many down.
enum { MOST_SAMPLES = 4 };

// Along one axis of the stored picture, the pixels that stand for one of the canvas.
struct sample_range {
    int first, end, step;
};

static float read_sample(const uint8_t *bytes, enum sample_type type)
{
    if (type == SAMPLE_U8) {
        return *bytes;
    }
    if (type == SAMPLE_U16) {
        uint16_t sample;
        memcpy(&sample, bytes, sizeof sample);
        return sample;
    }
    float sample;
    memcpy(&sample, bytes, sizeof sample);
    return sample;
}

static float mean_sample(const uint8_t *data, enum sample_type type, const struct component *part,
                         struct sample_range columns, struct sample_range rows)
{
    float sum = 0;
    int count = 0;
    for (int y = rows.first; y < rows.end; y += rows.step) {
        const uint8_t *row = data + part->offset + (size_t)(y >> part->shift_y) * part->stride;
        for (int x = columns.first; x < columns.end; x += columns.step) {
            sum += read_sample(row + (size_t)(x >> part->shift_x) * part->step, type);
            count++;
        }
    }
    return sum / (float)count;
}

// `place` is one of the `count` columns (`axis` 0) or rows (1) of the canvas. In a picture that is
// stored on its side, the result is along the other axis.
static struct sample_range find_range(const struct framing *framing, int axis, int place, int count)
{
    const int *steps = axis == 0 ? framing->across : framing->down;
    const int stored_axis = steps[0] != 0 ? 0 : 1;
    const int length = axis == 0 ? framing->width : framing->height;
    const int first = place * length / count;
    const int last = (place + 1) * length / count - 1;
    const int one_end = framing->origin[stored_axis] + first * steps[stored_axis];
    const int other_end = framing->origin[stored_axis] + last * steps[stored_axis];
    const int start = MIN(one_end, other_end);
    const int end = MAX(one_end, other_end) + framing->reduce;
    const int step = divide_up(end - start, MOST_SAMPLES);
    return (struct sample_range){start + step / 2, end, step};
}

static uint8_t mix_level(const struct colour_mix *mix, const float samples[3])
{
    const double share = mix->weights[0] * samples[0] + mix->weights[1] * samples[1] +
                         mix->weights[2] * samples[2] + mix->bias;
    if (share > 0) { // which NAN is not
        return (uint8_t)(MIN(share, 1) * UINT8_MAX + 0.5);
    }
    return 0;
}

void frame_scale(const uint8_t *data, const struct layout *layout, const struct framing *framing,
                 const struct canvas *canvas)
{
    struct colour_mix mixes[3];
    for (int i = 0; i < 3; i++) {
        mixes[i] = colour_mix_find(layout, CHANNEL_RED + i);
    }
    const int component_count = layout->model == COLOUR_GREY ? 1 : 3;
    const bool on_its_side = framing->across[0] == 0;
    uint8_t *pixel = canvas->pixels;
    for (int y = 0; y < canvas->height; y++) {
        const struct sample_range down = find_range(framing, 1, y, canvas->height);
        for (int x = 0; x < canvas->width; x++, pixel += 3) {
            const struct sample_range across = find_range(framing, 0, x, canvas->width);
            const struct sample_range columns = on_its_side ? down : across;
            const struct sample_range rows = on_its_side ? across : down;
            float samples[3] = {0};
            for (int i = 0; i < component_count; i++) {
                samples[i] =
                    mean_sample(data, layout->sample, &layout->components[i], columns, rows);
            }
            for (int i = 0; i < 3; i++) {
                pixel[i] = mix_level(&mixes[i], samples);
            }
        }
    }
}
