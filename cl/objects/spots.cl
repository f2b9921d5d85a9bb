// Spots are maxima of the scale-normalised Laplacian R = -sigma^2 laplacian(L), where L is the
// plane blurred by sigma, and negated if objects are dark (Lindeberg, IJCV 30, 1998). At the centre
// of a disc of radius r and contrast C,
//     R = C u exp(-u / 2), with u = r^2 / sigma^2,
// which peaks over scale at 0.736 C, and which no slope in the light changes. The heat equation
// then gives the size from one level alone: u = 4 + sigma^2 laplacian(R) / R.
//
// Each level puts its maxima in one grid. Where they overlap the strongest stays, which is also
// what picks each object's scale.
#include "objects/judge.cl"
#include "objects/line.cl"

// The plane is asked for on the finest octaves, so many of their rows ahead, and so much at a time.
#define FETCHED_OCTAVES 2
#define FETCHED_ROWS 48
#define FETCHED_BYTES 16384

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
        for (int i = max(scan->fetched, end - FETCHED_BYTES); i < end; i += CACHE_LINE) {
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
INLINE int take_candidates(GREY_PARAMS, LEVEL_PARAMS, GRID_PARAMS, struct level_noise noise,
                           struct scan *scan, struct peak_queue *queue, intn *candidates)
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
        const struct xy centre = place_in_plane(GREY, level, peak);
        for (uint lanes = lane_bits(kept); lanes;) {
            const int lane = take_lane(&lanes);
            const uint cell = cell_of(GRID, FLOAT_LANE(centre.x, lane), FLOAT_LANE(centre.y, lane));
            // A CPU has finished the finer levels, so it knows which peaks have already lost.
            if (LANES > 1 && holds_stronger(GRID, cell, strength_of_lane(&peak, lane))) {
                continue;
            }
            fetch_soon(spots + cell);
            INT_LANE(queue->pixels, LANES > 1 ? queue->count : 0) = INT_LANE(pixels, lane);
            queue->count++;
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
    for (int count; (count = take_candidates(GREY, LEVEL, GRID, noise, &scan, &queue, &pixels));) {
        struct peak peak; // fitted again, which costs less than to queue all its parts
        fit_peak(LEVEL, pixels & 0xffff, pixels >> 16, &peak);
        struct spot_verdict verdict = {LANE_NUMBERS < count};
        judge_peak(GREY, level, *plane_noise, noise, peak, &verdict);
        for (uint lanes = lane_bits(verdict.counts && verdict.may_be_rim); lanes;) {
            const int lane = take_lane(&lanes);
            start_line(&lines, spot_of_lane(level, &verdict, &peak, lane), &peak, lane);
            while (lines.busy == ALL_LANES) {
                follow_lines(LEVEL, GRID, &lines);
            }
        }
        for (uint lanes = lane_bits(verdict.counts && !verdict.may_be_rim); lanes;) {
            put_spot(GRID, spot_of_lane(level, &verdict, &peak, take_lane(&lanes)));
        }
    }
    while (LANES > 1 && lines.busy) {
        follow_lines(LEVEL, GRID, &lines);
    }
}
