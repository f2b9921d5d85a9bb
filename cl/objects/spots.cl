// Spots are maxima of the scale-normalised Laplacian R = -sigma^2 laplacian(L), where L is the
// plane blurred by sigma (Lindeberg, IJCV 30, 1998). At the centre of a disc of radius r and
// contrast C,
//     R = C u exp(-u / 2), with u = r^2 / sigma^2,
// which peaks over scale at 0.736 C, and which no slope in the light changes. The heat equation
// then gives the size from one level alone: u = 4 + sigma^2 laplacian(R) / R.
//
// Each level puts its maxima in one grid. Where they overlap the strongest stays, which is also
// what picks each object's scale.
#include "lib/float_plane.cl"
#include "objects/list.cl"

#define PEAK_PER_CONTRAST 0.7358f
// Bright neighbours weaken and narrow a large object's peak. So one that is well below the
// threshold is still worth a look at its sides, and those tell its size better.
#define WEAKEST_SHARE 0.35f
#define LARGE_SIGMA 3.0f
// White noise of deviation n gives R a deviation of 0.399 n / sigma. A peak must be six of those.
#define NOISE_FLOOR 2.39f
// Replicating the border repeats its noise, too.
#define BORDER_PENALTY 1.5f
// 4 det / trace^2 of L's Hessian, which is 1 on a disc and 0 on an edge or a line.
#define LEAST_ROUNDNESS 0.3f
// sigma |grad L| / R, which is 0 on a disc and 1 on an edge.
#define MOST_LEAN 0.2f

#define RAYS 16

// A strength of 0 is an empty cell.
#define GRID_PARAMS                                                                                \
    global ushort *strengths, global struct spot *spots, int cell_shift, int columns, int rows,    \
        int grid_stride
#define GRID strengths, spots, cell_shift, columns, rows, grid_stride

#define GREY_PARAMS global const uchar *grey, int grey_width, int grey_height, int grey_stride
#define GREY grey, grey_width, grey_height, grey_stride

// --- Finding.

struct peak {
    float2 offset; // from the pixel
    float height;
    float u;
    bool leans;
};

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

// Returns whether R, which is `gain` times the Laplacian, has a round maximum at this pixel. Of
// equal neighbours, the first has it.
INLINE bool fit_peak(INPUT_PARAMS, int x, int y, float sigma, float gain, struct peak *peak)
{
    float r[9], l[9];
    const float centre = gain * laplacian(INPUT, x, y);
#pragma unroll 1
    for (int i = 0; i < 9; i++) {
        const int u = clamp(x + i % 3 - 1, 0, width - 1), v = clamp(y + i / 3 - 1, 0, height - 1);
        r[i] = gain * laplacian(INPUT, u, v);
        l[i] = blurred_at(INPUT, u, v);
        if (r[i] > centre || (r[i] == centre && v * stride + u < y * stride + x)) {
            return false;
        }
    }
    const float2 slope = 0.5f * (float2)(r[5] - r[3], r[7] - r[1]);
    const float2 bend = 2.0f * centre - (float2)(r[5] + r[3], r[7] + r[1]) + 1e-9f;
    peak->offset = clamp(slope * (float2)(inverse(bend.x), inverse(bend.y)), -0.5f, 0.5f);
    peak->height = centre + 0.5f * (slope.x * peak->offset.x + slope.y * peak->offset.y);
    peak->u = 4.0f - sigma * sigma * (bend.x + bend.y) * inverse(centre);

    const float xx = l[5] + l[3] - 2.0f * l[4], yy = l[7] + l[1] - 2.0f * l[4];
    const float xy = 0.25f * (l[0] + l[8] - l[2] - l[6]);
    const float gx = 0.5f * (l[5] - l[3]) + xx * peak->offset.x + xy * peak->offset.y;
    const float gy = 0.5f * (l[7] - l[1]) + xy * peak->offset.x + yy * peak->offset.y;
    peak->leans =
        sigma * sigma * (gx * gx + gy * gy) > MOST_LEAN * MOST_LEAN * peak->height * peak->height;
    return 4.0f * (xx * yy - xy * xy) > LEAST_ROUNDNESS * (xx + yy) * (xx + yy);
}

constant float cosines[RAYS] = {1,         0.92388f,  0.70711f, 0.38268f,  0,         -0.38268f,
                                -0.70711f, -0.92388f, -1,       -0.92388f, -0.70711f, -0.38268f,
                                0,         0.38268f,  0.70711f, 0.92388f};

