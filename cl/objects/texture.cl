// How high noise and texture raise R on each level.
#include "objects/peak.cl"
#include "objects/sampling.cl"

// R's deviation is this times that of white noise, over sigma.
#define WHITE_RESPONSE 0.399f
#define TEXTURE_SAMPLES 2048
#define TEXTURE_BINS 1024
#define TEXTURE_BINS_IN_ONE 8192
// A quarter of a normal distribution lies within this many deviations of 0.
#define NORMAL_QUARTILE 0.3186f

// The texture is all grain on an empty plate, but a crowd raises it beyond what grain could.
// For grain in clumps of up to about 2 pixels, R's deviation is below CLUMP_RESPONSE times the
// clumped part's, over sqrt(sigma^2 + CLUMP_VARIANCE).
INLINE struct level_noise noise_on_level(struct spot_level level, struct noise plane, float texture)
{
    const float sigma = level.sigma * (1 << level.octave);
    const float white = WHITE_RESPONSE * plane.white * inverse(sigma);
    const float most = CLUMP_RESPONSE * (min(plane.grain, MOST_GRAIN) - plane.white) *
                       inverse_root(sigma * sigma + CLUMP_VARIANCE);
    const float grain = max(white, min(texture, most));
    const float weakest = max(PEAK_PER_CONTRAST * level.weakest,
                              max(SURE_PEAK * white, level.drop_clutter * DOUBTFUL_PEAK * grain));
    const int laplacian = (int)(LEVEL_ONE * weakest * inverse(level.sigma * level.sigma));
    return (struct level_noise){white, grain, texture, min(laplacian, SHRT_MAX - 1)};
}

// One work-group for each level. The lower quartile of R's size is little changed by the objects.
KERNEL measure_texture(LEVELS_PARAMS, global const struct noise *plane_noise)
{
    local uint counts[TEXTURE_BINS];
    clear_local(counts, TEXTURE_BINS);
    barrier(CLK_LOCAL_MEM_FENCE);
    const struct spot_level level = levels[get_group_id(1)];
    global const short *samples = all_samples + level.start;
    const float bins_in_unit = level.sigma * level.sigma * TEXTURE_BINS_IN_ONE * (1.0f / LEVEL_ONE);
    FOR_EACH_JOB (i, TEXTURE_SAMPLES) {
        const int2 at = scatter(i, level.width, level.height);
        global const short *own = samples + at.y * level.stride + at.x;
        const int size =
            abs(own[-1] + own[1] + own[-level.stride] + own[level.stride] - 4 * own[0]);
        tally(counts + min((int)(size * bins_in_unit), TEXTURE_BINS - 1), 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (group_place() == 0) {
        const float texture =
            quantile(counts, TEXTURE_BINS, 0.25f) * (1.0f / NORMAL_QUARTILE / TEXTURE_BINS_IN_ONE);
        noises[get_group_id(1)] = noise_on_level(level, *plane_noise, texture);
    }
}
