// Spots are maxima of the scale-normalised Laplacian R = -sigma^2 laplacian(L), where L is the
// plane blurred by sigma, and negated if objects are dark (Lindeberg, IJCV 30, 1998). At the centre
// of a disc of radius r and contrast C,
//     R = C u exp(-u / 2), with u = r^2 / sigma^2,
// which peaks over scale at 0.736 C, and which no slope in the light changes. The heat equation
// then gives the size from one level alone: u = 4 + sigma^2 laplacian(R) / R.
//
// Each level puts its maxima in one grid. Where they overlap the strongest stays, which is also
// what picks each object's scale.
#include "objects/clutter.cl"
#include "objects/line.cl"
#include "objects/sampling.cl"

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

#define STRENGTH_OF_ONE 32768.0f

// The plane is asked for on the finest octaves, so many of their rows ahead, and so much at a time.
#define FETCHED_OCTAVES 2
#define FETCHED_ROWS 48
#define FETCHED_BYTES 16384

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

// The texture is all grain on an empty plate, but a crowd raises it beyond what grain could.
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
        global const short *own = level_row(LEVEL, at.y) + at.x;
        const int size = abs(own[-1] + own[1] + level_row(LEVEL, at.y - 1)[at.x] +
                             level_row(LEVEL, at.y + 1)[at.x] - 4 * own[0]);
        tally(counts + min((int)(size * bins_in_unit), TEXTURE_BINS - 1), 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (group_place() == 0) {
        const float texture =
            quantile(counts, TEXTURE_BINS, 0.25f) * (1.0f / NORMAL_QUARTILE / TEXTURE_BINS_IN_ONE);
        noises[get_group_id(1)] = noise_on_level(level, *plane_noise, texture);
    }
}

// --- Judging.

#define NOISE_PARAMS struct noise plane_noise, struct level_noise noise
#define NOISE plane_noise, noise

INLINE intn is_narrowed(struct spot_level level, struct peak peak)
{
    return 2.0f * peak.radius < level.least_diameter;
}

INLINE intn is_near_border(struct spot_level level, struct peak peak)
{
    return !lies_within(peak.place, level.width, level.height, 0.5f);
}

INLINE intn is_strong(struct spot_level level, struct peak peak)
{
    return peak.height > PEAK_PER_CONTRAST * level.threshold;
}

// The tests that need only the peak.
INLINE intn may_be_spot(struct spot_level level, struct level_noise noise, struct peak peak)
{
    const float narrowest = (level.finest ? NARROWEST_SHARE : 1.0f) * level.least_diameter;
    const float sure = max(SURE_PEAK * noise.white, PEAK_PER_CONTRAST * level.threshold);
    return peak.roundness > LEAST_ROUNDNESS && 2.0f * peak.radius >= narrowest &&
           !(level.drop_clutter && peak.on_edge) &&
           !(is_near_border(level, peak) && peak.height < BORDER_PENALTY * sure);
}

// An object on its own falls away on every side. Then it counts if its peak is strong, or if it
// plainly falls by the threshold; noise deepens a fall by up to two deviations. A strong peak may
// also touch a neighbour or the border, unless it leans that way; with `touching`, even then.
INLINE intn stands_out(struct spot_level level, struct peak peak, struct sides sides, float noise)
{
    const intn strong = is_strong(level, peak);
    return sides.free ? strong || sides.least_fall > 255.0f * (level.threshold + 2.0f * noise)
                      : strong && (level.touching ||
                                   (!peak.leans && 5.0f * sides.high <= RAYS - sides.unseen));
}

INLINE intn may_be_grain(struct spot_level level, NOISE_PARAMS, struct peak peak,
                         struct sides sides)
{
    const floatn penalty = is_near_border(level, peak) ? BORDER_PENALTY : (floatn)1.0f;
    const float grain = min(plane_noise.grain, MOST_GRAIN);
    return peak.height < SURE_PEAK * noise.grain * penalty &&
           sides.most_fall < min(255.0f * SURE_FALL * grain, SURE_FALL_LEVELS);
}

// What becomes of each lane's peak.
struct spot_verdict {
    intn counts, may_be_rim;
    struct xy centre;
    floatn radius, contrast;
    intn traits;
};

INLINE intn trait_if(intn truth, int trait)
{
    return truth ? (intn)trait : 0;
}

