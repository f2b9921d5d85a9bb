#include "analyzer/health/align.h"

#include "base/util.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    REACH = 4, // the search radius of align_near(), in cells
    SPAN = 2 * REACH + 1,
    RUN = SCENE_TILE_SIDE, // outlines that are multiplied at once
    MARGIN = REACH * (SCENE_COLUMNS + 1),
};

static const float CORNER_DISTANCE = 80; // cells from the centre to a corner

struct pose pose_compose(struct pose first, struct pose second)
{
    const float a = 1 + second.zoom, b = second.turn;
    return (struct pose){
        .x = second.x + a * first.x - b * first.y,
        .y = second.y + b * first.x + a * first.y,
        .turn = a * first.turn + b * (1 + first.zoom),
        .zoom = a * (1 + first.zoom) - b * first.turn - 1,
    };
}

struct offset {
    float x, y;
};

// How far a pose moves the point (x, y), which is measured from the centre. The point and the
// result are in columns and rows.
static struct offset offset_at(struct pose pose, float aspect, float x, float y)
{
    return (struct offset){pose.zoom * x + (pose.x - pose.turn * y) / aspect,
                           pose.zoom * y + pose.turn * x * aspect + pose.y};
}

float pose_reach(struct pose pose, float aspect)
{
    float reach = 0;
    for (int corner = 0; corner < 4; corner++) {
        const struct offset offset =
            offset_at(pose, aspect, (corner & 1 ? 0.5F : -0.5F) * SCENE_COLUMNS,
                      (corner & 2 ? 0.5F : -0.5F) * SCENE_ROWS);
        reach = fmaxf(reach, hypotf(offset.x * aspect, offset.y));
    }
    return reach;
}

static float blend(int a, int b, int c, int d, float right, float down)
{
    const float upper = (float)a + right * (float)(b - a),
                lower = (float)c + right * (float)(d - c);
    return upper + down * (lower - upper);
}

// Draws a view's outlines as they would be with the pose undone.
static void undo_pose(const struct scene_view *view, enum view_scale scale, struct pose pose,
                      struct orientation *out)
{
    const int columns = SCENE_COLUMNS >> scale, rows = SCENE_ROWS >> scale;
    const float angle = 2 * atan2f(pose.turn, 1 + pose.zoom), c = cosf(angle), s = sinf(angle);
    pose.x /= (float)(1 << scale);
    pose.y /= (float)(1 << scale);
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++, out++) {
            const struct offset offset =
                offset_at(pose, view->aspect, (float)(2 * column + 1 - columns) / 2,
                          (float)(2 * row + 1 - rows) / 2);
            const float x = (float)column + offset.x, y = (float)row + offset.y;
            *out = (struct orientation){0};
            if (x >= 0 && x < (float)(columns - 1) && y >= 0 && y < (float)(rows - 1)) {
                const struct orientation *a =
                    view_outlines(view, scale) + (int)y * columns + (int)x;
                const struct orientation *b = a + columns;
                const float right = x - (float)(int)x, down = y - (float)(int)y;
                const float u = blend(a[0].cos, a[1].cos, b[0].cos, b[1].cos, right, down);
                const float v = blend(a[0].sin, a[1].sin, b[0].sin, b[1].sin, right, down);
                *out = (struct orientation){(int16_t)(c * u + s * v), (int16_t)(c * v - s * u)};
            }
        }
    }
}

// The dot product over `runs` runs of RUN outlines, whose starts are `step` outlines apart.
static float multiply(const struct orientation *a, const struct orientation *b, int runs, int step)
{
    int32_t sum = 0;
    for (int run = 0; run < runs; run++) {
        const int16_t *x = (const int16_t *)(a + run * step),
                      *y = (const int16_t *)(b + run * step);
#pragma GCC unroll 4
        for (int i = 0; i < 2 * RUN; i++) {
            sum += x[i] * y[i];
        }
    }
    return (float)sum;
}

