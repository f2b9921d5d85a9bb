// The layout of the keypoints' memory, for the host and the kernels alike.
#pragma once

enum {
    BORDER = 5,      // samples at each side of an octave that are not searched
    MAX_ANGLES = 18, // the peaks that 36 bins can have
    BLUR_TAPS = 64,  // above the largest radius

    // select.cl explains the marks and the ranks.
    RANKS = 1 << 16,
    MARK_WORDS_PER_GROUP = 1024,
    KEYPOINTS_PER_GROUP = 256,
};

struct octave {
    unsigned start; // the position of its first sample
    int width, height, stride;
    float step; // from one sample to the next, in the frame's pixels
};

// What makes one layer from the one before it.
struct layer_blur {
    int radius;
    float taps[BLUR_TAPS]; // from the centre outwards
};

struct keypoint {
    float x, y, size, angle;
    unsigned position; // of its extremum
};

// Each region's results.
enum { KEYPOINTS_COUNT, KEYPOINTS_OVERFLOW, KEYPOINTS_WORDS };
