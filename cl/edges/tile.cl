// Edges in three launches: a blur, the signs of its difference from a second, and their crossings.
// One launch would blur each tile's margins several times over.
#define PLANE_STEP 1

#include "lib/results.cl"
#include "lib/tile_blur.cl"
#include "lib/zones.cl"

KERNEL edges_blur_tile(PLANE_PARAMS, global short *once)
{
    local short8 down[TILE_VECTORS];
    FOR_EACH_TILE_ROW (top, BAND, height) {
        const int2 corner = TILE_CORNER(top), size = TILE_SIZE;
        blur_plane_down(down, corner, size, PLANE);
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_EACH_PIECE (at, corner, size, width, height) {
            const short16 fine = blur_piece_across(down, corner, size, at, 1);
            *(global short16 *)(once + (at.y * stride + at.x)) =
                (short16)(to_coarse(fine.lo), to_coarse(fine.hi));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// A bit for each lane in which a comparison held.
INLINE ushort bits_of(short16 truths)
{
    const ushort16 weights = (ushort16)(0x1, 0x2, 0x4, 0x8, 0x10, 0x20, 0x40, 0x80, 0x100, 0x200,
                                        0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000);
    const ushort16 bits = as_ushort16(truths) & weights;
    const ushort8 eight = bits.lo + bits.hi;
    const ushort4 four = eight.lo + eight.hi;
    const ushort2 two = four.lo + four.hi;
    return two.x + two.y;
}

// `signs` has a word for each piece. Its low half has a bit for each pixel that is above the
// threshold, and its high half for each that is below the threshold's negative.
KERNEL edges_signs_tile(global const short *once, int width, int height, int stride, int threshold,
                        global uint *signs)
{
    local short8 down[TILE_VECTORS];
    FOR_EACH_TILE_ROW (top, BAND, height) {
        const int2 corner = TILE_CORNER(top), size = TILE_SIZE;
        blur_samples_down(down, corner, size, once, width, height, stride);
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_EACH_PIECE (at, corner, size, width, height) {
            const uint place = at.y * stride + at.x;
            const short16 twice = blur_piece_across(down, corner, size, at, 1);
            const short16 own = *(global const short16 *)(once + place);
            const short16 difference = twice - own - own;
            signs[place / TILE_PIECE] = upsample(bits_of(difference < (short)-threshold),
                                                 bits_of(difference > (short)threshold));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

#define BOTH_HALVES(bits) ((bits)*0x10001u)

// The signs of each pixel in a piece, and those of its neighbours to the left and right.
struct row_signs {
    uint own, sides;
};

// `row` has the words of one row. A pixel on the plane's border is its own neighbour.
INLINE struct row_signs read_signs(global const uint *row, int left, int width)
{
    const int piece = left / TILE_PIECE, columns = min(width - left, TILE_PIECE);
    const bool last = left + TILE_PIECE >= width;
    const uint own = row[piece] & BOTH_HALVES((1u << columns) - 1);
    const uint before = left > 0 ? row[piece - 1] >> (TILE_PIECE - 1) : own;
    const uint after = last ? own : row[piece + 1] << (TILE_PIECE - 1);
    const struct row_signs signs = {
        own, (own << 1 & BOTH_HALVES(0xfffe)) | (before & BOTH_HALVES(1)) |
                 (own >> 1 & BOTH_HALVES(0x7fff)) | (after & BOTH_HALVES(1u << (columns - 1)))};
    return signs;
}

// Fills a word for each of a cell's rows, with a bit for each edge in the piece at `left`.
INLINE void find_edges(global const uint *signs, int width, int height, int stride, int left,
                       int top, uint *rows)
{
    const int words = stride / TILE_PIECE;
    const uint inside = (1u << min(width - left, TILE_PIECE)) - 1;
    struct row_signs over = read_signs(signs + max(top - 1, 0) * words, left, width);
    struct row_signs level = read_signs(signs + top * words, left, width);
    FOR_UNROLLED (int j = 0; j < CELL_HEIGHT; j++) {
        const struct row_signs under =
            read_signs(signs + min(top + j + 1, height - 1) * words, left, width);
        const uint ring = over.own | over.sides | level.sides | under.own | under.sides;
        rows[j] = ring & ring >> TILE_PIECE & (top + j < height ? inside : 0);
        over = level;
        level = under;
    }
}

// The same edges in one column, with a bit for each row, as the zones' masks and the map have them.
INLINE uint edges_in_column(const uint *rows, int column)
{
    uint edges = 0;
    FOR_UNROLLED (int j = 0; j < CELL_HEIGHT; j++) {
        edges |= (rows[j] >> column & 1) << j;
    }
    return edges;
}

INLINE void count_edges(ZONE_PARAMS, int left, int top, const uint *rows, local uint *counts)
{
    uint count = 0;
    FOR_UNROLLED (int j = 0; j < CELL_HEIGHT; j++) {
        count += popcount(rows[j]);
    }
    if (count == 0) {
        return;
    }
    atomic_add(counts, count);
    struct zone_cell cell = cell_at(ZONE_MAP, left, top);
    while (cell.inside) {
        atomic_add(counts + 1 + take_bit(&cell.inside), count);
    }
    for (uint mask = cell.masks + left % CELL_WIDTH; cell.partly; mask += CELL_WIDTH) {
        uint in_zone = 0;
        for (int i = 0; i < TILE_PIECE; i++) {
            in_zone += popcount(edges_in_column(rows, i) & masks[mask + i]);
        }
        atomic_add(counts + 1 + take_bit(&cell.partly), in_zone);
    }
}

// A work-item takes one piece's width of a cell.
KERNEL edges_count_tile(global const uint *signs, int width, int height, int stride, ZONE_PARAMS,
                        RESULTS_PARAMS, int inspecting, global ushort *map)
{
    local uint counts[REGIONS];
    clear_local(counts, REGIONS);
    barrier(CLK_LOCAL_MEM_FENCE);

    const int pieces = (width + TILE_PIECE - 1) / TILE_PIECE;
    const int left = launch_place() % pieces * TILE_PIECE;
    const int top = launch_place() / pieces * CELL_HEIGHT;
    if (top < height) {
        uint rows[CELL_HEIGHT];
        find_edges(signs, width, height, stride, left, top, rows);
        count_edges(ZONE_MAP, left, top, rows, counts);
        if (inspecting && map) {
            for (int i = 0; i < TILE_PIECE; i++) {
                map[top / CELL_HEIGHT * stride + left + i] = edges_in_column(rows, i);
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    FOR_EACH_JOB (region, REGIONS) {
        if (counts[region]) {
            atomic_add(RESULTS + region, counts[region]);
        }
    }
}
