// Histograms of the gradients around a keypoint: its orientations (Lowe, section 5) and its
// descriptor (section 6). A work-group takes one keypoint. Votes are integers, so that their sums
// do not depend on their order. Angles are in turns, clockwise on the picture from +x.
#include "keypoints/extremum.cl"
#include "lib/results.cl"

#define VOTE_SCALE 0x1p22f // no bin's sum reaches 2^8 before scaling

#define ANGLE_BINS 36
#define ANGLE_SIGMA 1.5f // of the window, in the keypoint's sigmas
#define PEAK_SHARE 0.8f

#define CELLS 4
#define CELL_SIZE 3.0f // in the keypoint's sigmas
#define CELL_BINS 8
#define CLIP 0.2f
// A rim of cells, and one more bin in each, take the votes that spill over, with no test.
#define PADDED_CELLS (CELLS + 2)
#define PADDED_BINS (CELL_BINS + 1)

union int_lanes {
    intn all;
    int each[LANES];
};

// atan2(y, x) in turns, from 0 to 1, within 0.001 degrees: Abramowitz and Stegun, 4.4.47.
INLINE floatn direction(floatn y, floatn x)
{
    const floatn across = fabs(x), down = fabs(y);
    const floatn t = smaller(across, down) / larger(larger(across, down), 0x1p-60f);
    const floatn s = t * t;
    floatn turns =
        t * (0.5f * M_1_PI_F) *
        (0.9998660f + s * (-0.3302995f + s * (0.1801410f + s * (-0.0851330f + s * 0.0208351f))));
    turns = down > across ? 0.25f - turns : turns;
    turns = x < 0 ? 0.5f - turns : turns;
    return y < 0 ? 1 - turns : turns;
}

// exp(-t) as exp(-t / 64)^64, within 0.4% up to t = 4.5.
INLINE floatn decay(floatn t)
{
    t *= 1.0f / 64;
    floatn power = 1 - t + 0.5f * t * t;
    FOR_UNROLLED (int i = 0; i < 6; i++) {
        power *= power;
    }
    return power;
}

// The square of samples around an extremum, cut to those that have a gradient.
struct patch {
    global const float *layer;
    int stride;
    int left, top, right;
    int vectors, jobs;
};

INLINE struct patch patch_around(global const float *gaussians, struct extremum extremum,
                                 float radius)
{
    const struct octave octave = extremum.octave;
    const int bottom = min((int)(extremum.y + radius), octave.height - 2);
    struct patch patch;
    patch.layer = gaussians + position_in(octave, 0, 0, extremum.layer);
    patch.stride = octave.stride;
    patch.left = max((int)(extremum.x - radius + 1), 1);
    patch.top = max((int)(extremum.y - radius + 1), 1);
    patch.right = min((int)(extremum.x + radius), octave.width - 2);
    patch.vectors = (patch.right - patch.left + LANES) / LANES;
    patch.jobs = patch.vectors * (bottom - patch.top + 1);
    // Keypoints come in order of strength, so each patch is far from the last.
    for (int y = patch.top - 1; y <= bottom + 1; y++) {
        for (int x = patch.left - 1; x <= patch.right + LANES; x += LANES) {
            fetch_samples_soon(patch.layer + y * patch.stride + x);
        }
    }
    return patch;
}

struct samples {
    global const float *first;
    floatn dx, dy; // from the extremum
    intn inside;   // the patch
};

INLINE struct samples samples_of(struct patch patch, struct extremum extremum, int job)
{
    const int x = patch.left + job % patch.vectors * LANES;
    const int y = patch.top + job / patch.vectors;
    struct samples samples;
    samples.first = patch.layer + y * patch.stride + x;
    samples.dx = to_floats(x + LANE_NUMBERS) - extremum.x;
    samples.dy = y - extremum.y;
    samples.inside = x + LANE_NUMBERS <= patch.right;
    return samples;
}

INLINE void gradient(global const float *first, int stride, floatn *length, floatn *turns)
{
    const floatn x = load_floats(global, first + 1) - load_floats(global, first - 1);
    const floatn y = load_floats(global, first + stride) - load_floats(global, first - stride);
    *length = sqrt(x * x + y * y);
    *turns = direction(y, x);
}

