// The levels at which spots are searched for, and what they are made from. A launch gives each
// level one row of work-groups.
#include "lib/plane.cl"
#include "objects/shared.h"

#define LEVELS_PARAMS                                                                              \
    global const struct spot_level *levels, global const short *all_samples,                       \
        global struct level_noise *noises

#define LEVEL_PARAMS struct spot_level level, global const short *samples
#define LEVEL level, samples
