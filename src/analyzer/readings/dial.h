// Finds the needle of one dial, and the true place of its pivot.
#pragma once

#include "analyzer/readings/network.h"
#include "analyzer/readings/pointer_model.h"
#include "analyzer/readings/scale.h"
#include "model/ellipse.h"
#include "model/marks.h"

struct dial {
    const struct reading_settings *settings;
    const struct pointer_model *pointer;
    float pivot[2]; // from the centre in the settings; the unit is the distance to the marks

    // From the latest picture.
    struct ellipse tile_face; // round the given centre; all directions here are on it
    struct ellipse face;      // round the true middle of the marks; the scale is on this one
    struct scale scale;
    struct rings rings;
    bool is_blank;
    struct chances chances; // of each direction
    double direction;       // in turns, or NAN if it is not sure
    const char *doubt;      // why it is not
};

struct patch_spec dial_patch(const struct reading_settings *settings);
// The least distance from its centre to its rim, in the pixels of such a frame.
double dial_radius(const struct reading_settings *settings, int width, int height);

// `width` and `height` are the frame's.
void dial_read(struct dial *dial, struct network *network, const struct patch_result *tile,
               int width, int height);
double dial_value_at(const struct dial *dial, double direction);
double dial_direction_of(const struct dial *dial, double value);
// For a dial that goes round: the chances of each hundredth of its turn, from the value 0 on.
struct chances dial_value_chances(const struct dial *dial);
// The point that is this far from the pivot along the needle, in the frame.
struct mark_point dial_needle_point(const struct dial *dial, double radius);