INLINE float smoothed(local const uint *bins, int bin)
{
#define BIN(offset) (float)bins[(bin + (offset) + ANGLE_BINS) % ANGLE_BINS]
    return BIN(-2) + BIN(2) + 4 * (BIN(-1) + BIN(1)) + 6 * BIN(0);
#undef BIN
}

// Writes the angle of each high peak, in degrees, and returns how many. There is always one.
INLINE int find_peaks(local const float *heights, global float *angles)
{
    float highest = 0;
    for (int bin = 0; bin < ANGLE_BINS; bin++) {
        highest = max(highest, heights[bin]);
    }
    int count = 0;
    angles[0] = 0;
    for (int bin = 0; bin < ANGLE_BINS; bin++) {
        const float peak = heights[bin];
        const float rise = peak - heights[bin ? bin - 1 : ANGLE_BINS - 1];
        const float fall = peak - heights[bin < ANGLE_BINS - 1 ? bin + 1 : 0];
        if (peak >= PEAK_SHARE * highest && rise > 0 && fall >= 0) {
            const float vertex = bin + 0.5f * (rise - fall) / (rise + fall);
            const float degrees = vertex * (360.0f / ANGLE_BINS) + (vertex < 0 ? 360 : 0);
            angles[count++] = degrees < 359.999f ? degrees : 0; // lest it be printed as 360
        }
    }
    return max(count, 1);
}

