// Finds the extrema and lists the strongest, in an order that no race between work-items can
// change.
//
// find: Each extremum that passes sets the mark, one bit, of the sample at which its refinement
//       ended. Marks cannot run out, and duplicates share one. It is also counted by rank.
// sum:  The counts become each rank's range in the list.
// sort: Each marked position goes into its rank's range, which stays sorted. Ranges are cut at the
//       list's capacity, and what does not fit is an overflow.
// list: Once the extrema are oriented, each takes a place for every angle, up to the capacity.
#include "keypoints/extremum.cl"
#include "lib/results.cl"
#include "lib/zones.cl"

#define REFINEMENT_STEPS 5
// With exactly a half, a vertex midway between two samples is passed back and forth, and lost.
#define SETTLED 0.6f

// A rank is a class of strength, the strongest first, and then a hash of the position. The
// class is the top of the float: 128 steps to each halving. The hash keeps ranges short on a
// pattern with thousands of equal extrema, and spreads those that are kept over all of it.
#define HASHES 31
#define CLASSES (RANKS / HASHES)

INLINE uint rank_of(float strength, uint position)
{
    const int below_one = clamp((as_int(1.0f) - as_int(strength)) >> 16, 0, CLASSES - 1);
    return below_one * HASHES + position * 2654435761u % HASHES;
}

// The sample already beats the neighbours in its own layer.
INLINE bool beats_other_layers(struct surroundings around)
{
    const float centre = difference(around, 0, 0, 0);
    const float sign = centre > 0 ? 1 : -1;
    bool beats = true;
    for (int ds = -1; ds <= 1; ds += 2) {
        for (int dy = -1; dy <= 1; dy++) {
            for (int dx = -1; dx <= 1; dx++) {
                beats &= sign * centre > sign * difference(around, dx, dy, ds);
            }
        }
    }
    return beats;
}

INLINE bool is_searched(struct octave octave, int layers, float3 at)
{
    return at.x >= BORDER && at.x < octave.width - BORDER && at.y >= BORDER &&
           at.y < octave.height - BORDER && at.z >= 1 && at.z <= layers;
}

// Moves to the sample nearest the vertex until it is near enough. Returns its position, or
// 0 if it wanders off or does not settle.
INLINE uint refine(global const float *gaussians, struct octave octave, int layers, float3 at,
                   struct fit *fit)
{
    for (int step = 0; step < REFINEMENT_STEPS && is_searched(octave, layers, at); step++) {
        const uint position = position_in(octave, at.x, at.y, at.z);
        const struct surroundings around = surroundings_of(gaussians, octave, position);
        if (step == 0 && !beats_other_layers(around)) {
            break;
        }
        *fit = fit_quadratic(around);
        const float3 reach = fabs(fit->offset);
        if (reach.x < SETTLED && reach.y < SETTLED && reach.z < SETTLED) {
            return position;
        }
        at += rint(fit->offset);
    }
    return 0;
}

INLINE bool is_edge(struct fit fit, float ratio)
{
    return fit.trace * fit.trace * ratio >= (ratio + 1) * (ratio + 1) * fit.det;
}

INLINE floatn differences(global const float *samples, int layer_size)
{
    return load_floats(global, samples + layer_size) - load_floats(global, samples);
}

// The lanes that are further from 0 than `least`, and beat the eight neighbours in their layer and
// the nearest in each of the other two.
INLINE uint find_candidates(struct surroundings around, float least)
{
    const int size = around.layer_size;
    const floatn centre = differences(around.centre, size);
    const floatn finer = differences(around.centre - size, size);
    const floatn coarser = differences(around.centre + size, size);
    floatn high = larger(larger(finer, coarser), least);
    floatn low = smaller(smaller(finer, coarser), -least);
    if (!lane_bits((centre > high) | (centre < low))) {
        return 0;
    }
    FOR_UNROLLED (int i = 0; i < 9; i++) {
        if (i != 4) {
            const floatn beside =
                differences(around.centre + (i / 3 - 1) * around.stride + i % 3 - 1, size);
            high = larger(high, beside);
            low = smaller(low, beside);
        }
    }
    return lane_bits((centre > high) | (centre < low));
}

KERNEL keypoints_find(SPACE_PARAMS, float threshold, float edge_ratio, global uint *marks,
                      global uint *rank_counts)
{
    int index = 0;
    const int top = find_block(octaves, &index);
    const struct octave octave = octaves[index];
    FOR_EACH_JOB (job, BLOCK_COLUMNS / LANES * BLOCK_ROWS) {
        const int x = get_group_id(0) * BLOCK_COLUMNS + job % (BLOCK_COLUMNS / LANES) * LANES;
        const int y = top + job / (BLOCK_COLUMNS / LANES);
        if (x >= octave.width - BORDER || y < BORDER || y >= octave.height - BORDER) {
            continue;
        }
        for (int layer = 0; layer < layers + 3; layer++) {
            fetch_samples_soon(gaussians + position_in(octave, x, y + 2, layer));
        }
        for (int layer = 1; layer <= layers; layer++) {
            const uint first = position_in(octave, x, y, layer);
            // Refinement does not double a difference.
            uint lanes = find_candidates(surroundings_of(gaussians, octave, first), threshold / 2);
            while (lanes) {
                struct fit fit;
                const float3 at = (float3)(x + take_lane(&lanes), y, layer);
                const uint position = refine(gaussians, octave, layers, at, &fit);
                const uint mark = 1u << position % 32;
                if (position && fit.strength >= threshold && !is_edge(fit, edge_ratio) &&
                    !(atomic_or(marks + position / 32, mark) & mark)) {
                    atomic_inc(rank_counts + rank_of(fit.strength, position));
                }
            }
        }
    }
}

