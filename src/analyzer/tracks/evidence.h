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
    int picture, background; // the steps in grey level
    int soft;                // steps that are much the same in both
    int margins;             // just outside

    // Sums over a grid of its pixels.
    int samples;
    int brighter; // those that are brighter than the background
    int excess;   // by how many levels they all are
    int probes;   // those that differ much from it
    int swaying;  // probes whose level a restless part of the background has, close by
    int inner;    // the samples that are well inside its outline
    int shaded;   // those of them that are darkened by one and the same factor
};

// The share of its outline that fades into the background, as that of light does.
static inline float evidence_softness(const struct evidence *evidence)
{
    return (float)evidence->soft / (float)MAX(evidence->steps, 1);
}

// For a component of `area` pixels.
struct evidence evidence_gather(const struct motion *motion, const struct pixel_run *runs,
                                int run_count, int area);
