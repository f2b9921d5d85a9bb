// What the picture and the background say about a component: whether it is an object, or only
// light, leaves, or the place that something has left.
#pragma once

#include "model/motion.h"

// Set pixels of one row of the mask, from `left` to before `right`.
struct pixel_run {
    int16_t y, left, right;
};

struct evidence {
    // Sums over the places where its outline was crossed.
    int steps;
    int picture, background, difference; // steps in grey level, and how much the two differ
    int soft;                            // steps that differ by less than `soft_step`
    float soft_step;
    int margins; // just outside

    // Sums over a grid of its pixels.
    int samples;
    int brighter;               // those that are brighter than the background
    int excess;                 // by how many levels they all are
    float light, light_squares; // the picture's level over the background's, and its square
    int probes;                 // those that differ much from it
    int swaying; // probes whose level a restless part of the background has, close by
};

// For a component of `area` pixels.
struct evidence evidence_gather(const struct motion *motion, const struct pixel_run *runs,
                                int run_count, int area);
