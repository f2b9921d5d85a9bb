// Notices that motion gets too few frames a second to follow anything from one to the next.
#pragma once

#include <stdbool.h>

enum { LEAST_MOTION_FPS = 5 };

// A zeroed one has seen no frame.
struct motion_pace {
    int frames;   // in the present span
    double since; // the time of its first
    bool slow;    // in the last span
};

// Counts a frame in which motion was measured. Returns the frames a second when they have just
// turned out to be too few, and otherwise 0.
double motion_pace_count(struct motion_pace *pace, double time);