INLINE void judge_sides(GREY_PARAMS, struct spot_level level, NOISE_PARAMS, struct peak peak,
                        struct spot_verdict *verdict)
{
    const float sigma = level.sigma * (1 << level.octave);
    const intn narrowed = is_narrowed(level, peak);
    const struct xy centre = verdict->centre;
    floatn radius = narrowed ? NARROWED_RADIUS * level.least_diameter : peak.radius;
    const struct sides sides = measure_sides(GREY, centre, radius, level.sign);
    const intn circular = sides.on_circle >= DISTINCT_RAYS;
    const intn disc = sides.high == 0.0f && sides.on_circle + sides.unseen >= DISC_RAYS;
    const intn distinct = circular || (sides.least_fall > DISTINCT_EVENNESS * sides.most_fall &&
                                       peak.roundness > DISTINCT_ROUNDNESS);
    const intn plain =
        sides.least_fall > larger(PLAIN_EVENNESS * sides.most_fall, PLAIN_FALL_LEVELS);
    const float least = level.finest ? level.least_diameter : -INFINITY;
    intn counts = verdict->counts && stands_out(level, peak, sides, plane_noise.white) &&
                  (narrowed ? circular && 2.0f * sides.radius >= least
                            : 2.0f * sides.radius >= SMALLEST_SHARE * least) &&
                  (!level.oversized || disc);
    if (level.drop_clutter) {
        const struct xy uphill = unit_vector(peak.slope);
        counts &= !may_be_grain(level, NOISE, peak, sides);
        counts &=
            !is_corner(GREY, counts && !sides.free && peak.leans, centre, radius, uphill, sides);
        counts &= !is_ground(GREY, counts && !distinct, centre, radius, sides);
        verdict->may_be_rim = !distinct;
    }
    radius = narrowed || (sides.free && (int)(sigma >= LARGE_SIGMA)) ? sides.radius : radius;
    const intn too_large = 2.0f * radius > level.most_diameter && (disc || !level.touching);
    verdict->counts = counts && (!level.oversized || too_large);
    verdict->radius =
        too_large || sides.free || disc ? radius : smaller(radius, CLUMPED_RADIUS * sigma);
    verdict->contrast = sides.mean_fall;
    verdict->traits = trait_if(sides.free, SPOT_FREE) | trait_if(disc, SPOT_DISC) |
                      trait_if(distinct, SPOT_DISTINCT) | trait_if(plain, SPOT_PLAIN) |
                      trait_if(peak.height < TEXTURE_PEAK * noise.texture, SPOT_IN_TEXTURE) |
                      trait_if(too_large, SPOT_TOO_LARGE);
}

// The verdict starts with the lanes that are in use as those that count.
INLINE void judge_peak(GREY_PARAMS, struct spot_level level, NOISE_PARAMS, struct peak peak,
                       struct spot_verdict *verdict)
{
    const float scale = 1 << level.octave;
    verdict->centre.x = within((peak.place.x + 0.5f) * scale - 0.5f, 0.0f, grey_width - 1);
    verdict->centre.y = within((peak.place.y + 0.5f) * scale - 0.5f, 0.0f, grey_height - 1);
    if (level.touching && !level.drop_clutter) {
        verdict->counts &= is_strong(level, peak) && !is_narrowed(level, peak);
        verdict->radius = peak.radius;
        verdict->contrast = (255.0f / PEAK_PER_CONTRAST) * peak.height;
        verdict->traits = SPOT_DISTINCT;
    } else {
        judge_sides(GREY, level, NOISE, peak, verdict);
    }
}

INLINE struct spot spot_of_lane(const struct spot_verdict *verdict, const struct peak *peak,
                                int lane)
{
    return (struct spot){
        FLOAT_LANE(verdict->centre.x, lane),      FLOAT_LANE(verdict->centre.y, lane),
        2.0f * FLOAT_LANE(verdict->radius, lane), STRENGTH_OF_ONE * FLOAT_LANE(peak->height, lane),
        FLOAT_LANE(verdict->contrast, lane),      INT_LANE(verdict->traits, lane)};
}

// --- Filling the lanes. A pixel is one number: y in the high half, and x in the low.

// A work-item's way through its words of maxima, each of which has two columns.
struct scan {
    global const int *words;
    int next, end;
    int origin; // the first pixel of the vector of words before `next`
    uint lanes; // of that vector, whose words are not 0 and have not been begun
    int word_origin;
    uint bits;   // that are left of one word
    int fetched; // the bytes of the plane that have been asked for
};

// Returns whether there is another maximum.
INLINE bool take_maximum(struct scan *scan, int stride, int *pixel)
{
    if (!scan->bits) {
        for (; !scan->lanes; scan->next += LANES) {
            if (scan->next == scan->end) {
                return false;
            }
            scan->lanes = lane_bits(*(global const intn *)(scan->words + scan->next) != 0);
            scan->origin = (2 * scan->next / stride * MAXIMA_ROWS << 16) + 2 * scan->next % stride;
        }
        const int lane = take_lane(&scan->lanes);
        scan->bits = scan->words[scan->next - LANES + lane];
        scan->word_origin = scan->origin + 2 * lane;
    }
    const uint bit = take_bit(&scan->bits);
    *pixel = scan->word_origin + (bit % MAXIMA_ROWS << 16) + bit / MAXIMA_ROWS;
    return true;
}

