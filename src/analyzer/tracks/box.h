// Arithmetic on upright rectangles.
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

static inline float vector_distance(struct vector a, struct vector b)
{
    return vector_length((struct vector){a.x - b.x, a.y - b.y});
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

static inline struct box box_moved(struct box box, float x, float y)
{
    return (struct box){box.left + x, box.top + y, box.right + x, box.bottom + y};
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

// The area that both cover.
static inline float box_overlap(struct box a, struct box b)
{
    return box_area((struct box){MAX(a.left, b.left), MAX(a.top, b.top), MIN(a.right, b.right),
                                 MIN(a.bottom, b.bottom)});
}
