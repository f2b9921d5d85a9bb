// From a scale space to its strongest keypoints, in an order that the picture alone decides.
#pragma once

#include "metric/keypoints/space.h"

// Valid once a frame has finished.
struct keypoint_list {
    const struct gpu_results *results;
    const struct keypoint *keypoints; // read if the frame is inspected or there are descriptors
    const uint8_t *descriptors;       // DESCRIPTOR_LENGTH for each keypoint, or NULL
};

// The plan owns the list. NULL if the plan has failed.
struct keypoint_list *keypoint_list_plan(const struct metric_input *input,
                                         const struct scale_space *space,
                                         const struct keypoints_settings *settings);
