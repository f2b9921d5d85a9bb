// The grid that holds the spots of all levels, and the steps that choose among them.
#include "objects/list.cl"
#include "objects/sampling.cl"

#define STRENGTH_OF_ONE 32768.0f

// Objects are of one size if this share of the free ones are discs, and if those are within this
// ratio of each other, but for this share at either end.
#define DISC_SHARE 0.46f
#define SIZE_RATIO 1.45f
#define ODD_SHARE 0.15f
// Among such objects, a spot that is no disc is likely a clump. In usual diameters: the size above
// which it gives way to smaller spots, the most that it prunes, and the size of
// a mere fragment.
#define CLUMP_DIAMETER 0.8f
#define CLUMP_COVER 0.66f
#define FRAGMENT_DIAMETER 0.3f
// The least share of its strength that a clump keeps.
#define CLUMP_STRENGTH 0.4f

// An oval reaches beyond its radius. So a spot also prunes those that are not distinct, are below
// this share of its size, and lie within this many of its radii.
#define TIP_SHARE 0.55f
#define TIP_REACH 1.35f

// The automatic threshold, as shares of the typical contrast.
#define FAINTEST_SHARE 0.25f
#define FAINTEST_SHARE_IN_TEXTURE 0.35f

// `taken` has a bit for each cell, and the other two mean nothing where that is 0.
#define GRID_PARAMS                                                                                \
    global uint *taken, global ushort *strengths, global struct spot *spots, int cell_shift,       \
        int columns, int rows, int grid_stride
#define GRID taken, strengths, spots, cell_shift, columns, rows, grid_stride

INLINE int strength_of(float height)
{
    return clamp((int)(height * STRENGTH_OF_ONE), 1, 0xffff);
}

// Whether a spot of this height would be the cell's strongest. Only one work-item of a launch
// visits a cell, but others set the bits beside its own.
INLINE bool has_room(GRID_PARAMS, int cell, float height)
{
    return !(atomic_or(taken + cell / GRID_WORD, 0) >> cell % GRID_WORD & 1) ||
           strength_of(height) > strengths[cell];
}

INLINE void put_spot(GRID_PARAMS, int cell, float height, struct spot spot)
{
    atomic_or(taken + cell / GRID_WORD, 1u << cell % GRID_WORD);
    strengths[cell] = strength_of(height);
    spots[cell] = spot;
}

// The first cell with a spot from `cell` on, or `end` or more if there is none before that.
INLINE int next_spot(global const uint *taken, uint cell, uint end)
{
    for (; cell < end; cell += GRID_WORD - cell % GRID_WORD) {
        uint bits = taken[cell / GRID_WORD] >> cell % GRID_WORD;
        if (bits) {
            return cell + take_bit(&bits);
        }
    }
    return cell;
}

#define EACH_SPOT(cell, start, end)                                                                \
    for (int cell = next_spot(taken, start, end); cell < (end);                                    \
         cell = next_spot(taken, cell + 1, end))

#define EACH_SPOT_OF_ROW(cell, row) EACH_SPOT (cell, (row)*grid_stride, (row)*grid_stride + columns)

// --- The usual size.

