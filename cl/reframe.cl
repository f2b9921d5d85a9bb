// Turns, crops and reduces a frame, as struct framing describes it. Each component gets a plane.
#include "lib/frame_lanes.cl"

#pragma OPENCL FP_CONTRACT OFF

#if SAMPLE_BYTES == 1
typedef ushort total;
#elif SAMPLE_BYTES == 2
typedef uint total;
#else
typedef float total;
#endif

#define AREA (REDUCE * REDUCE)

constant int across[] = {ACROSS};
constant int down[] = {DOWN};

// Of the square whose top left is at (left, top), rounded half up.
INLINE sample mean_at(global const uchar *frame, int offset, int stride, int part, int left,
                      int top)
{
    total sum = 0;
    FOR_UNROLLED (int j = 0; j < REDUCE; j++) {
        global const sample *row = row_of(frame, offset, stride, part, top + j);
        FOR_UNROLLED (int i = 0; i < REDUCE; i++) {
            sum += sample_of(row, part, left + i);
        }
    }
#if SAMPLE_BYTES == 4
    return sum * (1.0f / AREA);
#else
    return (total)(sum + AREA / 2) / AREA;
#endif
}

#ifdef FRAME_LANES
// The bytes from one square to the next, or 0 if they are not evenly spaced along a row.
INLINE int pitch_of(int part)
{
    const bool even = across[0] > 0 && REDUCE % (1 << shifts_x[part]) == 0;
    return even ? (REDUCE >> shifts_x[part]) * steps[part] : 0;
}

// Makes a row in vectors, and returns whether it could.
INLINE bool mean_row(global const uchar *frame, int frame_bytes, int offset, int stride, int part,
                     int left, int top, global sample *out, int width)
{
    const int pitch = pitch_of(part);
    global const sample *last = row_of(frame, offset, stride, part, top + REDUCE - 1);
    if (pitch == 0 || pitch > MAX_PITCH ||
        !can_read_lanes(frame, frame_bytes, sample_at(last, part, left + REDUCE * width))) {
        return false;
    }
    for (int x = 0; x < width; x += LANES) {
        lanes sum = AREA / 2;
        FOR_UNROLLED (int j = 0; j < REDUCE; j++) {
            global const sample *row = row_of(frame, offset, stride, part, top + j);
            FOR_UNROLLED (int i = 0; i < REDUCE; i++) {
                sum += read_lanes(sample_at(row, part, left + i) + x * pitch, pitch, 0);
            }
        }
        write_lanes(AS(lanes, AS(ulanes, sum) / (ushort)AREA), out + x);
    }
    return true;
}

#define SQUARE_BYTES 16
#include "lib/transpose.cl"

typedef uchar16 __attribute__((aligned(1))) unaligned_run;

// Makes SQUARE rows of a frame that is only turned on its side, a square at a time. Returns how
// many columns it did.
INLINE int turn_rows(global const uchar *frame, int frame_bytes, int offset, int stride, int part,
                     int2 origin, int y, global sample *out, int width, int out_stride)
{
    if (REDUCE > 1 || across[0] || shifts_x[part] || steps[part] > 2) {
        return 0;
    }
    const int left = origin.x + (down[0] > 0 ? y : -y - (SQUARE - 1));
    const int lowest = origin.y + max((width - 1) * across[1], 0);
    if (!can_read_lanes(frame, frame_bytes,
                        sample_at(row_of(frame, offset, stride, part, lowest), part, left))) {
        return 0;
    }
    for (int x = 0; x + SQUARE <= width; x += SQUARE) {
        square_rows runs[SQUARE];
        FOR_UNROLLED (int i = 0; i < SQUARE; i++) {
            global const sample *row =
                row_of(frame, offset, stride, part, origin.y + (x + i) * across[1]);
            global const unaligned_run *run =
                (global const unaligned_run *)sample_at(row, part, left);
            runs[i] = steps[part] == 1 ? run[0] : (uchar16)(run[0].even, run[1].even);
        }
        transpose_squares(runs);
        FOR_UNROLLED (int j = 0; j < SQUARE; j++) {
            *(global uchar16 *)(out + j * out_stride + x) = runs[down[0] > 0 ? j : SQUARE - 1 - j];
        }
    }
    return width / SQUARE * SQUARE;
}
#endif

KERNEL reframe(FRAME_PARAMS, int frame_bytes, int origin_x, int origin_y, global sample *out,
               int width, int height, int out_stride)
{
    const int offsets[] = {offset0, offset1, offset2};
    const int strides[] = {stride0, stride1, stride2};
    const int top = get_global_id(1) * (TILE ? 1 : STRIP_ROWS);
    const int bottom = min(top + (TILE ? 1 : STRIP_ROWS), height);
    const int left = TILE ? get_global_id(0) : 0;
    const int right = TILE ? min(left + 1, width) : width;
    FOR_UNROLLED (int part = 0; part < 3; part++) {
        for (int y = top, turned = 0; steps[part] && y < bottom; y++) {
            global sample *row = out + (part * height + y) * out_stride;
#ifdef FRAME_LANES
            if (mean_row(frame, frame_bytes, offsets[part], strides[part], part, origin_x,
                         origin_y + y * down[1], row, width)) {
                continue;
            }
            if (y % SQUARE == 0) {
                turned = y + SQUARE > bottom
                             ? 0
                             : turn_rows(frame, frame_bytes, offsets[part], strides[part], part,
                                         (int2)(origin_x, origin_y), y, row, width, out_stride);
            }
#endif
            for (int x = left + turned; x < right; x++) {
                row[x] = mean_at(frame, offsets[part], strides[part], part,
                                 origin_x + x * across[0] + y * down[0],
                                 origin_y + x * across[1] + y * down[1]);
            }
        }
    }
}