// The sum of each lane and those before it.
INLINE uint16 running_sums(uint16 v)
{
    v += (uint16)(0, v.lo, v.s89ab, v.scd, v.se);
    v += (uint16)((uint2)0, v.lo, v.s89ab, v.scd);
    v += (uint16)((uint4)0, v.lo, v.s89ab);
    return v + (uint16)((uint8)0, v.lo);
}

// Replaces each count with the sum of those before it. Runs as one work-group.
KERNEL keypoints_sum(global uint16 *counts, int length)
{
    local uint totals[GROUP_SIZE];
    const int share = (length + GROUP_SIZE - 1) / GROUP_SIZE;
    const int begin = group_place() * share, end = min(begin + share, length);

    uint16 total = 0;
    for (int i = begin; i < end; i++) {
        total += counts[i];
    }
    totals[group_place()] = running_sums(total).sf;
    barrier(CLK_LOCAL_MEM_FENCE);

    uint before = 0;
    for (int item = 0; item < group_place(); item++) {
        before += totals[item];
    }
    for (int i = begin; i < end; i++) {
        const uint16 sums = before + running_sums(counts[i]);
        counts[i] = sums - counts[i];
        before = sums.sf;
    }
}

// The frame's pixel that is nearest an extremum.
INLINE int2 pixel_of(struct extremum extremum)
{
    return convert_int2((float2)(extremum.x, extremum.y) * extremum.octave.step + 0.5f);
}

INLINE void flag_overflow(ZONE_PARAMS, int2 pixel, global uint *results)
{
    atomic_or(results + KEYPOINTS_OVERFLOW, 1);
    for (uint zones = zones_at(ZONE_MAP, pixel.x, pixel.y); zones;) {
        atomic_or(results + (1 + take_bit(&zones)) * KEYPOINTS_WORDS + KEYPOINTS_OVERFLOW, 1);
    }
}

// Each place keeps the larger of what it has and what it is offered, and passes the other on. So
// whatever the order of the calls, the range ends with the largest positions, in falling order.
// Returns the position that fell off the end, or 0.
INLINE uint insert(global uint *list, uint begin, uint end, uint position)
{
    for (uint place = begin; place < end && position; place++) {
        position = min(position, atomic_max(list + place, position));
    }
    return position;
}

KERNEL keypoints_sort(SPACE_PARAMS, global const uint *marks, global const uint *starts,
                      global uint *extrema, uint capacity, ZONE_PARAMS, RESULTS_PARAMS)
{
    FOR_EACH_JOB (job, MARK_WORDS_PER_GROUP) {
        const uint word = get_group_id(0) * MARK_WORDS_PER_GROUP + job;
        for (uint bits = marks[word]; bits;) {
            const uint position = word * 32 + take_bit(&bits);
            const struct octave octave = octave_at(octaves, position);
            const struct fit fit = fit_quadratic(surroundings_of(gaussians, octave, position));
            const uint rank = rank_of(fit.strength, position);
            const uint lost =
                insert(extrema, starts[rank], min(starts[rank + 1], capacity), position);
            if (lost) {
                flag_overflow(ZONE_MAP, pixel_of(extremum_at(SPACE, lost)), RESULTS);
            }
        }
    }
}

KERNEL keypoints_list(SPACE_PARAMS, global const uint *extrema, global const float *angles,
                      global const uint *starts, global struct keypoint *keypoints, uint capacity,
                      ZONE_PARAMS, RESULTS_PARAMS)
{
    FOR_EACH_JOB (job, KEYPOINTS_PER_GROUP) {
        const uint index = get_group_id(0) * KEYPOINTS_PER_GROUP + job;
        if (index >= capacity || !extrema[index]) {
            continue;
        }
        const struct extremum extremum = extremum_at(SPACE, extrema[index]);
        const float step = extremum.octave.step;
        const int2 pixel = pixel_of(extremum);
        global const float *angle = angles + index * MAX_ANGLES;
        for (uint place = starts[index]; place < min(starts[index + 1], capacity); place++) {
            const struct keypoint keypoint = {extremum.x * step, extremum.y * step,
                                              2 * extremum.sigma * step, *angle++, extrema[index]};
            keypoints[place] = keypoint;
            count_at(ZONE_MAP, pixel.x, pixel.y, RESULTS + KEYPOINTS_COUNT, KEYPOINTS_WORDS);
        }
        if (starts[index + 1] > capacity) {
            flag_overflow(ZONE_MAP, pixel, RESULTS);
        }
    }
}
