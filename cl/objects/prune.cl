// The steps that choose among the spots in the grid, and count those that are left.
#include "objects/grid.cl"
#include "objects/list.cl"
#include "objects/sampling.cl"

// --- The usual size.

// Spots weigh as much as their contrast, so that specks have little say.
KERNEL tally_sizes(GRID_PARAMS, int bin_width, global struct spot_census *census)
{
    EACH_SPOT_OF_ITEM (cell) {
        const struct spot spot = read_spot(GRID, cell, cell / grid_stride);
        const int bin = min((int)(spot.diameter * SUBPIXELS) / bin_width, SIZE_BINS - 1);
        if (spot.traits & SPOT_FREE) {
            atomic_add(spot.traits & SPOT_DISC ? census->sizes + bin : &census->others,
                       spot.contrast);
        }
    }
}

// The work-group must then pass a barrier.
INLINE void copy_to_local(local uint *copy, global const uint *words, int count)
{
    FOR_EACH_JOB (i, count) {
        copy[i] = words[i];
    }
}

// One work-group.
KERNEL find_usual_diameter(int bin_width, global struct spot_census *census)
{
    local uint sizes[SIZE_BINS];
    copy_to_local(sizes, census->sizes, SIZE_BINS);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (group_place() == 0) {
        const uint discs = total_of(sizes, SIZE_BINS);
        const bool one_size = discs > DISC_SHARE * (discs + census->others) &&
                              quantile(sizes, SIZE_BINS, 1.0f - ODD_SHARE) <
                                  SIZE_RATIO * quantile(sizes, SIZE_BINS, ODD_SHARE);
        census->usual_diameter =
            one_size ? bin_width * quantile(sizes, SIZE_BINS, 0.5f) * (1.0f / SUBPIXELS) : 0.0f;
    }
}

INLINE bool may_be_clump(struct spot spot, float usual)
{
    return usual > 0.0f && !(spot.traits & (SPOT_DISC | SPOT_TOO_LARGE));
}

// --- Pruning.

#define PAIRS_PARAMS                                                                               \
    global struct spot_census *census, global struct spot_pair *pairs, int pair_capacity
#define PAIRS census, pairs, pair_capacity

INLINE bool lost(global const struct spot_cell *spot, int round)
{
    return round > 0 && spot->last_lost[round % 2] == round;
}

// No atomics: this round's byte is not read, and all who write it write the same.
INLINE void settle(global struct spot_cell *spots, struct spot_pair pair, int round)
{
    if (!lost(spots + pair.winner, round - 1)) {
        spots[pair.loser].last_lost[round % 2] = round;
    }
}

INLINE int priority(struct spot spot, float usual)
{
    if (!may_be_clump(spot, usual) || spot.diameter <= CLUMP_DIAMETER * usual) {
        return spot.strength;
    }
    const float fit = CLUMP_DIAMETER * usual * inverse(spot.diameter);
    return (int)(spot.strength * max(2.0f * fit - 1.0f, CLUMP_STRENGTH));
}

// Settles every pair of this spot and one whose centre it covers.
INLINE void compare_overlapping(GRID_PARAMS, PAIRS_PARAMS, int cell, int round)
{
    const float usual = census->usual_diameter;
    const struct spot spot = read_spot(GRID, cell, cell / grid_stride);
    const int own_priority = priority(spot, usual);
    const float cover = may_be_clump(spot, usual) ? CLUMP_COVER * usual : INFINITY;
    const float radius = 0.5f * spot.diameter;
    const float covered = 0.5f * min(spot.diameter, cover);
    const float reach = max(TIP_REACH * covered, radius);
    const float x = spot.x + 0.5f, y = spot.y + 0.5f; // from the plane's corner
    const int left = max((int)(x - reach) >> cell_shift, 0);
    const int right = min((int)(x + reach) >> cell_shift, columns - 1);
    const int bottom = min((int)(y + reach) >> cell_shift, rows - 1);
    for (int row = max((int)(y - reach) >> cell_shift, 0); row <= bottom; row++) {
        EACH_SPOT (other_cell, row * grid_stride + left, row * grid_stride + right + 1) {
            const struct spot other = read_spot(GRID, other_cell, row);
            const float dx = other.x - spot.x, dy = other.y - spot.y, away = dx * dx + dy * dy;
            const bool tip =
                !(other.traits & SPOT_DISTINCT) && other.diameter < TIP_SHARE * spot.diameter;
            const float limit = tip ? TIP_REACH * covered : covered;
            const int lead = own_priority - priority(other, usual);
            const bool wins = lead > 0 || (lead == 0 && cell < other_cell);
            // A clump gives way to all that lies in it, but itself prunes only near its centre.
            const float furthest = wins ? limit : max(limit, radius);
            if (other_cell == cell || away >= furthest * furthest) {
                continue;
            }
            const struct spot_pair pair = {wins ? cell : other_cell, wins ? other_cell : cell};
            settle(spots, pair, round);
            const uint place = round == 1 ? atomic_inc(&census->pairs) : UINT_MAX;
            if (place < pair_capacity) {
                pairs[place] = pair;
            }
        }
    }
}

