// A bounded sample of the reference's keypoints, to be looked for where they were.
#pragma once

#include "model/report.h"

enum {
    LANDMARK_COLUMNS = 16,
    LANDMARK_ROWS = 12,
    LANDMARK_COUNT = LANDMARK_COLUMNS * LANDMARK_ROWS,
};

struct landmark {
    bool present;
    uint16_t x, y; // in 65536ths of the frame
    uint8_t descriptor[DESCRIPTOR_LENGTH];
};

// At most one for each part of the picture, row by row.
struct landmarks {
    struct landmark items[LANDMARK_COUNT];
};

// The report's list of points with descriptors, or NULL.
const struct point_list *landmarks_source(const struct report *report);

// Takes the largest keypoint of each part. The report must have a source.
void landmarks_learn(struct landmarks *landmarks, const struct report *report);
// The share of the landmarks that have a nearby keypoint with a similar descriptor. NAN if there
// are no landmarks.
double landmarks_match(const struct landmarks *landmarks, const struct report *report);
