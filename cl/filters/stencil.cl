// A weighted sum, a minimum or a maximum over a list of cells, in space and perhaps in time. It is
// compiled for one OPERATION, for an input that is DEEP or not, and for the ROWS of a work-item.
//
// A minimum or maximum has tall cells too, which stand for the rows `pitch` above and below as
// well. A work-item takes rows that far apart, so that each serves three results. If it is TIMED,
// it also keeps the last three inputs in a ring.
#include "filters/bytes.cl"

// `stored` is a vector of the input, and `values` what is computed from it. A minimum or maximum of
// bytes needs no floats.
#if DEEP
#define COUNT LANES
typedef float stored_lane;
typedef int lane_index;
typedef floatn stored, values;
typedef intn lane_indexes;
#define load_stored(pointer) load_floats(global, pointer)
#define to_values(vector) (vector)
#elif OPERATION == STENCIL_SUM
#define COUNT LANES
typedef uchar stored_lane, lane_index;
typedef ucharn stored, lane_indexes;
typedef floatn values;
#define load_stored load_bytes
#define to_values(vector) to_floats(to_ints(vector))
#else
#define COUNT BYTE_LANES
typedef uchar stored_lane, lane_index;
typedef wide_bytes stored, values, lane_indexes;
#define load_stored load_wide_bytes
#define to_values(vector) (vector)
#endif

#define IN_FLOATS (DEEP || OPERATION == STENCIL_SUM)

#define SOURCE_PARAMS global const stored_lane *in, int width, int height, int stride
#define SOURCE in, width, height, stride

// The tall cells come first.
#define CELL_PARAMS global const struct stencil_cell *cells, int tall_count, int count, int pitch
#define CELLS cells, tall_count, count, pitch

// The inputs of one and two frames ago.
#define PAST_PARAMS global const stored_lane *old, global const stored_lane *older
#define PAST old, older

// From any x in the row that starts at `row`: borders replicate.
INLINE stored read_at(SOURCE_PARAMS, int row, int x)
{
    if (x >= 0 && x + COUNT <= width) {
        return load_stored(in + row + x);
    }
#if TILE
#define READ_LANE(digit) in[row + clamp(x + digit, 0, width - 1)]
    return (stored)(FOR_LANES(READ_LANE));
#else
    // Lanes that stray into the next row or the last are replaced.
    if (row + x >= 0 && row + x + COUNT <= height * stride) {
        union {
            lane_indexes all;
            lane_index each[COUNT];
        } lane;
        FOR_UNROLLED (int i = 0; i < COUNT; i++) {
            lane.each[i] = i;
        }
        const stored read = load_stored(in + row + x);
        return lane.all < (lane_index)clamp(-x, 0, COUNT)          ? (stored)in[row]
               : lane.all < (lane_index)clamp(width - x, 0, COUNT) ? read
                                                                   : (stored)in[row + width - 1];
    }
    union {
        stored all;
        stored_lane each[COUNT];
    } read;
#pragma clang loop vectorize(disable) unroll_count(4)
    for (int i = 0; i < COUNT; i++) {
        read.each[i] = in[row + clamp(x + i, 0, width - 1)];
    }
    return read.all;
#endif
}

// A minimum or maximum passes over a NaN.
#if OPERATION == STENCIL_SUM
#define NEUTRAL 0.0f
#define COMBINE(so_far, next, weight) ((so_far) + (weight) * (next))
#elif OPERATION == STENCIL_MIN
#define NEUTRAL (DEEP ? INFINITY : UCHAR_MAX)
#define COMBINE(so_far, next, weight) ((next) < (so_far) ? (next) : (so_far))
#else
#define NEUTRAL (DEEP ? -INFINITY : 0)
#define COMBINE(so_far, next, weight) ((next) > (so_far) ? (next) : (so_far))
#endif

// `inside` promises that nothing is beyond the border.
INLINE values read_cell(SOURCE_PARAMS, PAST_PARAMS, struct stencil_cell cell, int x, int y,
                        int below, bool inside)
{
    in = !TIMED || cell.age == 0 ? in : cell.age == 1 ? old : older;
    return to_values(
        inside ? load_stored(in + (y * stride + x) + cell.offset + below * stride)
               : read_at(SOURCE, clamp(y + below + cell.y, 0, height - 1) * stride, x + cell.x));
}

