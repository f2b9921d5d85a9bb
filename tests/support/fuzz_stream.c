#include "support/fuzz_stream.h"

#include "support/playback.h"

#include <stdlib.h>

static void check_frame(const struct feed *feed)
{
    const struct layout *layout = &feed->layout;
    if (MIN(layout->width, layout->height) < FRAME_MIN_SIDE ||
        MAX(layout->width, layout->height) > FRAME_MAX_SIDE) {
        abort();
    }
    for (int i = 0; i < (layout->model == COLOUR_GREY ? 1 : 3); i++) {
        feed_sample(feed, i, 0, 0);
        feed_sample(feed, i, layout->width - 1, layout->height - 1);
    }
}

void fuzz_stream(const char *format, const uint8_t *data, size_t size)
{
    void *state;
    if (size == 0 || feed_setup(&state) != 0) {
        return;
    }
    struct feed *feed = state;
    feed_describe(feed, format, 0, 0);
    feed->request.colour = data[0] & 1;
    feed->trickle = data[0] & 2 ? 1 + size / 16 + (data[0] >> 2) : 0;
    feed_add(feed, data + 1, size - 1);
    // Each frame, good or bad, uses up at least a byte.
    for (size_t reads = 0;; reads++) {
        const enum source_status status = feed_read(feed);
        if (status == SOURCE_END || status == SOURCE_FAILED) {
            break;
        }
        if (status == SOURCE_FRAME) {
            check_frame(feed);
        }
        if (reads > size) {
            abort();
        }
    }
    feed_teardown(&state);
}
