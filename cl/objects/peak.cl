// The shape of R around its maxima on one level. The samples are L; spots.cl defines both.
#include "objects/lanes.cl"
#include "objects/level.cl"
#include "objects/tuning.h"

// R at the centre of a disc of contrast 1, at its own scale.
#define PEAK_PER_CONTRAST 0.7358f
// In pixels. A peak stays within its own pixel, so two peaks of one level never share a cell.
#define MOST_OFFSET 0.495f

struct peak {
    struct xy place;  // in the level's pixels
    floatn height;    // on the scale 0..1
    floatn radius;    // in the plane's pixels
    floatn roundness; // 4 det / trace^2 of L's Hessian: 1 on a disc, and 0 on an edge or a line
    struct xy axis;   // the way in which L bends least, of length 1
    struct xy slope;  // of L
    intn leans, on_edge;
};

// Of the Hessian's two eigenvectors, the one whose eigenvalue is nearer 0.
INLINE struct xy flattest_axis(floatn xx, floatn yy, floatn xy)
{
    const struct xy doubled = unit_vector((struct xy){xx - yy, 2.0f * xy}); // twice its angle
    return unit_vector(either(doubled.x > 0.0f, (struct xy){1.0f + doubled.x, doubled.y},
                              (struct xy){doubled.y, 1.0f - doubled.x}));
}

// The samples that are within two steps of a pixel, along the rows and columns, are read in pairs.
#define DIAMOND_PAIRS 9
#define EACH_PAIR(i, j)                                                                            \
    FOR_UNROLLED (int i = 0; i < 5; i++)                                                           \
        FOR_UNROLLED (int j = i < 2 ? 2 - i : i - 2, last = 4 - j; j <= last; j += 2)

INLINE void read_diamond(LEVEL_PARAMS, intn x, intn y, floatn l[5][6])
{
    intn indexes[DIAMOND_PAIRS], words[DIAMOND_PAIRS];
    int count = 0;
    EACH_PAIR (i, j) {
        indexes[count++] = 2 * (y * level.stride + x) + 2 * (i * level.stride + j);
    }
    global const short *corner = samples - 2 * level.stride - 2;
    READ_EACH_LANE(words, indexes, DIAMOND_PAIRS, index, TWO_SHORTS(corner, index))
    count = 0;
    EACH_PAIR (i, j) {
        l[i][j] = to_floats(words[count] << 16 >> 16);
        l[i][j + 1] = to_floats(words[count++] >> 16);
    }
}

INLINE floatn laplacian(floatn l[5][6], int i, int j)
{
    return (l[i][j - 1] + l[i][j + 1]) + (l[i - 1][j] + l[i + 1][j]) - 4.0f * l[i][j];
}

// R has a maximum at each lane's pixel.
INLINE void fit_peak(LEVEL_PARAMS, intn x, intn y, struct peak *peak)
{
    floatn l[5][6];
    read_diamond(LEVEL, x, y, l);
    const float variance = level.sigma * level.sigma, gain = -variance;
    const floatn centre = gain * laplacian(l, 2, 2);
    const floatn left = x > 0 ? gain * laplacian(l, 2, 1) : centre;
    const floatn right = x < level.width - 1 ? gain * laplacian(l, 2, 3) : centre;
    const floatn above = y > 0 ? gain * laplacian(l, 1, 2) : centre;
    const floatn below = y < level.height - 1 ? gain * laplacian(l, 3, 2) : centre;
    const struct xy rise = {0.5f * (right - left), 0.5f * (below - above)};
    const struct xy bend = {2.0f * centre - (right + left), 2.0f * centre - (below + above)};
    const struct xy offset = {within(rise.x * inverses(bend.x + 1e-6f), -0.5f, MOST_OFFSET),
                              within(rise.y * inverses(bend.y + 1e-6f), -0.5f, MOST_OFFSET)};
    const floatn height = centre + 0.5f * dot_product(rise, offset);
    const floatn excess = 2.0f - variance * (bend.x + bend.y) * inverses(centre); // of u over 2
    const floatn u = larger(2.0f + (1.0f + FLAT_TOP * inverse(variance)) * excess, 1e-6f);

    const floatn xx = l[2][3] + l[2][1] - 2.0f * l[2][2], yy = l[3][2] + l[1][2] - 2.0f * l[2][2];
    const floatn xy = 0.25f * (l[1][1] + l[3][3] - l[1][3] - l[3][1]);
    const struct xy slope = {0.5f * (l[2][3] - l[2][1]) + xx * offset.x + xy * offset.y,
                             0.5f * (l[3][2] - l[1][2]) + xy * offset.x + yy * offset.y};
    const floatn steepness = variance * dot_product(slope, slope);

    peak->place = (struct xy){to_floats(x) + offset.x, to_floats(y) + offset.y};
    peak->height = height * (1.0f / LEVEL_ONE);
    peak->radius = level.sigma * (1 << level.octave) * u * inverse_roots(u);
    peak->roundness = 4.0f * (xx * yy - xy * xy) * inverses((xx + yy) * (xx + yy));
    peak->axis = flattest_axis(xx, yy, xy);
    peak->slope = slope;
    peak->leans = steepness > FREE_LEAN * FREE_LEAN * height * height;
    peak->on_edge = steepness > MOST_LEAN * MOST_LEAN * height * height;
}
