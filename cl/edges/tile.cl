// Edges in one work-group for each tile: two blurs, their difference, and its crossings, all in
// local memory. Each step works on the tile plus the margin that the later steps read.
#include "lib/results.cl"
#include "lib/tile_blur.cl"
#include "lib/zones.cl"

#define SIGN_QUADS (TILE_WIDTH / 4 + 2)
#define SIGN_ROWS (TILE_HEIGHT + 2)
#define ONCE_QUADS (SIGN_QUADS + 2 * QUADS(RADIUS))
#define SIGN_RUNS ((SIGN_ROWS + RUN - 1) / RUN)
#define ONCE_RUNS ((RUN * SIGN_RUNS + 2 * RADIUS + RUN - 1) / RUN)
#define ONCE_ROWS (RUN * ONCE_RUNS)
#define DOWN_QUADS (ONCE_QUADS + 2 * QUADS(RADIUS))

#define BELOW 2
#define ABOVE 4

// Samples of the first blur that lie outside the plane take the nearest one inside.
INLINE void replicate_borders(local short *once, int2 corner, int width, int height)
{
    const int2 size = (int2)(4 * ONCE_QUADS, ONCE_ROWS);
    const int2 last = (int2)(width - 1, height - 1) - corner;
    if (corner.x >= 0 && corner.y >= 0 && last.x >= size.x - 1 && last.y >= size.y - 1) {
        return;
    }
    FOR_EACH_JOB (job, size.x * size.y) {
        const int2 inside = clamp((int2)(job % size.x, job / size.x), -corner, last);
        if (inside.y * size.x + inside.x != job) {
            once[job] = once[inside.y * size.x + inside.x];
        }
    }
}

INLINE void blur_once_down(local const short4 *once, local short4 *down)
{
    FOR_EACH_JOB (job, ONCE_QUADS * SIGN_RUNS) {
        const int first = job / ONCE_QUADS * RUN * ONCE_QUADS + job % ONCE_QUADS;
        short4 blurred[RUN];
        BLUR_DOWN(blurred, 1, row, once[first + (RADIUS + row) * ONCE_QUADS]);
        FOR_TAPS (int j = 0; j < RUN; j++) {
            down[first + j * ONCE_QUADS] = blurred[j];
        }
    }
}

// Replaces each sample of the first blur by the sign of the difference there.
INLINE void find_signs(local const short4 *down, local short4 *once, short threshold)
{
    FOR_EACH_JOB (job, SIGN_QUADS * SIGN_ROWS) {
        const int first = job / SIGN_QUADS * ONCE_QUADS + job % SIGN_QUADS;
        local short4 *own = once + first + RADIUS * ONCE_QUADS + QUADS(RADIUS);
        const short4 difference = blur_across(down + first, 1) - *own;
        *own = ((difference < (short)-threshold) & (short)BELOW) |
               ((difference > threshold) & (short)ABOVE);
    }
}

// The edges among a cell's height of pixels from (x, top), a bit for each.
INLINE uint find_edges(local const short *signs, int2 corner, int x, int top, int width, int height)
{
    const int left = max(x - 1, 0) - corner.x;
    const int right = min(x + 1, width - 1) - corner.x;
    uint edges = 0;
    int over = 0;
    int sides = 0;
    int middle = 0;
    FOR_TAPS (int j = -1; j <= CELL_HEIGHT; j++) {
        local const short *row =
            signs + (clamp(top + j, 0, height - 1) - corner.y) * 4 * ONCE_QUADS;
        const int sides_under = row[left] | row[right];
        const int middle_under = row[x - corner.x];
        if (j > 0 && (over | sides | sides_under | middle_under) == (BELOW | ABOVE)) {
            edges |= 1 << (j - 1);
        }
        over = sides | middle;
        sides = sides_under;
        middle = middle_under;
    }
    return edges & ((1 << min(height - top, CELL_HEIGHT)) - 1);
}

INLINE void count_edges(ZONE_PARAMS, int x, int top, uint edges, local uint *counts)
{
    atomic_add(counts, popcount(edges));
    struct zone_cell cell = cell_at(ZONE_MAP, x, top);
    while (cell.inside) {
        atomic_add(counts + 1 + take_bit(&cell.inside), popcount(edges));
    }
    for (uint mask = cell.masks + x % CELL_WIDTH; cell.partly; mask += CELL_WIDTH) {
        atomic_add(counts + 1 + take_bit(&cell.partly), popcount(edges & masks[mask]));
    }
}

KERNEL edges_tile(PLANE_PARAMS, ZONE_PARAMS, RESULTS_PARAMS, int threshold, int inspecting,
                  global ushort *map)
{
    local short4 down[ONCE_ROWS * DOWN_QUADS];
    local short4 once[ONCE_ROWS * ONCE_QUADS];
    local uint counts[REGIONS];
    clear_local(counts, REGIONS);
    FOR_EACH_TILE_ROW (tile_top, TILE_HEIGHT, height) {
        const int2 tile = (int2)(get_group_id(0) * TILE_WIDTH, tile_top);
        // The place in the plane of the first blur's first sample.
        const int2 corner = tile - (int2)(4 + 4 * QUADS(RADIUS), 1 + RADIUS);

        blur_plane_down(PLANE, corner, DOWN_QUADS, ONCE_ROWS, 1, down);
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_EACH_JOB (job, ONCE_QUADS * ONCE_ROWS) {
            once[job] = blur_across(down + job / ONCE_QUADS * DOWN_QUADS + job % ONCE_QUADS, 1);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        replicate_borders((local short *)once, corner, width, height);
        barrier(CLK_LOCAL_MEM_FENCE);
        blur_once_down(once, down);
        barrier(CLK_LOCAL_MEM_FENCE);
        find_signs(down, once, threshold);
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_EACH_JOB (job, TILE_WIDTH * TILE_HEIGHT / CELL_HEIGHT) {
            const int x = tile.x + job % TILE_WIDTH;
            const int top = tile.y + job / TILE_WIDTH * CELL_HEIGHT;
            if (x < width && top < height) {
                const uint edges = find_edges((local short *)once, corner, x, top, width, height);
                if (edges) {
                    count_edges(ZONE_MAP, x, top, edges, counts);
                }
                if (inspecting && map) {
                    map[top / CELL_HEIGHT * stride + x] = edges;
                }
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    FOR_EACH_JOB (region, REGIONS) {
        if (counts[region]) {
            atomic_add(RESULTS + region, counts[region]);
        }
    }
}
