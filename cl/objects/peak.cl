// The maxima of R on one level. The input is L; spots.cl defines both.
#include "lib/float_plane.cl"

#define PEAK_PER_CONTRAST 0.7358f
#define LEAST_ROUNDNESS 0.3f
// sigma |grad L| / R, which is 0 on a disc and 1 on an edge: the most for a spot on its own, and in
// a clump.
#define FREE_LEAN 0.2f
#define MOST_LEAN 1.1f

struct peak {
    float2 place; // in the level's pixels
    float height;
    float u;
    float roundness; // 4 det / trace^2 of L's Hessian: 1 on a disc, and 0 on an edge or a line
    float2 axis;     // the way in which L bends least, of length 1
    float2 slope;    // of L
    bool leans, on_edge;
};

// Unlike clamp(), this is two instructions on PoCL.
INLINE float within(float value, float low, float high)
{
    value = value > low ? value : low;
    return value < high ? value : high;
}

INLINE bool lies_within(float2 place, int width, int height)
{
    return place.x >= 0.0f && place.y >= 0.0f && place.x <= width - 1 && place.y <= height - 1;
}

INLINE float2 unit_vector(float2 vector)
{
    return vector * inverse_root(vector.x * vector.x + vector.y * vector.y + 1e-30f);
}

INLINE float blurred_at(INPUT_PARAMS, int x, int y)
{
    return floats[row_start(INPUT, y) + clamp(x, 0, width - 1)];
}

// These two round alike.
INLINE float laplacian(INPUT_PARAMS, int x, int y)
{
    return (blurred_at(INPUT, x - 1, y) + blurred_at(INPUT, x + 1, y)) +
           (blurred_at(INPUT, x, y - 1) + blurred_at(INPUT, x, y + 1)) -
           4.0f * blurred_at(INPUT, x, y);
}

INLINE floatn laplacians(INPUT_PARAMS, int x, int y)
{
    const int row = y * stride;
    return (read_vector_at(INPUT, row, x - 1) + read_vector_at(INPUT, row, x + 1)) +
           (read_vector_at(INPUT, row_start(INPUT, y - 1), x) +
            read_vector_at(INPUT, row_start(INPUT, y + 1), x)) -
           4.0f * read_vector_at(INPUT, row, x);
}

// Of the Hessian's two eigenvectors, the one whose eigenvalue is nearer 0.
INLINE float2 flattest_axis(float xx, float yy, float xy)
{
    const float sign = xx + yy < 0.0f ? 1.0f : -1.0f;
    const float2 doubled = unit_vector(sign * (float2)(xx - yy, 2.0f * xy)); // twice its angle
    return unit_vector(doubled.x > 0.0f ? (float2)(1.0f + doubled.x, doubled.y)
                                        : (float2)(doubled.y, 1.0f - doubled.x));
}

// Returns whether R, which is `gain` times the Laplacian, has a round maximum at this pixel. Of
// equal neighbours, the first has it.
INLINE bool fit_peak(INPUT_PARAMS, int x, int y, float sigma, float gain, struct peak *peak)
{
    float r[9], l[9];
    FOR_UNROLLED (int i = 0; i < 9; i++) {
        l[i] = blurred_at(INPUT, x + i % 3 - 1, y + i / 3 - 1);
    }
    const float xx = l[5] + l[3] - 2.0f * l[4], yy = l[7] + l[1] - 2.0f * l[4];
    const float xy = 0.25f * (l[0] + l[8] - l[2] - l[6]);
    if (4.0f * (xx * yy - xy * xy) <= LEAST_ROUNDNESS * (xx + yy) * (xx + yy)) {
        return false;
    }
    const float centre = gain * laplacian(INPUT, x, y);
#pragma unroll 1
    for (int i = 0; i < 9; i++) {
        const int u = clamp(x + i % 3 - 1, 0, width - 1), v = clamp(y + i / 3 - 1, 0, height - 1);
        r[i] = gain * laplacian(INPUT, u, v);
        if (r[i] > centre || (r[i] == centre && v * stride + u < y * stride + x)) {
            return false;
        }
    }
    const float2 slope = 0.5f * (float2)(r[5] - r[3], r[7] - r[1]);
    const float2 bend = 2.0f * centre - (float2)(r[5] + r[3], r[7] + r[1]) + 1e-9f;
    const float2 offset = clamp(slope * (float2)(inverse(bend.x), inverse(bend.y)), -0.5f, 0.5f);
    peak->place = (float2)(x, y) + offset;
    peak->height = centre + 0.5f * (slope.x * offset.x + slope.y * offset.y);
    peak->u = 4.0f - sigma * sigma * (bend.x + bend.y) * inverse(centre);
    peak->roundness = 4.0f * (xx * yy - xy * xy) * inverse((xx + yy) * (xx + yy));
    peak->axis = flattest_axis(xx, yy, xy);

    const float gx = 0.5f * (l[5] - l[3]) + xx * offset.x + xy * offset.y;
    const float gy = 0.5f * (l[7] - l[1]) + xy * offset.x + yy * offset.y;
    peak->slope = (float2)(gx, gy);
    const float steepness = sigma * sigma * (gx * gx + gy * gy);
    peak->leans = steepness > FREE_LEAN * FREE_LEAN * peak->height * peak->height;
    peak->on_edge = steepness > MOST_LEAN * MOST_LEAN * peak->height * peak->height;
    return true;
}
