// Measures how much of the reference's detail is left in a picture that has not moved, and
// classifies what has replaced the rest.
#pragma once

#include "analyzer/health/align.h"

// The share of the reference's detail that a match finds.
float compare_similarity(const struct match *match);

// The share of the reference's fine detail that is left. Returns NAN if too few tiles still show
// the same thing, if noise hides the detail, or if the picture is much darker than the reference,
// because cameras smooth their pictures in poor light.
float compare_focus(const struct scene_view *reference, const struct scene_view *current);

// What the lost tiles show now. A tile is lost when it no longer matches the reference.
enum loss_kind {
    LOSS_SLIGHT,  // too few tiles are lost to matter
    LOSS_FAINT,   // still the reference, but in haze, noise or different light
    LOSS_BLURRED, // the reference, far out of focus
    LOSS_BLANK,   // nothing sharp
    LOSS_WEAVE,   // a fine, even texture, as of cloth
    LOSS_SCENERY, // other things
};

struct loss {
    enum loss_kind kind;
    float level;   // the median level of the lost tiles, in grey levels
    float remnant; // the share of the reference's detail that is intact and lit as before
};

// The loss is LOSS_SLIGHT if less than the share `least` of the reference's detail is lost.
struct loss compare_loss(const struct scene_view *reference, const struct scene_view *current,
                         const struct match *match, float least);