INLINE float2 along_ray(float2 centre, int ray, float distance)
{
    return centre + distance * (float2)(cosines[ray], cosines[(ray + RAYS / 4) % RAYS]);
}

INLINE int grey_near(GREY_PARAMS, float2 place)
{
    const int2 pixel = convert_int2(place + 0.5f);
    return grey[clamp(pixel.y, 0, grey_height - 1) * grey_stride +
                clamp(pixel.x, 0, grey_width - 1)];
}

// What the plane does on rays from a spot's centre.
struct sides {
    float least_fall; // on any ray, on the scale 0..1
    float radius;     // the mean distance at which the rays have fallen half way
    int high;         // rays that hardly fall
    int unseen;       // the same, but the frame ends too soon to tell
};

INLINE struct sides measure_sides(GREY_PARAMS, float2 centre, float radius, int sign)
{
    const float start = 0.7f * radius, reach = 1.6f * radius + 1.0f;
    int top = 0; // RAYS times the spot's level
#pragma unroll 1
    for (int ray = 0; ray < RAYS; ray++) {
        top += sign * grey_near(GREY, along_ray(centre, ray, 0.4f * radius));
    }
    int falls[RAYS], least = INT_MAX, most = INT_MIN, steps_inside = 0;
#pragma unroll 1
    for (int ray = 0; ray < RAYS; ray++) {
        int deepest = 0;
        falls[ray] = INT_MIN;
        for (int i = 0; start + i < reach; i++) {
            const int fall = top - RAYS * sign * grey_near(GREY, along_ray(centre, ray, start + i));
            deepest = fall > falls[ray] ? i : deepest;
            falls[ray] = max(fall, falls[ray]);
        }
        for (int i = 0; i < deepest; i++) {
            const int fall = top - RAYS * sign * grey_near(GREY, along_ray(centre, ray, start + i));
            steps_inside += 2 * fall < falls[ray];
        }
        least = min(least, falls[ray]);
        most = max(most, falls[ray]);
    }
    struct sides sides = {least * (1.0f / RAYS / 255), start - 0.5f + steps_inside * (1.0f / RAYS)};
#pragma unroll 1
    for (int ray = 0; ray < RAYS; ray++) {
        if (10 * falls[ray] < 3 * most) {
            const float2 end = along_ray(centre, ray, reach);
            const bool inside = end.x >= 0.0f && end.y >= 0.0f && end.x <= grey_width - 1 &&
                                end.y <= grey_height - 1;
            sides.high += inside;
            sides.unseen += !inside;
        }
    }
    return sides;
}

// R also peaks in the corner of something large, and between things of the other polarity. Unlike
// those, an object falls away on every side. Then it counts if its peak is strong, or if it plainly
// falls by the threshold; noise deepens a fall by up to two deviations. A strong peak may also
// touch a neighbour or the border, unless it leans that way.
INLINE bool stands_free(struct sides sides, struct peak peak, float threshold, float noise)
{
    const bool strong = peak.height > PEAK_PER_CONTRAST * threshold;
    if (sides.high + sides.unseen == 0) {
        return strong || sides.least_fall > threshold + 2.0f * noise;
    }
    return strong && !peak.leans && 5 * sides.high <= RAYS - sides.unseen;
}

// The input is L, at 2^-octave of the plane's size, and `sigma` is in its pixels.
KERNEL find_spots(INPUT_PARAMS, GREY_PARAMS, GRID_PARAMS, global const float *noise, int octave,
                  float sigma, float sign, float threshold, float least_diameter, int touching)
{
    const float scale = 1 << octave, gain = -sign * sigma * sigma;
    const bool large = sigma * scale >= LARGE_SIGMA;
    const float share = large && !touching ? WEAKEST_SHARE : 1.0f;
    const float least =
        max(share * PEAK_PER_CONTRAST * threshold, NOISE_FLOOR * *noise * inverse(sigma * scale));
    EACH_VECTOR (left, y) {
        const floatn responses = gain * laplacians(INPUT, left, y);
        intn candidates = responses > least && left + LANE_NUMBERS < width;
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
            struct peak peak;
            if (!lanes[x - left] || !fit_peak(INPUT, x, y, sigma, gain, &peak) || peak.u < 0.01f) {
                continue;
            }
            const bool on_border = x == 0 || y == 0 || x == width - 1 || y == height - 1;
            float radius = sigma * scale * peak.u * inverse_root(peak.u);
            const float2 centre = clamp(((float2)(x, y) + peak.offset + 0.5f) * scale - 0.5f,
                                        (float2)0.0f, (float2)(grey_width - 1, grey_height - 1));
            if (2.0f * radius < least_diameter ||
                (on_border && peak.height < BORDER_PENALTY * least)) {
                continue;
            }
            if (!touching) {
                const struct sides sides = measure_sides(GREY, centre, radius, (int)sign);
                if (!stands_free(sides, peak, threshold, *noise)) {
                    continue;
                }
                radius = large && sides.high + sides.unseen == 0 ? sides.radius : radius;
            }
            const int cell =
                (y << octave >> cell_shift) * grid_stride + (x << octave >> cell_shift);
            const int strength = clamp((int)(peak.height * 32768.0f), 1, 0xffff);
            if (strength > strengths[cell]) {
                const float3 fixed =
                    (float3)(centre, min(2.0f * radius, 8191.0f)) * SUBPIXELS + 0.5f;
                strengths[cell] = strength;
                spots[cell] = (struct spot){fixed.x, fixed.y, fixed.z, 0};
            }
        }
    }
}

