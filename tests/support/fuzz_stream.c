#include "support/fuzz_stream.h"

#include "support/playback.h"

#include <stdlib.h>

static void check_frame(const struct playback *playback)
{
    const struct layout *layout = &playback->layout;
    if (MIN(layout->width, layout->height) < FRAME_MIN_SIDE ||
        MAX(layout->width, layout->height) > FRAME_MAX_SIDE) {
        abort();
    }
    for (int i = 0; i < (layout->model == COLOUR_GREY ? 1 : 3); i++) {
        playback_sample(playback, i, 0, 0);
        playback_sample(playback, i, layout->width - 1, layout->height - 1);
    }
}

void fuzz_stream(const char *format, const uint8_t *data, size_t size)
{
    void *state;
    if (size == 0 || playback_setup(&state) != 0) {
        return;
    }
    struct playback *playback = state;
    playback_describe(playback, format, 0, 0);
    playback->request.colour = data[0] & 1;
    playback->trickle = data[0] & 2 ? 1 + size / 16 + (data[0] >> 2) : 0;
    playback_add(playback, data + 1, size - 1);
    // Each frame, good or bad, uses up at least a byte.
    for (size_t reads = 0;; reads++) {
        const enum source_status status = playback_read(playback);
        if (status == SOURCE_END || status == SOURCE_FAILED) {
            break;
        }
        if (status == SOURCE_FRAME) {
            check_frame(playback);
        }
        if (reads > size) {
            abort();
        }
    }
    playback_teardown(&state);
}
