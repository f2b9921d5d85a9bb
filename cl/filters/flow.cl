// A 1-D kernel applied along or across the edges (Kang, Lee and Chui, "Flow-based image
// abstraction", 2009), with the direction taken from the structure tensor J.
//
// J's major eigenvector is at half the angle of (Jxx - Jyy, 2 Jxy), so only those two sums are
// smoothed. It is compiled for an input that is DEEP or not.
#include "filters/gather.cl"

// Places along a curve are in fixed point, and so a direction's x and y fit in one word.
#define FRACTION_BITS 15
#define ONE (1 << FRACTION_BITS)

// The products gx^2 - gy^2 and 2 gx gy, from Sobel's gradients in grey levels.
KERNEL tensor(INPUT_PARAMS, global float *differences, global float *products)
{
    EACH_VECTOR (x, y) {
        const bool inside = x > 0 && x + LANES < width;
        floatn near[3][3];
        FOR_UNROLLED (int i = 0; i < 9; i++) {
            const int row = row_start(INPUT, y + i / 3 - 1), column = x + i % 3 - 1;
            near[i / 3][i % 3] =
                inside ? read_vector(INPUT, row + column) : read_vector_at(INPUT, row, column);
        }
        floatn gx = 0.0f, gy = 0.0f;
        FOR_UNROLLED (int i = 0; i < 3; i++) {
            const float weight = (i == 1 ? 2.0f : 1.0f) * (floats ? 255.0f : 1.0f);
            gx += weight * (near[i][2] - near[i][0]);
            gy += weight * (near[2][i] - near[0][i]);
        }
        // A sample that is not finite must not spread to its neighbours' directions.
        const floatn a = gx * gx - gy * gy, b = 2.0f * gx * gy;
        *(global floatn *)(differences + y * stride + x) = a - a == 0.0f ? a : 0.0f;
        *(global floatn *)(products + y * stride + x) = b - b == 0.0f ? b : 0.0f;
    }
}

// From -1 to just under 1.
INLINE intn to_fixed(floatn values)
{
    const intn fixed = to_ints(values * (float)ONE + (2 * ONE + 0.5f)) - 2 * ONE;
    return fixed < ONE ? fixed : ONE - 1;
}

// Each part's steps wait for one another, so the parts are better taken a step at a time.
INLINE struct span inverse_span_roots(struct span squares)
{
    EACH_PART (p) {
        squares.part[p] = inverse_roots(squares.part[p]);
    }
    return squares;
}

// Either way round will do, and only -1 is exact. x is in the high half.
INLINE intn pack(floatn x, floatn y)
{
    const intn positive = x + y > 0.0f;
    return to_fixed(positive ? -x : x) * 0x10000 | (to_fixed(positive ? -y : y) & 0xffff);
}

INLINE void unpack(intn direction, intn *x, intn *y)
{
    *x = direction >> 16;
    *y = direction << 16 >> 16;
}

// Turns the two smoothed products into the unit vector to follow. Where no direction stands out,
// edges are taken to be vertical.
KERNEL orient(global const float *differences, global const float *products, int width, int height,
              int stride, global int *field, int across)
{
    EACH_SPAN (x, y) {
        const int index = y * stride + x;
        struct span u, v, squares;
        EACH_PART (p) {
            const floatn a = load_floats(global, differences + index + p * LANES);
            const floatn b = load_floats(global, products + index + p * LANES);
            const floatn square = a * a + b * b;
            const intn known = square > 1e-24f && square < 1e36f;
            u.part[p] = known ? a : 1.0f;
            v.part[p] = known ? b : 0.0f;
            squares.part[p] = known ? square : 1.0f;
        }
        struct span scales = inverse_span_roots(squares);
        EACH_PART (p) {
            // Both (length + a, b) and (b, length - a) are at half the angle; the longer is more
            // exact.
            const floatn a = u.part[p], b = v.part[p], length = squares.part[p] * scales.part[p];
            u.part[p] = a >= 0.0f ? length + a : b;
            v.part[p] = a >= 0.0f ? b : length - a;
            squares.part[p] = u.part[p] * u.part[p] + v.part[p] * v.part[p];
        }
        scales = inverse_span_roots(squares);
        EACH_PART (p) {
            const floatn cosine = u.part[p] * scales.part[p], sine = v.part[p] * scales.part[p];
            ((global intn *)(field + index))[p] = across ? pack(cosine, sine) : pack(-sine, cosine);
        }
    }
}

// Reading from another place for each lane costs by the load. So each pixel gets a word with the
// 2 x 2 bytes whose top left it is, that one lowest.
KERNEL pack_squares(INPUT_PARAMS, global int *squares)
{
    EACH_STEP (x, y, LANES, width, height - 1) {
        intn square = 0;
        FOR_UNROLLED (int i = 0; i < 4; i++) {
            square |= to_ints(read_vector_at(bytes, 0, width, height, stride, (y + i / 2) * stride,
                                             x + i % 2))
                      << 8 * i;
        }
        *(global intn *)(squares + y * stride + x) = square;
    }
}

