// Arithmetic on vectors and on upright rectangles.
#pragma once

#include "model/motion.h"

#include <math.h>

struct vector {
    float x, y;
};

static inline float vector_length(struct vector vector)
{
    return sqrtf(vector.x * vector.x + vector.y * vector.y);
}

static inline struct vector vector_sum(struct vector a, struct vector b)
{
    return (struct vector){a.x + b.x, a.y + b.y};
}

static inline struct vector vector_difference(struct vector a, struct vector b)
{
    return (struct vector){a.x - b.x, a.y - b.y};
}

static inline struct vector vector_scaled(struct vector vector, float factor)
{
    return (struct vector){factor * vector.x, factor * vector.y};
}

// The point that is `share` of the way from one to the other.
static inline struct vector vector_between(struct vector from, struct vector to, float share)
{
    return vector_sum(from, vector_scaled(vector_difference(to, from), share));
}

static inline float vector_dot(struct vector a, struct vector b)
{
    return a.x * b.x + a.y * b.y;
}

static inline float vector_distance(struct vector a, struct vector b)
{
    return vector_length(vector_difference(a, b));
}

static inline struct vector box_centre(struct box box)
{
    return (struct vector){(box.left + box.right) / 2, (box.top + box.bottom) / 2};
}

static inline struct vector box_size(struct box box)
{
    return (struct vector){box.right - box.left, box.bottom - box.top};
}

static inline float box_area(struct box box)
{
    return MAX(box.right - box.left, 0) * MAX(box.bottom - box.top, 0);
}

// That of a square with its area.
static inline float box_side(struct box box)
{
    return sqrtf(box_area(box));
}

static inline struct box box_moved(struct box box, struct vector by)
{
    return (struct box){box.left + by.x, box.top + by.y, box.right + by.x, box.bottom + by.y};
}

static inline struct box box_scaled(struct box box, struct vector by)
{
    return (struct box){box.left * by.x, box.top * by.y, box.right * by.x, box.bottom * by.y};
}

static inline struct box box_grown(struct box box, float margin)
{
    return (struct box){box.left - margin, box.top - margin, box.right + margin,
                        box.bottom + margin};
}

static inline struct box box_union(struct box a, struct box b)
{
    return (struct box){MIN(a.left, b.left), MIN(a.top, b.top), MAX(a.right, b.right),
                        MAX(a.bottom, b.bottom)};
}

// It has no area if they do not overlap.
static inline struct box box_intersection(struct box a, struct box b)
{
    return (struct box){MAX(a.left, b.left), MAX(a.top, b.top), MIN(a.right, b.right),
                        MIN(a.bottom, b.bottom)};
}

// The area that both cover.
static inline float box_overlap(struct box a, struct box b)
{
    return box_area(box_intersection(a, b));
}

// The same, as a share of the smaller box.
static inline float box_shared(struct box a, struct box b)
{
    return box_overlap(a, b) / MAX(MIN(box_area(a), box_area(b)), 1e-6F);
}

// Intersection over union.
static inline float box_fit(struct box a, struct box b)
{
    const float overlap = box_overlap(a, b);
    return overlap / MAX(box_area(a) + box_area(b) - overlap, 1e-6F);
}

static inline bool box_touches_border(struct box box, const struct motion *motion)
{
    return box.left <= 0 || box.top <= 0 || box.right >= (float)motion->width ||
           box.bottom >= (float)motion->height;
}

static inline struct vector motion_size(const struct motion *motion)
{
    return (struct vector){(float)motion->width, (float)motion->height};
}

static inline float motion_longer_side(const struct motion *motion)
{
    return (float)MAX(motion->width, motion->height);
}

// How far both of a box's opposite edges have gone in the same direction, so that a change of size
// is no movement. An edge at the border of a picture of this size is ignored.
struct vector box_rigid_shift(struct box from, struct box to, struct vector picture);