// --- Pruning and counting.

// The first cell with a spot from `cell` on, or `end` or more if there is none before that.
INLINE int next_spot(global const ushort *strengths, int cell, int end)
{
    for (; cell < end; cell++) {
        while (cell % 16 == 0 && cell < end) {
            const uint8 words = ((global const uint8 *)strengths)[cell / 16];
            const uint4 half_way = words.lo | words.hi;
            if (half_way.x | half_way.y | half_way.z | half_way.w) {
                break;
            }
            cell += 16;
        }
        if (cell < end && strengths[cell]) {
            break;
        }
    }
    return cell;
}

#define EACH_SPOT(cell, start, end)                                                                \
    for (int cell = next_spot(strengths, start, end); cell < (end);                                \
         cell = next_spot(strengths, cell + 1, end))

// Settles every pair of this spot and one whose centre it covers, or misses by under `slack`.
INLINE void compare_overlapping(GRID_PARAMS, int cell, int slack, int round)
{
    const int x = spots[cell].x, y = spots[cell].y, radius = spots[cell].diameter / 2 + slack;
    // A spot's cell is a little way from its centre.
    const int reach = (3 * radius / SUBPIXELS / 2 >> cell_shift) + 2;
    const int column = x / SUBPIXELS >> cell_shift, middle = y / SUBPIXELS >> cell_shift;
    for (int row = max(middle - reach, 0); row <= min(middle + reach, rows - 1); row++) {
        EACH_SPOT (other, row * grid_stride + max(column - reach, 0),
                   row * grid_stride + min(column + reach + 1, columns)) {
            const float dx = spots[other].x - x, dy = spots[other].y - y;
            if (other == cell || dx * dx + dy * dy >= (float)(radius * radius)) {
                continue;
            }
            const int lead = strengths[cell] - strengths[other];
            const int winner = lead > 0 || (lead == 0 && cell < other) ? cell : other;
            // An atomic read, since others are setting this round's bit.
            if (!(atomic_or(&spots[winner].lost_rounds, 0) >> (round - 1) & 1)) {
                atomic_or(&spots[cell + other - winner].lost_rounds, 1u << round);
            }
        }
    }
}

// A spot loses a round to a stronger, overlapping one that did not lose the round before. So one
// that is itself pruned, such as the blur of a group of objects, takes no other with it.
KERNEL prune_spots(GRID_PARAMS, float slack, int round)
{
    const int row = launch_place();
    if (row < rows) {
        EACH_SPOT (cell, row * grid_stride, row * grid_stride + columns) {
            compare_overlapping(GRID, cell, (int)(slack * SUBPIXELS), round);
        }
    }
}

// Spots that are too large go only now, having pruned what lay inside them.
KERNEL count_spots(GRID_PARAMS, int last_round, float most_diameter, LIST_PARAMS)
{
    int place;
    if (!begin_row(LIST, rows, &place)) {
        return;
    }
    EACH_SPOT (cell, launch_place() * grid_stride, launch_place() * grid_stride + columns) {
        const struct spot spot = spots[cell];
        const float3 real = (float3)(spot.x, spot.y, spot.diameter) * (1.0f / SUBPIXELS);
        if (!(spot.lost_rounds >> last_round & 1) && real.z <= most_diameter) {
            add_object(LIST, (struct object){real.x, real.y, real.z}, &place);
        }
    }
}