// From each pixel of a span along its curve. A gather is slow and holds up what follows it, so each
// stage of a step is done for all the parts before the next.
struct walk {
    intn x[PARTS], y[PARTS];
    intn step_x[PARTS], step_y[PARTS];
    struct places corner;           // of the four samples around
    intn right[PARTS], down[PARTS]; // from that corner
};

// Stops just short of the last sample, so that there is always another after it.
INLINE intn within(intn places, int size)
{
    const int last = (size - 1) * ONE - 1;
    places = places > 0 ? places : 0;
    return places < last ? places : last;
}

INLINE void take_step(INPUT_PARAMS, struct walk *walk)
{
    EACH_PART (p) {
        const intn x = within(walk->x[p] += walk->step_x[p], width);
        const intn y = within(walk->y[p] += walk->step_y[p], height);
        walk->right[p] = x & (ONE - 1);
        walk->down[p] = y & (ONE - 1);
        walk->corner.columns[p] = x >> FRACTION_BITS;
        walk->corner.rows[p] = y >> FRACTION_BITS;
    }
    walk->corner.reach++;
}

// Takes the direction of the nearest pixel, whichever way round goes on.
INLINE void turn(INPUT_PARAMS, struct walk *walk, global const int *field)
{
    struct places nearest = walk->corner;
    EACH_PART (p) {
        nearest.columns[p] += walk->right[p] >> (FRACTION_BITS - 1);
        nearest.rows[p] += walk->down[p] >> (FRACTION_BITS - 1);
    }
    intn directions[PARTS];
    gather_words(field, height, stride, &nearest, directions);
    EACH_PART (p) {
        intn x, y;
        unpack(directions[p], &x, &y);
        const intn backwards = x * walk->step_x[p] + y * walk->step_y[p] < 0;
        walk->step_x[p] = backwards ? -x : x;
        walk->step_y[p] = backwards ? -y : y;
    }
}

// Bytes are interpolated in fixed point, and stay at that scale until the end.
#define SCALE (DEEP ? 1.0f : (float)ONE)

// Interpolates along the rows above and below the walk.
INLINE void interpolate_rows(INPUT_PARAMS, global const int *squares, const struct walk *walk,
                             struct span *rows)
{
#if DEEP
    FOR_UNROLLED (int i = 0; i < 2; i++) {
        struct span first, second;
        gather_pairs(floats + i * stride, stride, &walk->corner, &first, &second);
        EACH_PART (p) {
            rows[i].part[p] = first.part[p] + to_floats(walk->right[p]) * (1.0f / ONE) *
                                                  (second.part[p] - first.part[p]);
        }
    }
#else
    intn words[PARTS];
    gather_words(squares, height, stride, &walk->corner, words);
    FOR_UNROLLED (int i = 0; i < 2; i++) {
        EACH_PART (p) {
            const intn first = words[p] >> 16 * i & 0xff, second = words[p] >> (16 * i + 8) & 0xff;
            rows[i].part[p] = to_floats(first * ONE + walk->right[p] * (second - first));
        }
    }
#endif
}

// Steps are one pixel long, and samples bilinear. The taps sum to 1, or to 0 for a difference, so
// the centre's tap is implied.
KERNEL convolve_flow(INPUT_PARAMS, OUTPUT_PARAMS, global const int *field,
                     global const int *squares, global const float *taps, int radius,
                     int difference)
{
    EACH_SPAN (x, y) {
        const int index = y * stride + x;
        const struct span centre = read_span(INPUT, index);
        struct span sum = {0};
        EACH_PART (p) {
            const int ahead = index + (radius + 1) * stride + p * LANES;
            fetch_soon(field + ahead);
            fetch_soon(DEEP ? (global const int *)floats + ahead : squares + ahead);
        }
        fetch_span_soon(OUTPUT, index);
#pragma unroll 1
        for (int way = -1; way <= 1; way += 2) {
            struct walk walk;
            walk.corner.x = x;
            walk.corner.y = y;
            walk.corner.reach = 0;
            EACH_PART (p) {
                walk.x[p] = (x + p * LANES + LANE_NUMBERS) * ONE;
                walk.y[p] = y * ONE;
                unpack(((global const intn *)(field + index))[p], &walk.step_x[p], &walk.step_y[p]);
                walk.step_x[p] = way < 0 ? -walk.step_x[p] : walk.step_x[p];
                walk.step_y[p] = way < 0 ? -walk.step_y[p] : walk.step_y[p];
            }
            for (int i = 1; i <= radius; i++) {
                take_step(INPUT, &walk);
                if (i < radius) {
                    turn(INPUT, &walk, field);
                }
                struct span rows[2];
                interpolate_rows(INPUT, squares, &walk, rows);
                EACH_PART (p) {
                    const floatn above = rows[0].part[p], below = rows[1].part[p];
                    const floatn value =
                        above + to_floats(walk.down[p]) * (1.0f / ONE) * (below - above);
                    sum.part[p] += taps[i] * (value - SCALE * centre.part[p]);
                }
            }
        }
        EACH_PART (p) {
            sum.part[p] *= 1.0f / SCALE;
            write_vector(OUTPUT, index + p * LANES,
                         difference ? to_unit(INPUT, sum.part[p]) + 0.5f
                                    : to_unit(INPUT, centre.part[p] + sum.part[p]));
        }
    }
}