INLINE void filter_vectors(SOURCE_PARAMS, PAST_PARAMS, CELL_PARAMS, int x, int y, bool inside,
                           OUTPUT_PARAMS)
{
    values results[ROWS + 2];
    FOR_UNROLLED (int j = 0; j < ROWS + 2; j++) {
        results[j] = (values)(stored_lane)NEUTRAL;
    }
#if OPERATION != STENCIL_SUM
#pragma unroll 1
    for (int i = 0; i < tall_count; i++) {
        FOR_UNROLLED (int j = 0; j < ROWS + 2; j++) {
            const values read = read_cell(SOURCE, PAST, cells[i], x, y - pitch, j * pitch, inside);
            results[j] = COMBINE(results[j], read, 1);
        }
    }
    FOR_UNROLLED (int j = 0; j < ROWS; j++) {
        results[j] = COMBINE(results[j], results[j + 1], 1);
        results[j] = COMBINE(results[j], results[j + 2], 1);
    }
#endif
#pragma unroll 1
    for (int i = tall_count; i < count; i++) {
        FOR_UNROLLED (int j = 0; j < ROWS; j++) {
            const values read = read_cell(SOURCE, PAST, cells[i], x, y, j * pitch, inside);
            results[j] = COMBINE(results[j], read, cells[i].weight);
        }
    }
    FOR_UNROLLED (int j = 0; j < ROWS; j++) {
#if DEEP && OPERATION != STENCIL_SUM
        // Where every cell is NaN, so is the result.
        const values last = read_cell(SOURCE, PAST, cells[count - 1], x, y, j * pitch, inside);
        results[j] = results[j] == NEUTRAL ? last : results[j];
#endif
        if (inside || y + j * pitch < height) {
            const int index = (y + j * pitch) * stride + x;
#if IN_FLOATS
            write_vector(OUTPUT, index, DEEP ? results[j] : grey_to_unit(results[j]));
#else
            *(global values *)(out_bytes + index) = results[j];
#endif
        }
    }
}

// Memory comes faster in one run than a little from each row.
#define FETCH_SHARE(pointer)                                                                       \
    FOR_UNROLLED (int i = 0; i < ROWS * COUNT; i += CACHE_LINE / sizeof *(pointer)) {              \
        fetch_to_cache((pointer) + i, 2);                                                          \
    }

KERNEL stencil(SOURCE_PARAMS, OUTPUT_PARAMS, CELL_PARAMS, int radius_x, int radius_y,
               global stored_lane *ring, int frame_number)
{
    // At the start, the first frame stands in for those before it.
    const int area = TIMED ? height * stride : 0;
    global const stored_lane *old = frame_number ? ring + (frame_number - 1) % 3 * area : in;
    global const stored_lane *older = frame_number > 1 ? ring + (frame_number - 2) % 3 * area : old;
    global stored_lane *kept = ring + frame_number % 3 * area;

    const int y = get_global_id(1) / pitch * pitch * ROWS + get_global_id(1) % pitch;
    const bool rows_inside = y >= radius_y && y + (ROWS - 1) * pitch + radius_y < height;
    EACH_STEP (x, band, COUNT, width, y < height ? INT_MAX : 0) {
        // This step's share of the rows that the next work-items take.
        const int ahead = (((int)get_global_id(1) + pitch) * stride + x) * ROWS;
        FETCH_SHARE(in + ahead + radius_y * stride)
        if (out_bytes) {
            FETCH_SHARE(out_bytes + ahead)
        }
        if (IN_FLOATS && out_floats) {
            FETCH_SHARE(out_floats + ahead)
        }
#if TIMED
        FETCH_SHARE(old + ahead + radius_y * stride)
        FETCH_SHARE(older + ahead + radius_y * stride)
        FETCH_SHARE(kept + ahead)
#endif
        // A constant argument gives the inner case a loop with no tests in it.
        if (rows_inside && x >= radius_x && x + COUNT + radius_x <= width) {
            filter_vectors(SOURCE, PAST, CELLS, x, y, true, OUTPUT);
        } else {
            filter_vectors(SOURCE, PAST, CELLS, x, y, false, OUTPUT);
        }
        for (int j = 0; TIMED && j < ROWS && y + j * pitch < height; j++) {
            const int index = (y + j * pitch) * stride + x;
            *(global stored *)(kept + index) = *(global const stored *)(in + index);
        }
    }
}