// Each tile's dot product at each shift by whole cells. Any small pose can be scored by
// interpolating between these.
struct products {
    float aspect;
    float at[SCENE_TILES][SPAN][SPAN]; // by column, then row
};

// Catmull-Rom interpolation between b and c. Unlike a linear one, it can peak between two samples.
static inline float cubic(float a, float b, float c, float d, float t)
{
    return b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
}

static float tile_product(const struct products *products, int tile, struct pose pose)
{
    const int column = tile % SCENE_TILE_COLUMNS, row = tile / SCENE_TILE_COLUMNS;
    const struct offset offset =
        offset_at(pose, products->aspect, (float)((2 * column + 1) * RUN - SCENE_COLUMNS) / 2,
                  (float)((2 * row + 1) * RUN - SCENE_ROWS) / 2);
    const float x = REACH + offset.x, y = REACH + offset.y;
    if (!(x >= 1 && x <= SPAN - 2 && y >= 1 && y <= SPAN - 2)) {
        return 0;
    }
    const int left = MIN((int)x, SPAN - 3), top = MIN((int)y, SPAN - 3);
    const float(*columns)[SPAN] = &products->at[tile][left - 1];
    float rows[4];
    for (int i = 0; i < 4; i++) {
        const int j = top - 1 + i;
        rows[i] =
            cubic(columns[0][j], columns[1][j], columns[2][j], columns[3][j], x - (float)left);
    }
    return cubic(rows[0], rows[1], rows[2], rows[3], y - (float)top);
}

static float correlation(const struct products *products, struct pose pose)
{
    float sum = 0;
    for (int tile = 0; tile < SCENE_TILES; tile++) {
        sum += tile_product(products, tile, pose);
    }
    return sum;
}

struct scored_pose {
    struct pose pose;
    float correlation;
};

static void try_pose(const struct products *products, struct pose pose, struct scored_pose *best)
{
    const float value = correlation(products, pose);
    if (value > best->correlation) {
        *best = (struct scored_pose){pose, value};
    }
}

// Hill climbing: starts at the best shift by whole cells, then steps along one axis at a time, and
// halves the step when none improves the score. The long steps can jump to other peaks.
static struct pose climb(const struct products *products)
{
    struct scored_pose best = {.correlation = correlation(products, (struct pose){0})};
    for (int y = 1 - REACH; y < REACH; y++) {
        for (int x = 1 - REACH; x < REACH; x++) {
            try_pose(products, (struct pose){.x = (float)x * products->aspect, .y = (float)y},
                     &best);
        }
    }
    for (float step = 2; step > FINEST_STEP;) {
        const struct scored_pose from = best;
        const float steps[] = {step, step, step / CORNER_DISTANCE, step / CORNER_DISTANCE};
        for (size_t axis = 0; axis < COUNT_OF(steps); axis++) {
            for (int sign = -1; sign <= 1; sign += 2) {
                struct pose pose = from.pose;
                float *const axes[] = {&pose.x, &pose.y, &pose.turn, &pose.zoom};
                *axes[axis] += (float)sign * steps[axis];
                try_pose(products, pose, &best);
            }
        }
        if (best.correlation <= from.correlation) {
            step /= 2;
        }
    }
    return best.pose;
}

