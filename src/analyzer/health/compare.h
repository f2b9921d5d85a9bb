// What has become of a view's detail, in a picture that has not moved.
#pragma once

#include "analyzer/health/align.h"

// The share of the reference's detail that a match finds.
float compare_similarity(const struct match *match);

// The share of the fine detail that is left. NAN if too few tiles still show the same thing, if
// noise hides it, or in much less light, where cameras smooth their pictures.
float compare_focus(const struct scene_view *reference, const struct scene_view *current);

// What is in the tiles in which a match no longer finds the reference.
enum loss_kind {
    LOSS_SLIGHT,  // they are too few to matter
    LOSS_FAINT,   // the reference after all, in haze, noise or another light
    LOSS_BLURRED, // the reference, far out of focus
    LOSS_BLANK,   // nothing sharp
    LOSS_WEAVE,   // a fine, even texture, as of cloth
    LOSS_SCENERY, // other things
};

struct loss {
    enum loss_kind kind;
    float level;   // the median of those tiles, in grey levels
    float remnant; // the share of the detail that is not lost, and is lit just as it was
};

// A loss is slight below `least`, a share of the reference's detail.
struct loss compare_loss(const struct scene_view *reference, const struct scene_view *current,
                         const struct match *match, float least);
