#include "source/video/key_frames.h"

#include <math.h>

// One short interval may be due to a change of scene, so two must have been seen.
enum { MIN_KEY_FRAMES = 3 };

// Key frames may come this much less often than asked, as a camera's clock is not exact.
static const double tolerance = 1.05;

void key_frames_note(struct key_frames *keys, double stamp, bool key)
{
    if (isnan(stamp)) {
        return;
    }
    if (keys->count > 0) {
        keys->longest_interval = fmax(keys->longest_interval, stamp - keys->last_stamp);
    }
    if (key) {
        keys->last_stamp = stamp;
    }
    if (key && keys->count < MIN_KEY_FRAMES) {
        keys->count++;
    }
}

bool key_frames_suffice(const struct key_frames *keys, double fps)
{
    return fps > 0 && keys->count == MIN_KEY_FRAMES && keys->longest_interval * fps <= tolerance;
}