INLINE void fetch_peak_soon(LEVEL_PARAMS, int pixel)
{
    FOR_UNROLLED (int i = -2; i <= 2; i++) {
        fetch_soon(samples + ((pixel >> 16) + i) * level.stride + (pixel & 0xffff));
    }
}

// Where peaks are many, their rays reach all of the plane, in an order that no cache foresees.
INLINE void fetch_grey_soon(GREY_PARAMS, int octave, struct scan *scan)
{
    if (LANES > 1 && octave < FETCHED_OCTAVES) {
        const int rows = ((scan->origin >> 16) + FETCHED_ROWS) << octave;
        const int end =
            min(rows * grey_stride + ((scan->origin & 0xffff) * MAXIMA_ROWS << 2 * octave),
                grey_height * grey_stride);
        for (int i = max(scan->fetched, end - FETCHED_BYTES); i < end; i += 64) {
            fetch_to_cache(grey + i, 2);
        }
        scan->fetched = end;
    }
}

// The pixels of the peaks that wait to be judged.
struct peak_queue {
    intn pixels[2];
    int count;
};

// Returns how many lanes it has filled, with peaks that may be spots.
INLINE int take_candidates(GREY_PARAMS, LEVEL_PARAMS, struct level_noise noise, struct scan *scan,
                           struct peak_queue *queue, intn *candidates)
{
    for (int found = LANES; queue->count < LANES && found == LANES;) {
        intn pixels = 0;
        for (found = 0; found < LANES; found++) {
            if (!take_maximum(scan, level.maxima_stride, &INT_LANE(pixels, found))) {
                break;
            }
            fetch_peak_soon(LEVEL, INT_LANE(pixels, found));
        }
        fetch_grey_soon(GREY, level.octave, scan);
        struct peak peak;
        fit_peak(LEVEL, pixels & 0xffff, pixels >> 16, &peak);
        const intn kept = LANE_NUMBERS < found && may_be_spot(level, noise, peak);
        for (uint lanes = lane_bits(kept); lanes; queue->count++) {
            INT_LANE(queue->pixels, LANES > 1 ? queue->count : 0) =
                INT_LANE(pixels, take_lane(&lanes));
        }
    }
    const int count = min(queue->count, LANES);
    *candidates = queue->pixels[0];
    queue->pixels[0] = queue->pixels[1];
    queue->count -= count;
    return count;
}

KERNEL find_spots(LEVELS_PARAMS, global const struct noise *plane_noise, global const int *maxima,
                  GREY_PARAMS, GRID_PARAMS)
{
    const struct spot_level level = levels[get_group_id(1)];
    const struct level_noise noise = noises[get_group_id(1)];
    global const short *samples = all_samples + level.start;
    const int share = TILE ? MAXIMA_TILE_WORDS : MAXIMA_STRIP_WORDS, first = launch_place() * share;
    const int words = level.maxima_stride / 2 * ((level.height + MAXIMA_ROWS - 1) / MAXIMA_ROWS);
    if (first >= words) {
        return;
    }
    struct scan scan = {maxima + level.maxima_start / 2, first, min(first + share, words)};
    struct peak_queue queue = {0};
    struct lines lines = {0};
    intn pixels;
    for (int count; (count = take_candidates(GREY, LEVEL, noise, &scan, &queue, &pixels));) {
        struct peak peak; // fitted again, which costs less than to queue all its parts
        fit_peak(LEVEL, pixels & 0xffff, pixels >> 16, &peak);
        struct spot_verdict verdict = {LANE_NUMBERS < count};
        judge_peak(GREY, level, *plane_noise, noise, peak, &verdict);
        for (uint lanes = lane_bits(verdict.counts); lanes;) {
            const int lane = take_lane(&lanes);
            fetch_soon(spots + cell_of(GRID, spot_of_lane(&verdict, &peak, lane)));
        }
        for (uint lanes = lane_bits(verdict.counts && verdict.may_be_rim); lanes;) {
            const int lane = take_lane(&lanes);
            start_line(&lines, spot_of_lane(&verdict, &peak, lane), &peak, lane);
            while (lines.busy == ALL_LANES) {
                follow_lines(LEVEL, GRID, &lines);
            }
        }
        for (uint lanes = lane_bits(verdict.counts && !verdict.may_be_rim); lanes;) {
            put_spot(GRID, spot_of_lane(&verdict, &peak, take_lane(&lanes)));
        }
    }
    while (LANES > 1 && lines.busy) {
        follow_lines(LEVEL, GRID, &lines);
    }
}