// One work-group. Spots weigh as much as their contrast, so that specks have little say.
KERNEL find_usual_diameter(GRID_PARAMS, int bin_width, global struct spot_census *census)
{
    local uint sizes[SIZE_BINS], weights[2]; // of free discs, and of the other free spots
    clear_local(sizes, SIZE_BINS);
    clear_local(weights, 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_JOB (row, rows) {
        EACH_SPOT_OF_ROW(cell, row)
        {
            const struct spot spot = spots[cell];
            if (spot.traits & SPOT_FREE) {
                const bool disc = spot.traits & SPOT_DISC;
                tally(weights + !disc, spot.contrast);
                tally(sizes + min(spot.diameter / bin_width, SIZE_BINS - 1), disc * spot.contrast);
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (group_place() == 0) {
        const bool one_size = weights[0] > DISC_SHARE * (weights[0] + weights[1]) &&
                              quantile(sizes, SIZE_BINS, 1.0f - ODD_SHARE) <
                                  SIZE_RATIO * quantile(sizes, SIZE_BINS, ODD_SHARE);
        census->usual_diameter = one_size ? (int)(bin_width * quantile(sizes, SIZE_BINS, 0.5f)) : 0;
    }
}

INLINE bool may_be_clump(struct spot spot, int usual)
{
    return usual && !(spot.traits & (SPOT_DISC | SPOT_TOO_LARGE));
}

INLINE bool is_fragment(struct spot spot, int usual)
{
    return !(spot.traits & SPOT_DISTINCT) && spot.diameter < FRAGMENT_DIAMETER * usual;
}

// --- Pruning.

// Leaves out the rounds, which others are writing.
INLINE struct spot read_spot(global const struct spot *spot)
{
    return (struct spot){spot->x, spot->y, spot->diameter, spot->contrast, spot->traits};
}

INLINE bool lost(global const struct spot *spot, int round)
{
    return round > 0 && spot->last_lost[round % 2] == round;
}

INLINE int priority(GRID_PARAMS, int cell, int usual)
{
    const struct spot spot = read_spot(spots + cell);
    if (is_fragment(spot, usual)) {
        return 0;
    }
    if (!may_be_clump(spot, usual) || spot.diameter <= CLUMP_DIAMETER * usual) {
        return strengths[cell];
    }
    const float fit = CLUMP_DIAMETER * usual * inverse(spot.diameter);
    return (int)(strengths[cell] * max(2.0f * fit - 1.0f, CLUMP_STRENGTH));
}

// Settles every pair of this spot and one whose centre it covers, or misses by under `slack`.
INLINE void compare_overlapping(GRID_PARAMS, int cell, int usual, float slack, int round)
{
    const struct spot spot = read_spot(spots + cell);
    const int cover = may_be_clump(spot, usual) ? (int)(CLUMP_COVER * usual) : INT_MAX;
    const float radius = 0.5f * spot.diameter + slack;
    const float covered = 0.5f * min((int)spot.diameter, cover) + slack;
    // A spot's cell is a little way from its centre.
    const int reach = ((int)(TIP_REACH / SUBPIXELS * radius) >> cell_shift) + 2;
    const int column = spot.x / SUBPIXELS >> cell_shift, middle = spot.y / SUBPIXELS >> cell_shift;
    for (int row = max(middle - reach, 0); row <= min(middle + reach, rows - 1); row++) {
        EACH_SPOT (other, row * grid_stride + max(column - reach, 0),
                   row * grid_stride + min(column + reach + 1, columns)) {
            const float dx = spots[other].x - spot.x, dy = spots[other].y - spot.y;
            const bool tip = !(spots[other].traits & SPOT_DISTINCT) &&
                             spots[other].diameter < TIP_SHARE * spot.diameter;
            const float limit = tip ? TIP_REACH * covered : covered, away = dx * dx + dy * dy;
            if (other == cell || away >= max(limit * limit, radius * radius)) {
                continue;
            }
            const int lead = priority(GRID, cell, usual) - priority(GRID, other, usual);
            const int winner = lead > 0 || (lead == 0 && cell < other) ? cell : other;
            // A clump gives way to all that lies in it, but itself prunes only near its centre.
            if (winner == cell && away >= limit * limit) {
                continue;
            }
            // No atomics: this round's byte is not read, and all who write it write the same.
            if (!lost(spots + winner, round - 1)) {
                spots[cell + other - winner].last_lost[round % 2] = round;
            }
        }
    }
}

// A spot loses a round to a stronger, overlapping one that did not lose the round before. So one
// that is itself pruned, such as the blur of a group of objects, takes no other with it.
KERNEL prune_spots(GRID_PARAMS, global const struct spot_census *census, float slack, int round)
{
    const int row = launch_place();
    if (row < rows) {
        EACH_SPOT_OF_ROW(cell, row)
        {
            compare_overlapping(GRID, cell, census->usual_diameter, slack * SUBPIXELS, round);
        }
    }
}

// --- Counting.

// Spots that are too large go only now, having pruned what lay inside them.
INLINE bool survives(global const struct spot *spot, int last_round, int usual)
{
    return !lost(spot, last_round) && !(spot->traits & SPOT_TOO_LARGE) &&
           !is_fragment(*spot, usual);
}

// One work-group. The median is weighted by contrast, so that neither many faint specks nor a few
// glints decide it.
KERNEL find_typical_contrast(GRID_PARAMS, int last_round, global struct spot_census *census)
{
    local uint weights[GREY_LEVELS];
    clear_local(weights, GREY_LEVELS);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_JOB (row, rows) {
        EACH_SPOT_OF_ROW(cell, row)
        {
            if (survives(spots + cell, last_round, census->usual_diameter)) {
                tally(weights + spots[cell].contrast, spots[cell].contrast);
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (group_place() == 0) {
        census->typical_contrast = (int)quantile(weights, GREY_LEVELS, 0.5f);
    }
}

INLINE bool is_faint(struct spot spot, struct spot_census census)
{
    const float share = spot.traits & SPOT_IN_TEXTURE ? FAINTEST_SHARE_IN_TEXTURE : FAINTEST_SHARE;
    return !(spot.traits & SPOT_PLAIN) && spot.contrast <= share * census.typical_contrast;
}

KERNEL count_spots(GRID_PARAMS, int last_round, global const struct spot_census *census,
                   LIST_PARAMS)
{
    int place;
    if (!begin_row(LIST, rows, &place)) {
        return;
    }
    EACH_SPOT_OF_ROW(cell, launch_place())
    {
        const struct spot spot = spots[cell];
        const float3 real = (float3)(spot.x, spot.y, spot.diameter) * (1.0f / SUBPIXELS);
        if (survives(spots + cell, last_round, census->usual_diameter) &&
            !is_faint(spot, *census)) {
            add_object(LIST, (struct object){real.x, real.y, real.z}, &place);
        }
    }
}
