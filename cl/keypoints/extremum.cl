// Differences of Gaussians, and where their extrema lie between the samples (Lowe, section 4).
// Difference n is Gaussian n + 1 less Gaussian n. It is worked out when needed and never stored.
#include "keypoints/space.cl"

// The differences around one sample.
struct surroundings {
    global const float *centre;
    int stride, layer_size;
};

INLINE struct surroundings surroundings_of(global const float *gaussians, struct octave octave,
                                           uint position)
{
    const struct surroundings around = {gaussians + position, octave.stride,
                                        octave.stride * octave.height};
    return around;
}

INLINE float difference(struct surroundings around, int dx, int dy, int ds)
{
    global const float *sample = around.centre + (ds * around.layer_size + dy * around.stride + dx);
    return sample[around.layer_size] - sample[0];
}

// The vertex of the quadratic through a sample and its neighbours.
struct fit {
    float3 offset;    // in x, y and layers; not finite if there is no vertex
    float strength;   // the size of the difference there
    float trace, det; // of the Hessian in x and y
};

// With gradient g and Hessian H from central differences, the offset is -H^-1 g and the value is
// D + g . offset / 2. H is symmetric, so its inverse is six cofactors over the determinant.
static struct fit fit_quadratic(struct surroundings around)
{
#define D(dx, dy, ds) difference(around, dx, dy, ds)
    const float centre = D(0, 0, 0);
    const float3 ahead = (float3)(D(1, 0, 0), D(0, 1, 0), D(0, 0, 1));
    const float3 behind = (float3)(D(-1, 0, 0), D(0, -1, 0), D(0, 0, -1));
    const float xy = 0.25f * ((D(1, 1, 0) - D(-1, 1, 0)) - (D(1, -1, 0) - D(-1, -1, 0)));
    const float xs = 0.25f * ((D(1, 0, 1) - D(-1, 0, 1)) - (D(1, 0, -1) - D(-1, 0, -1)));
    const float ys = 0.25f * ((D(0, 1, 1) - D(0, -1, 1)) - (D(0, 1, -1) - D(0, -1, -1)));
#undef D
    const float3 g = 0.5f * (ahead - behind);
    const float3 second = ahead + behind - 2 * centre;
    const float xx = second.x, yy = second.y, ss = second.z;

    const float3 for_x = (float3)(yy * ss - ys * ys, xs * ys - xy * ss, xy * ys - xs * yy);
    const float3 for_y = (float3)(for_x.y, xx * ss - xs * xs, xy * xs - xx * ys);
    const float3 for_s = (float3)(for_x.z, for_y.z, xx * yy - xy * xy);
    const float det = xx * for_x.x + xy * for_x.y + xs * for_x.z;

    struct fit fit;
    fit.offset = (g.x * for_x + g.y * for_y + g.z * for_s) / -det;
    const float3 rise = g * fit.offset;
    fit.strength = fabs(centre + 0.5f * (rise.x + rise.y + rise.z));
    fit.trace = xx + yy;
    fit.det = for_s.z;
    return fit;
}

// All that follows from the position at which an extremum's refinement ended.
struct extremum {
    struct octave octave;
    int layer;
    float x, y, sigma; // in the octave's samples
};

INLINE struct octave octave_at(global const struct octave *octaves, uint position)
{
    while (octaves[1].start <= position) {
        octaves++;
    }
    return *octaves;
}

INLINE struct extremum extremum_at(SPACE_PARAMS, uint position)
{
    const struct octave octave = octave_at(octaves, position);
    const float3 offset = fit_quadratic(surroundings_of(gaussians, octave, position)).offset;
    const uint row = (position - octave.start) / octave.stride;
    const uint layer = row / octave.height;

    struct extremum extremum;
    extremum.octave = octave;
    extremum.layer = layer;
    extremum.x = position - octave.start - row * octave.stride + offset.x;
    extremum.y = row - layer * octave.height + offset.y;
    extremum.sigma = sigma * exp2((layer + offset.z) / layers);
    return extremum;
}
