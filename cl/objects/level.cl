// How kernels reach the levels at which spots are searched for. Each row of work-groups has one.
#include "lib/plane.cl"
#include "objects/shared.h"

#define LEVELS_PARAMS                                                                              \
    global const struct spot_level *levels, global const short *all_samples,                       \
        global struct level_noise *noises

#define LEVEL_PARAMS struct spot_level level, global const short *samples
#define LEVEL level, samples

// Any y: borders replicate.
INLINE global const short *level_row(LEVEL_PARAMS, int y)
{
    return samples + clamp(y, 0, level.height - 1) * level.stride;
}
