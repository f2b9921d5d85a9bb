// Spots are maxima of the scale-normalised Laplacian R = -sigma^2 laplacian(L), where L is the
// plane blurred by sigma (Lindeberg, IJCV 30, 1998). At the centre of a disc of radius r and
// contrast C,
//     R = C u exp(-u / 2), with u = r^2 / sigma^2,
// which peaks over scale at 0.736 C, and which no slope in the light changes. The heat equation
// then gives the size from one level alone: u = 4 + sigma^2 laplacian(R) / R.
//
// Each level puts its maxima in one grid. Where they overlap the strongest stays, which is also
// what picks each object's scale.
#include "objects/clutter.cl"
#include "objects/grid.cl"

// R's deviation is this times that of white noise, over sigma.
#define WHITE_RESPONSE 0.399f
// For grain in clumps of up to about 2 pixels it is below this times the clumped part's deviation,
// over sqrt(sigma^2 + CLUMP_VARIANCE).
#define CLUMP_RESPONSE 6.0f
#define CLUMP_VARIANCE 6.0f
// No camera's grain is stronger. What measures more is a frame packed with objects.
#define MOST_GRAIN 0.05f
// In R's deviations: a peak that grain cannot raise, and the lowest that is looked at.
#define SURE_PEAK 6.0f
#define DOUBTFUL_PEAK 1.5f
// A fall that grain cannot make: so many of its deviations, or so many grey levels.
#define SURE_FALL 16.0f
#define SURE_FALL_LEVELS 76.0f
// Replicating the border repeats its noise, and bends a slope.
#define BORDER_PENALTY 2.0f
// In deviations of the texture.
#define TEXTURE_PEAK 4.0f
#define TEXTURE_SAMPLES 2048
#define TEXTURE_BINS 1024
#define TEXTURE_BINS_IN_ONE 8192
// A quarter of a normal distribution lies within this many deviations of 0.
#define NORMAL_QUARTILE 0.3186f

// Of the rays: how many edges on a circle make a disc, and a distinct spot.
#define DISC_RAYS 14
#define DISTINCT_RAYS 10
// The least fall as a share of the deepest, for a distinct spot and for a plain one.
#define DISTINCT_EVENNESS 0.8f
#define PLAIN_EVENNESS 0.7f
#define DISTINCT_ROUNDNESS 0.9f
#define PLAIN_FALL_LEVELS 20.0f
// Close neighbours narrow a peak to as little as this share of its object.
#define NARROWEST_SHARE 0.7f
// Or widen it: the sides must bear out this share of the least diameter.
#define SMALLEST_SHARE 0.9f
// The radius to measure such a spot's sides at, in least diameters.
#define NARROWED_RADIUS 0.65f
// In a clump they can also widen it, so there its radius is cut to this many sigmas.
#define CLUMPED_RADIUS 1.2f