// A spot loses a round to a stronger, overlapping one that did not lose the round before. So one
// that is itself pruned, such as the blur of a group of objects, takes no other with it. The first
// round lists the pairs, which spares the others the search if they all fit.
KERNEL prune_spots(GRID_PARAMS, PAIRS_PARAMS, int round)
{
    if (round == 1 || census->pairs > pair_capacity) {
        EACH_SPOT_OF_ITEM (cell) {
            compare_overlapping(GRID, PAIRS, cell, round);
        }
        return;
    }
    const int items = get_num_groups(0) * GROUP_SIZE, share = (census->pairs + items - 1) / items;
    const int end = min((launch_place() + 1) * share, (int)census->pairs);
    for (int i = launch_place() * share; i < end; i++) {
        settle(spots, pairs[i], round);
    }
}

// --- Counting.

// Spots that are too large go only now, having pruned what lay inside them.
INLINE bool survives(global const struct spot_cell *cell, struct spot spot, int last_round)
{
    return !lost(cell, last_round) && !(spot.traits & SPOT_TOO_LARGE);
}

// Weighted by contrast, so that neither many faint specks nor a few glints decide the median.
KERNEL tally_contrasts(GRID_PARAMS, int last_round, global struct spot_census *census)
{
    EACH_SPOT_OF_ITEM (cell) {
        const struct spot spot = read_spot(GRID, cell, cell / grid_stride);
        if (survives(spots + cell, spot, last_round)) {
            atomic_add(census->contrasts + spot.contrast, spot.contrast);
        }
    }
}

// One work-group. A ground that is rough at a scale finer than the objects, as tissue is, has lumps
// of their size too. The rougher it is, the more contrast a spot needs.
KERNEL find_typical_contrast(global const struct noise *noise, float told_share, float told_least,
                             global struct spot_census *census)
{
    local uint contrasts[CONTRAST_BINS];
    copy_to_local(contrasts, census->contrasts, CONTRAST_BINS);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (group_place() == 0) {
        census->typical_contrast = (int)quantile(contrasts, CONTRAST_BINS, 0.5f);
        census->told_contrast =
            (int)max(told_share * census->typical_contrast, 255.0f * told_least);
        census->lump_contrast = (int)min(255.0f * LUMP_CONTRAST * noise->roughness,
                                         MOST_LUMP_SHARE * census->typical_contrast);
    }
}

INLINE bool is_faint(struct spot spot, global const struct spot_census *census)
{
    if (spot.contrast <= census->told_contrast) {
        return true;
    }
    const float share = spot.traits & SPOT_IN_TEXTURE ? FAINTEST_SHARE_IN_TEXTURE : FAINTEST_SHARE;
    const bool lump = !(spot.traits & SPOT_DISTINCT) && spot.contrast <= census->lump_contrast;
    return !(spot.traits & SPOT_PLAIN) &&
           (lump || spot.contrast <= share * census->typical_contrast);
}

KERNEL count_spots(GRID_PARAMS, int last_round, global const struct spot_census *census,
                   LIST_PARAMS)
{
    int place;
    if (!begin_row(LIST, rows, &place)) {
        return;
    }
    const int2 part = launch_place() * grid_stride + part_of_row(columns, GRID_WORD);
    EACH_SPOT (cell, part.x, part.y) {
        const struct spot spot = read_spot(GRID, cell, launch_place());
        if (survives(spots + cell, spot, last_round) && !is_faint(spot, census)) {
            add_object(LIST, (struct object){spot.x, spot.y, spot.diameter}, &place);
        }
    }
}
