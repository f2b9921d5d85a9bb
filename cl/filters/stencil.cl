// A weighted sum, a minimum or a maximum over a list of cells, in space and perhaps in time. It is
// compiled for one OPERATION, and for an input that is DEEP or not.
//
// The cells of a BOX are those of its middle row, and stand for rows `pitch` above and below too. A
// work-item takes rows that far apart, so that each serves three results.
#include "filters/bytes.cl"

// `stored` is a vector of the input, and `values` what is computed from it. A minimum or maximum of
// bytes needs no floats.
#if DEEP
#define COUNT LANES
typedef float sample;
typedef int number;
typedef floatn stored, values;
typedef intn numbers;
#define load_stored(pointer) load_floats(global, pointer)
#define to_values(vector) (vector)
#elif OPERATION == STENCIL_SUM
#define COUNT LANES
typedef uchar sample, number;
typedef ucharn stored, numbers;
typedef floatn values;
#define load_stored load_bytes
#define to_values(vector) to_floats(to_ints(vector))
#else
#define COUNT BYTE_LANES
typedef uchar sample, number;
typedef wide_bytes stored, values, numbers;
#define load_stored load_wide_bytes
#define to_values(vector) (vector)
#endif

#define IN_FLOATS (DEEP || OPERATION == STENCIL_SUM)
#define ROWS (TILE ? 1 : STENCIL_STRIP_ROWS)
#define ROWS_READ (ROWS + 2 * BOX)

// With three frames, each is below the one before.
#define SOURCE_PARAMS global const sample *in, int width, int height, int stride, int frames
#define SOURCE in, width, height, stride, frames

// Puts the frame in its slot of a ring of three, or the first frame in all of them.
KERNEL store_frame(global const sample *in, int width, int height, int stride, global sample *ring,
                   int frame_number)
{
    for (int slot = frame_number % 3; slot <= (frame_number ? frame_number % 3 : 2); slot++) {
        EACH_STEP (x, y, COUNT, width, height) {
            *(global stored *)(ring + (slot * height + y) * stride + x) =
                *(global const stored *)(in + y * stride + x);
        }
    }
}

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
    if (row + x >= 0 && row + x + COUNT <= frames * height * stride) {
        union {
            numbers all;
            number each[COUNT];
        } lane;
        FOR_UNROLLED (int i = 0; i < COUNT; i++) {
            lane.each[i] = i;
        }
        const stored read = load_stored(in + row + x);
        return lane.all < (number)clamp(-x, 0, COUNT)          ? (stored)in[row]
               : lane.all < (number)clamp(width - x, 0, COUNT) ? read
                                                               : (stored)in[row + width - 1];
    }
    union {
        stored all;
        sample each[COUNT];
    } read;
#pragma unroll 4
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

// `inside` promises that no cell is beyond the border.
INLINE void combine(SOURCE_PARAMS, global const struct stencil_cell *cells, int count, int x, int y,
                    int pitch, bool inside, values *results)
{
    values next[ROWS_READ], rows[ROWS_READ];
    FOR_UNROLLED (int j = 0; j < ROWS_READ; j++) {
        rows[j] = next[j] = (values)(sample)NEUTRAL;
    }
#pragma unroll 1
    for (int i = 0; i < count; i++) {
        const struct stencil_cell cell = cells[i];
        FOR_UNROLLED (int j = 0; j < ROWS_READ; j++) {
            const int v = y + (j - BOX) * pitch;
            const int row = cell.frame_start + clamp(v + cell.y, 0, height - 1) * stride;
            next[j] = to_values(inside ? load_stored(in + (v * stride + x) + cell.offset)
                                       : read_at(SOURCE, row, x + cell.x));
            rows[j] = COMBINE(rows[j], next[j], cell.weight);
        }
    }
    FOR_UNROLLED (int j = 0; j < ROWS; j++) {
        results[j] = rows[j];
        FOR_UNROLLED (int i = 1; i <= 2 * BOX; i++) {
            results[j] = COMBINE(results[j], rows[j + i], 1.0f);
        }
#if DEEP && OPERATION != STENCIL_SUM
        // Where every cell is NaN, so is the result.
        results[j] = results[j] == NEUTRAL ? next[j] : results[j];
#endif
    }
}

INLINE void fetch_vector_soon(OUTPUT_PARAMS, int index)
{
    if (out_floats) {
        fetch_soon(out_floats + index);
    }
    if (out_bytes) {
        fetch_soon(out_bytes + index);
    }
}

INLINE void write_values(OUTPUT_PARAMS, int index, values result)
{
#if IN_FLOATS
    write_vector(OUTPUT, index, DEEP ? result : grey_to_unit(result));
#else
    *(global values *)(out_bytes + index) = result;
#endif
}

// With three frames, the input is the ring that store_frame() keeps, and there is a list of cells
// for each place of the newest frame in it.
KERNEL stencil(SOURCE_PARAMS, OUTPUT_PARAMS, global const struct stencil_cell *cells, int count,
               int radius_x, int radius_y, int pitch, int frame_number)
{
    cells += frames > 1 ? frame_number % 3 * count : 0;
    const int y = get_global_id(1) / pitch * pitch * ROWS + get_global_id(1) % pitch;
    const bool rows_inside = y >= radius_y && y + (ROWS - 1) * pitch + radius_y < height;
    EACH_STEP (x, band, COUNT, width, y < height ? INT_MAX : 0) {
        values results[ROWS];
        // A constant argument gives the inner case a loop with no tests in it.
        if (rows_inside && x >= radius_x && x + COUNT + radius_x <= width) {
            combine(SOURCE, cells, count, x, y, pitch, true, results);
        } else {
            combine(SOURCE, cells, count, x, y, pitch, false, results);
        }
        FOR_UNROLLED (int j = 0; j < ROWS; j++) {
            const int index = (y + j * pitch) * stride + x;
            if (y + j * pitch < height) {
                write_values(OUTPUT, index, results[j]);
            }
            const int ahead = index + (pitch > 1 ? 1 : ROWS) * stride;
            fetch_soon(in + ahead + radius_y * stride);
            fetch_vector_soon(OUTPUT, ahead);
        }
    }
}