// One work-group. The lower quartile of R's size is little changed by the objects.
KERNEL measure_texture(INPUT_PARAMS, float sigma, global struct noise *noise)
{
    local uint counts[TEXTURE_BINS];
    clear_local(counts, TEXTURE_BINS);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_JOB (i, TEXTURE_SAMPLES) {
        const int2 pixel = scatter(i, width, height);
        const float size = sigma * sigma * fabs(laplacian(INPUT, pixel.x, pixel.y));
        tally(counts + min((int)(size * TEXTURE_BINS_IN_ONE), TEXTURE_BINS - 1), 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (group_place() == 0) {
        noise->texture =
            quantile(counts, TEXTURE_BINS, 0.25f) * (1.0f / NORMAL_QUARTILE / TEXTURE_BINS_IN_ONE);
    }
}

// The deviations that noise gives R on a level.
struct level_noise {
    struct noise plane;
    float white, grain;
};

// The texture is all grain on an empty plate, but a crowd raises it beyond what grain could.
INLINE struct level_noise noise_on_level(struct noise noise, float sigma)
{
    noise.grain = min(noise.grain, MOST_GRAIN);
    const float white = WHITE_RESPONSE * noise.white * inverse(sigma);
    const float most =
        CLUMP_RESPONSE * (noise.grain - noise.white) * inverse_root(sigma * sigma + CLUMP_VARIANCE);
    return (struct level_noise){noise, white, max(white, min(noise.texture, most))};
}

// An object on its own falls away on every side. Then it counts if its peak is strong, or if it
// plainly falls by the threshold; noise deepens a fall by up to two deviations. A strong peak may
// also touch a neighbour or the border, unless it leans that way; with `touching`, even then.
INLINE bool stands_out(struct spot_level level, struct peak peak, struct sides sides, float noise)
{
    const bool strong = peak.height > PEAK_PER_CONTRAST * level.threshold;
    if (sides.high + sides.unseen == 0) {
        return strong || sides.least_fall > 255.0f * (level.threshold + 2.0f * noise);
    }
    return strong && (level.touching || (!peak.leans && 5 * sides.high <= RAYS - sides.unseen));
}

INLINE bool may_be_grain(struct peak peak, struct sides sides, struct level_noise noise,
                         bool near_border)
{
    return peak.height < SURE_PEAK * noise.grain * (near_border ? BORDER_PENALTY : 1.0f) &&
           sides.most_fall < min(255.0f * SURE_FALL * noise.plane.grain, SURE_FALL_LEVELS);
}

INLINE int find_traits(struct peak peak, struct sides sides, float texture)
{
    const bool disc = sides.high == 0 && sides.on_circle + sides.unseen >= DISC_RAYS;
    const bool distinct = sides.on_circle >= DISTINCT_RAYS ||
                          (sides.least_fall > DISTINCT_EVENNESS * sides.most_fall &&
                           peak.roundness > DISTINCT_ROUNDNESS);
    const bool plain = sides.least_fall > max(PLAIN_EVENNESS * sides.most_fall, PLAIN_FALL_LEVELS);
    return (sides.high + sides.unseen == 0 ? SPOT_FREE : 0) | (disc ? SPOT_DISC : 0) |
           (distinct ? SPOT_DISTINCT : 0) | (plain ? SPOT_PLAIN : 0) |
           (peak.height < TEXTURE_PEAK * texture ? SPOT_IN_TEXTURE : 0);
}

INLINE bool is_clutter(INPUT_PARAMS, GREY_PARAMS, struct spot_level level, struct peak peak,
                       struct sides sides, int traits, float2 centre, float radius)
{
    if (!(traits & SPOT_FREE) && peak.leans &&
        is_corner(GREY, centre, radius, level.sign * peak.slope, sides)) {
        return true;
    }
    return !(traits & SPOT_DISTINCT) && (is_ground(GREY, centre, radius, sides) ||
                                         lies_on_line(INPUT, peak, level.sigma, level.sign));
}

INLINE struct spot make_spot(float2 centre, float radius, float contrast, int traits)
{
    const float3 fixed = (float3)(centre, min(2.0f * radius, 8191.0f)) * SUBPIXELS + 0.5f;
    return (struct spot){fixed.x, fixed.y, fixed.z, clamp((int)contrast, 1, 255), traits};
}

// Returns whether the peak is a spot, and describes it if so. The cheap tests come first.
INLINE bool judge_peak(INPUT_PARAMS, GREY_PARAMS, struct spot_level level, struct level_noise noise,
                       struct peak peak, struct spot *spot)
{
    const float scale = 1 << level.octave, sigma = level.sigma * scale;
    float radius = peak.u > 0.0f ? sigma * peak.u * inverse_root(peak.u) : 0.0f;
    const bool narrowed = 2.0f * radius < level.least_diameter;
    const bool near_border = !lies_within(peak.place - 0.5f, width - 1, height - 1);
    if ((narrowed && (!level.finest || 2.0f * radius < NARROWEST_SHARE * level.least_diameter)) ||
        (level.drop_clutter && peak.on_edge) ||
        (near_border && peak.height < BORDER_PENALTY * max(SURE_PEAK * noise.white,
                                                           PEAK_PER_CONTRAST * level.threshold))) {
        return false;
    }
    radius = narrowed ? NARROWED_RADIUS * level.least_diameter : radius;
    const float2 centre = clamp((peak.place + 0.5f) * scale - 0.5f, (float2)0.0f,
                                (float2)(grey_width - 1, grey_height - 1));
    if (level.touching && !level.drop_clutter) {
        *spot =
            make_spot(centre, radius, (255.0f / PEAK_PER_CONTRAST) * peak.height, SPOT_DISTINCT);
        return !narrowed && peak.height > PEAK_PER_CONTRAST * level.threshold;
    }
    const struct sides sides = measure_sides(GREY, centre, radius, level.sign);
    int traits = find_traits(peak, sides, noise.plane.texture);
    if ((level.finest &&
         2.0f * sides.radius < (narrowed ? 1.0f : SMALLEST_SHARE) * level.least_diameter) ||
        (narrowed && sides.on_circle < DISTINCT_RAYS) ||
        (level.oversized && !(traits & SPOT_DISC)) ||
        !stands_out(level, peak, sides, noise.plane.white) ||
        (level.drop_clutter &&
         (may_be_grain(peak, sides, noise, near_border) ||
          is_clutter(INPUT, GREY, level, peak, sides, traits, centre, radius)))) {
        return false;
    }
    if (narrowed || (traits & SPOT_FREE && sigma >= LARGE_SIGMA)) {
        radius = sides.radius;
    }
    if (2.0f * radius > level.most_diameter && (traits & SPOT_DISC || !level.touching)) {
        traits |= SPOT_TOO_LARGE;
    } else if (!(traits & (SPOT_FREE | SPOT_DISC))) {
        radius = min(radius, CLUMPED_RADIUS * sigma);
    }
    *spot = make_spot(centre, radius, sides.mean_fall, traits);
    return !level.oversized || traits & SPOT_TOO_LARGE;
}

// The input is the level's L.
KERNEL find_spots(INPUT_PARAMS, GREY_PARAMS, GRID_PARAMS, global const struct noise *plane_noise,
                  global const struct spot_level *shared_level)
{
    const struct spot_level level = *shared_level;
    const struct level_noise noise =
        noise_on_level(*plane_noise, level.sigma * (1 << level.octave));
    const float gain = -level.sign * level.sigma * level.sigma;
    const float weakest =
        max(PEAK_PER_CONTRAST * level.weakest,
            max(SURE_PEAK * noise.white, level.drop_clutter * DOUBTFUL_PEAK * noise.grain));
    EACH_VECTOR (left, y) {
        const floatn responses = gain * laplacians(INPUT, left, y);
        intn candidates = responses > weakest && left + LANE_NUMBERS < width;
#pragma unroll 1
        for (int side = 0; side < 4 && any_lane(candidates); side++) {
            const int u = left + (side == 2) - (side == 3), v = y + (side == 0) - (side == 1);
            candidates &= responses >= gain * laplacians(INPUT, u, clamp(v, 0, height - 1)) ||
                          u + LANE_NUMBERS < 0 || u + LANE_NUMBERS >= width;
        }
        if (!any_lane(candidates)) {
            continue;
        }
        int lanes[LANES];
        store_lanes(candidates, lanes);
#pragma unroll 1
        for (int x = left; x < left + LANES; x++) {
            const int cell =
                (y << level.octave >> cell_shift) * grid_stride + (x << level.octave >> cell_shift);
            struct peak peak;
            struct spot spot;
            if (lanes[x - left] && fit_peak(INPUT, x, y, level.sigma, gain, &peak) &&
                has_room(GRID, cell, peak.height) &&
                judge_peak(INPUT, GREY, level, noise, peak, &spot)) {
                put_spot(GRID, cell, peak.height, spot);
            }
        }
    }
}
