// What the motion metric, the tracks analyzer and the annotator share. The metric finds the pixels
// that differ from its background. The analyzer decides which of them are movers, and tells the
// metric where it may learn.
#pragma once

#include "base/util.h"
#include "model/zone.h"

#include <stdint.h>

enum {
    MOTION_MAX_SIDE = 480, // of the reduced plane
    MOTION_CELL = 8,       // the side of a cell, in its pixels
    MOTION_CELLS_ACROSS = MOTION_MAX_SIDE / MOTION_CELL,
    MOTION_LEARNING_FRAMES = 32,
    MAX_TRACKS = 64,
    MAX_KINDS = 16,
    KIND_NAME_SIZE = 32,
};

// Two reserved kinds. The first teaches that a crossing was not a real mover, and the second
// withdraws what was taught about it.
#define KIND_NONE "none"
#define KIND_UNKNOWN "unknown"

struct kind_list {
    int count; // -1 if it is not given
    char items[MAX_KINDS][KIND_NAME_SIZE];
};

struct tracking_settings {
    double min_size;                    // a share of the picture
    double on_delay, off_delay, absorb; // seconds
    struct kind_list kinds;
};

// The metric's fields, in order. The analyzer fills them all. A zone has only those before
// MOTION_OVERFLOW.
enum motion_field { MOTION_SHARE, MOTION_TRACKS, MOTION_OVERFLOW, MOTION_FIELD_COUNT };

// In pixels of the reduced plane, whose corners are at whole numbers.
struct box {
    float left, top, right, bottom;
};

// What the background does with a cell. Matches cl/motion/background.cl.
enum cell_action { CELL_LEARN, CELL_HOLD, CELL_ABSORB };

// What the background is to do with the next frame. Matches cl/motion/background.cl.
struct motion_guide {
    int32_t age;   // frames since it began to learn, up to MOTION_LEARNING_FRAMES; 0 starts again
    int32_t ticks; // tenths of a second that the frame counts for; with 0, nothing is learned
    int32_t inherited; // keep `age` even at an input's first frame, where it would start again
    uint8_t cells[MOTION_CELLS_ACROSS][MOTION_CELLS_ACROSS];
};

// Advances the guide by one frame while the background is still being learned.
static inline void motion_guide_learn(struct motion_guide *guide)
{
    guide->age++;
    guide->ticks = 1;
}

struct motion {
    // From the metric. The four planes have one shape.
    int width, height, stride;
    const uint8_t *picture;    // the reduced luma, at the background's exposure
    const uint8_t *background; // what each pixel usually shows
    const uint8_t *margins; // how far each pixel usually strays from that, as in wind or on water
    uint8_t *mask;          // 255 or 0; the analyzer leaves only the movers
    struct motion_guide *guide;

    // From the analyzer.
    struct box movers[MAX_TRACKS];
    int mover_count;
};
