// What the picture and the background say about a component: whether it is an object, or only
// light, leaves, or the place that something has left.
#pragma once

#include "model/motion.h"

// Sums, over the places where its outline was crossed and over some of its pixels.
struct evidence {
    int steps;
    int picture, background, difference; // steps in grey level, and how much the two differ
    int margins;                         // just outside
    int probes;
    int swaying; // probes whose level a restless part of the background has, close by
};

// Adds a run of the mask, from `left` to before `right`, of a component of `area` pixels.
void evidence_add_run(struct evidence *evidence, const struct motion *motion, int y, int left,
                      int right, int area);