KERNEL keypoints_orient(SPACE_PARAMS, global const uint *extrema, global float *angles,
                        global uint *counts)
{
    local uint bins[ANGLE_BINS];
    local float heights[ANGLE_BINS];
    const int index = get_group_id(0);
    if (!extrema[index]) {
        return;
    }
    clear_local(bins, ANGLE_BINS);
    barrier(CLK_LOCAL_MEM_FENCE);

    const struct extremum extremum = extremum_at(SPACE, extrema[index]);
    const float spread = ANGLE_SIGMA * extremum.sigma;
    const float falloff = 0.5f / (spread * spread);
    const struct patch patch = patch_around(gaussians, extremum, 3 * spread);
    FOR_EACH_JOB (job, patch.jobs) {
        const struct samples samples = samples_of(patch, extremum, job);
        floatn length, turns;
        gradient(samples.first, patch.stride, &length, &turns);
        const floatn weight = decay((samples.dx * samples.dx + samples.dy * samples.dy) * falloff);
        const intn nearest_bin = to_ints(turns * ANGLE_BINS + 0.5f);

        const union int_lanes bin = {nearest_bin < ANGLE_BINS ? nearest_bin : 0};
        const union int_lanes vote = {to_ints(length * weight * VOTE_SCALE)};
        for (uint lanes = lane_bits(samples.inside); lanes;) {
            const int lane = take_lane(&lanes);
            add_local(bins + bin.each[lane], vote.each[lane]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    FOR_EACH_JOB (bin, ANGLE_BINS) {
        heights[bin] = smoothed(bins, bin);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (group_place() == 0) {
        counts[index] = find_peaks(heights, angles + index * MAX_ANGLES);
    }
}

// Shares each vote among the two nearest rows, columns and directions. `row` and `column` count
// padded cells.
INLINE void vote_in_cells(local uint *bins, uint lanes, floatn row, floatn column, floatn turns,
                          floatn vote)
{
    const floatn bin = turns * CELL_BINS;
    const intn first_row = to_ints(row), first_column = to_ints(column), first_bin = to_ints(bin);
    const floatn down = row - to_floats(first_row);
    const floatn right = column - to_floats(first_column);
    const floatn onward = bin - to_floats(first_bin);

    const intn first_cell = first_row * PADDED_CELLS + first_column;
    const union int_lanes first = {first_cell * PADDED_BINS + (first_bin & (CELL_BINS - 1))};
    union int_lanes shares[8];
    FOR_UNROLLED (int corner = 0; corner < 8; corner++) {
        const floatn share = vote * (corner & 4 ? down : 1 - down) *
                             (corner & 2 ? right : 1 - right) * (corner & 1 ? onward : 1 - onward);
        shares[corner].all = to_ints(share);
    }
    while (lanes) {
        const int lane = take_lane(&lanes);
        local uint *nearest_bin = bins + first.each[lane];
        FOR_UNROLLED (int corner = 0; corner < 8; corner++) {
            const int cell = (corner >> 2) * PADDED_CELLS + (corner >> 1 & 1);
            add_local(nearest_bin + cell * PADDED_BINS + (corner & 1), shares[corner].each[lane]);
        }
    }
}

INLINE float8 read_cell(local const uint *bins, int cell)
{
    bins += ((1 + cell / CELLS) * PADDED_CELLS + 1 + cell % CELLS) * PADDED_BINS;
    uint8 votes = vload8(0, bins);
    votes.s0 += bins[CELL_BINS];
    return convert_float8(votes);
}

// The length of the descriptor, with its values cut at `limit`.
INLINE float clipped_length(local const uint *bins, float limit)
{
    float8 squares = 0;
    for (int cell = 0; cell < CELLS * CELLS; cell++) {
        const float8 values = min(read_cell(bins, cell), limit);
        squares += values * values;
    }
    const float4 four = squares.lo + squares.hi;
    return sqrt((four.x + four.y) + (four.z + four.w));
}

// A descriptor is rows of cells of directions. Rows and columns are the picture's, turned by the
// keypoint's angle; directions run anticlockwise from that angle.
KERNEL keypoints_describe(SPACE_PARAMS, global const struct keypoint *keypoints,
                          global uchar8 *descriptors, RESULTS_PARAMS)
{
    local uint bins[PADDED_CELLS * PADDED_CELLS * PADDED_BINS];
    const uint index = get_group_id(0);
    if (index >= RESULTS[KEYPOINTS_COUNT]) {
        return;
    }
    clear_local(bins, PADDED_CELLS * PADDED_CELLS * PADDED_BINS);
    barrier(CLK_LOCAL_MEM_FENCE);

    const struct extremum extremum = extremum_at(SPACE, keypoints[index].position);
    const float angle = keypoints[index].angle * (1.0f / 360);
    const float cell = CELL_SIZE * extremum.sigma;
    const float2 axis = (float2)(cospi(2 * angle), sinpi(2 * angle));
    const float2 per_sample = axis / cell;
    const float reach = (CELLS + 1) / 2.0f; // in cells: beyond it a sample has no share in any
    const struct patch patch =
        patch_around(gaussians, extremum, reach * cell * (fabs(axis.x) + fabs(axis.y)));
    FOR_EACH_JOB (job, patch.jobs) {
        const struct samples samples = samples_of(patch, extremum, job);
        const floatn u = samples.dx * per_sample.x + samples.dy * per_sample.y;
        const floatn v = samples.dy * per_sample.x - samples.dx * per_sample.y;
        const floatn column = u + reach, row = v + reach;
        const uint lanes = lane_bits(samples.inside & (smaller(row, column) > 0) &
                                     (larger(row, column) < CELLS + 1));
        if (lanes) {
            floatn length, turns;
            gradient(samples.first, patch.stride, &length, &turns);
            // The Gaussian window's sigma is half the descriptor's width.
            const floatn weight = decay((u * u + v * v) * (2.0f / (CELLS * CELLS)));
            vote_in_cells(bins, lanes, row, column, 1 + angle - turns,
                          length * weight * VOTE_SCALE);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // Idle work-items must not return early: PoCL runs them on, into the next descriptors.
    FOR_EACH_JOB (cell_index, CELLS * CELLS) {
        const float limit = CLIP * clipped_length(bins, MAXFLOAT);
        const float scale = 512 / max(clipped_length(bins, limit), 1.0f);
        const float8 values = min(read_cell(bins, cell_index), limit) * scale;
        descriptors[index * CELLS * CELLS + cell_index] =
            convert_uchar8(min(values + 0.5f, 255.0f));
    }
}