struct match align_near(const struct scene_view *reference, const struct scene_view *current,
                        struct pose guess)
{
    struct orientation padded[SCENE_CELLS + 2 * MARGIN] = {0};
    if (pose_reach(guess, current->aspect) > 0) {
        undo_pose(current, VIEW_CELLS, guess, padded + MARGIN);
    } else {
        memcpy(padded + MARGIN, current->outlines, SCENE_CELLS * sizeof *padded);
    }
    struct products products = {.aspect = current->aspect};
    struct match match = {0};
    float lengths[SCENE_TILES], all_before = 1, all_now = 1, unmoved = 0;
    for (int tile = 0; tile < SCENE_TILES; tile++) {
        const int corner = view_tile_corner(tile, VIEW_CELLS);
        const struct orientation *a = reference->outlines + corner, *b = padded + MARGIN + corner;
        for (int y = 0; y < SPAN; y++) {
            for (int x = 0; x < SPAN; x++) {
                products.at[tile][x][y] =
                    multiply(a, b + (y - REACH) * SCENE_COLUMNS + x - REACH, RUN, SCENE_COLUMNS);
            }
        }
        const float before = multiply(a, a, RUN, SCENE_COLUMNS),
                    now = multiply(b, b, RUN, SCENE_COLUMNS);
        lengths[tile] = 1 + sqrtf(before * now);
        match.weights[tile] =
            before / (before + CLEAR_TILE * RUN * RUN * OUTLINE_UNIT * OUTLINE_UNIT);
        unmoved += products.at[tile][REACH][REACH];
        all_before += before;
        all_now += now;
    }
    struct pose pose = climb(&products);
    const float length = sqrtf(all_before * all_now);
    if (pose_reach(pose, current->aspect) > 1 &&
        correlation(&products, pose) < CLEARLY_BETTER * unmoved + CHANCE_SCORE * length) {
        pose = (struct pose){0};
    }
    for (int tile = 0; tile < SCENE_TILES; tile++) {
        const float product = tile_product(&products, tile, pose);
        match.tiles[tile] = product / lengths[tile];
        match.score += product / length;
    }
    match.pose = pose_compose(pose, guess);
    return match;
}

struct guess {
    struct pose pose;
    float product;
};

// Finds the best shift by whole grid positions, given the rotation or zoom in `twist`.
static struct guess best_shift(const struct scene_view *reference, const struct scene_view *current,
                               enum view_scale scale, struct pose twist, int reach)
{
    const int columns = SCENE_COLUMNS >> scale, count = SCENE_CELLS >> 2 * scale;
    struct orientation undone[BLOCK_COUNT];
    undo_pose(current, scale, twist, undone);
    struct guess best = {0};
    for (int y = -reach; y <= reach; y++) {
        for (int x = -reach; x <= reach; x++) {
            const int shift = y * columns + x;
            const float product = multiply(view_outlines(reference, scale) + MAX(-shift, 0),
                                           undone + MAX(shift, 0), (count - abs(shift)) / RUN, RUN);
            if (product > best.product) {
                best = (struct guess){{.x = (float)(x * (1 << scale)) * current->aspect,
                                       .y = (float)(y * (1 << scale))},
                                      product};
            }
        }
    }
    best.pose = pose_compose(best.pose, twist);
    return best;
}

static void keep_better(struct guess *best, struct guess guess)
{
    if (guess.product > best->product) {
        *best = guess;
    }
}

static struct match search_at(const struct scene_view *reference, const struct scene_view *current,
                              enum view_scale scale)
{
    struct guess best = {0};
    for (int turn = 1 - SEARCH_TURNS / 2; turn <= SEARCH_TURNS / 2; turn++) {
        const float angle = 2 * (float)M_PI * (float)turn / SEARCH_TURNS;
        const struct pose twist = {.turn = sinf(angle), .zoom = cosf(angle) - 1};
        const int reach = abs(turn) <= SLIGHT_TURNS ? LONG_SHIFT : SHORT_SHIFT;
        keep_better(&best, best_shift(reference, current, scale, twist, reach));
    }
    for (int zoom = -SEARCH_ZOOMS; zoom <= SEARCH_ZOOMS; zoom++) {
        const struct pose twist = {.zoom = powf(ZOOM_STEP, (float)zoom) - 1};
        keep_better(&best, best_shift(reference, current, scale, twist, SHORT_SHIFT));
    }
    return align_near(reference, current, best.pose);
}

// The coarse scale is searched first. A fine texture, or a scene in different light, matches only
// at the finer scale.
struct match align_search(const struct scene_view *reference, const struct scene_view *current)
{
    const struct match coarse = search_at(reference, current, VIEW_COARSE);
    if (coarse.score >= CONCLUSIVE_SCORE) {
        return coarse;
    }
    const struct match fine = search_at(reference, current, VIEW_BLOCKS);
    return fine.score > coarse.score ? fine : coarse;
}
