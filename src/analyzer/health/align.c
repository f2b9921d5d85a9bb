#include "analyzer/health/align.h"

#include "base/util.h"

#include <math.h>
#include <stdlib.h>

enum { UNKNOWNS = 4, MAX_STEPS = 8 };

static const float SETTLED = 0.15F;    // a step, in cells, after which another is not worth it
static const float OUTLIER = 0.15F;    // the difference in relief that halves a cell's say
static const float DAMPING = 0.01F;    // holds still what the scene leaves open, as along stripes
static const float LEVER = SCENE_ROWS; // brings turn and zoom to the scale of a shift

// Gauss-Jordan on a positive definite system, whose last column is the right-hand side.
static void solve(float system[UNKNOWNS][UNKNOWNS + 1], float solution[UNKNOWNS])
{
    for (int pivot = 0; pivot < UNKNOWNS; pivot++) {
        for (int row = 0; row < UNKNOWNS; row++) {
            const float factor = row == pivot ? 0 : system[row][pivot] / system[pivot][pivot];
            for (int column = 0; column <= UNKNOWNS; column++) {
                system[row][column] -= factor * system[pivot][column];
            }
        }
    }
    for (int i = 0; i < UNKNOWNS; i++) {
        solution[i] = system[i][UNKNOWNS] / system[i][i];
    }
}

// One step of Lucas and Kanade's method on the relief, in the reference's coordinates, with
// Cauchy weights against passers-by. The views are smooth, so every fourth cell is enough.
static struct pose find_step(const struct gradients *reference, const struct gradients *current,
                             struct pose pose)
{
    const struct warp warp = pose_warp(pose, reference->aspect);
    float normal[UNKNOWNS][UNKNOWNS] = {0}, pull[UNKNOWNS] = {0};
    for (int y = 2; y < SCENE_ROWS - 1; y += 2) {
        for (int x = 2; x < SCENE_COLUMNS - 1; x += 2) {
            struct grid_position spot;
            if (!warp_cell(&warp, x, y, &spot)) {
                continue;
            }
            const float *relief = &reference->relief[y * SCENE_COLUMNS + x];
            const float du = (relief[1] - relief[-1]) / (2 * reference->aspect);
            const float dv = (relief[SCENE_COLUMNS] - relief[-SCENE_COLUMNS]) / 2;
            const float u = ((float)x - (SCENE_COLUMNS - 1) / 2.0F) * reference->aspect / LEVER;
            const float v = ((float)y - (SCENE_ROWS - 1) / 2.0F) / LEVER;
            const float effect[UNKNOWNS] = {du, dv, dv * u - du * v, du * u + dv * v};
            const float error = *relief - spot_read(spot, current->relief);
            const float weight = 1 / (OUTLIER * OUTLIER + error * error);
            for (int i = 0; i < UNKNOWNS; i++) {
                pull[i] += weight * error * effect[i];
                for (int j = 0; j < UNKNOWNS; j++) {
                    normal[i][j] += weight * effect[i] * effect[j];
                }
            }
        }
    }
    float system[UNKNOWNS][UNKNOWNS + 1], step[UNKNOWNS];
    for (int i = 0; i < UNKNOWNS; i++) {
        for (int j = 0; j < UNKNOWNS; j++) {
            system[i][j] = normal[i][j];
        }
        system[i][i] += 1 + DAMPING * (normal[0][0] + normal[1][1]);
        system[i][UNKNOWNS] = pull[i];
    }
    solve(system, step);
    return (struct pose){step[0], step[1], step[2] / LEVER, step[3] / LEVER};
}

// First `step`, then `pose`.
static struct pose compose(struct pose pose, struct pose step)
{
    const float a = 1 + pose.zoom, b = pose.turn;
    return (struct pose){
        .x = pose.x + a * step.x - b * step.y,
        .y = pose.y + b * step.x + a * step.y,
        .turn = a * step.turn + b * (1 + step.zoom),
        .zoom = a * (1 + step.zoom) - b * step.turn - 1,
    };
}

struct pose align_refine(const struct gradients *reference, const struct gradients *current,
                         struct pose pose)
{
    for (int i = 0; i < MAX_STEPS; i++) {
        const struct pose step = find_step(reference, current, pose);
        pose = compose(pose, step);
        if (pose_reach(step, reference->aspect) < SETTLED) {
            break;
        }
    }
    return pose;
}

// The search correlates the relief of every second cell, in small integers.
enum {
    COLUMNS = SCENE_COLUMNS / 2,
    ROWS = SCENE_ROWS / 2,
    RELIEF_UNIT = 127,
    TURNS = 60,
    SLIGHT_TURNS = 4, // either way; beyond these, only short shifts are tried
    SHORT_SHIFT = 3,
};

struct sketch {
    int16_t at[ROWS][2 * COLUMNS]; // with half a picture of zeros on each side
};

static void draw_sketch(const struct gradients *view, struct pose pose, struct sketch *sketch)
{
    const struct warp warp = pose_warp(pose, view->aspect);
    *sketch = (struct sketch){0};
    for (int y = 0; y < ROWS; y++) {
        for (int x = 0; x < COLUMNS; x++) {
            struct grid_position spot;
            if (warp_cell(&warp, 2 * x, 2 * y, &spot)) {
                sketch->at[y][COLUMNS / 2 + x] =
                    (int16_t)(RELIEF_UNIT * spot_read(spot, view->relief));
            }
        }
    }
}

// Divided by the root of the overlap, so that chance scores alike at every shift.
static float correlate(const struct sketch *a, const struct sketch *b, int dx, int dy)
{
    int32_t sum = 0;
    for (int y = MAX(0, -dy); y < MIN(ROWS, ROWS - dy); y++) {
        const int16_t *row_a = &a->at[y][COLUMNS / 2], *row_b = &b->at[y + dy][COLUMNS / 2 + dx];
        for (int x = 0; x < COLUMNS; x++) {
            sum += row_a[x] * row_b[x];
        }
    }
    return (float)sum / sqrtf((float)((COLUMNS - abs(dx)) * (ROWS - abs(dy))));
}

struct guess {
    struct pose pose;
    float score;
};

static struct guess best_shift(const struct sketch *reference, const struct gradients *current,
                               int turn)
{
    const float angle = 2 * (float)M_PI * (float)turn / TURNS;
    const struct pose turned = {.turn = sinf(angle), .zoom = cosf(angle) - 1};
    struct sketch sketch;
    draw_sketch(current, turned, &sketch);

    const int reach_x = abs(turn) <= SLIGHT_TURNS ? COLUMNS / 2 : SHORT_SHIFT;
    const int reach_y = abs(turn) <= SLIGHT_TURNS ? ROWS / 2 : SHORT_SHIFT;
    struct pose shift = {0};
    float best = 0;
    for (int dy = -reach_y; dy <= reach_y; dy++) {
        for (int dx = -reach_x; dx <= reach_x; dx++) {
            const float score = correlate(reference, &sketch, dx, dy);
            if (score > best) {
                best = score;
                shift = (struct pose){.x = 2 * (float)dx * current->aspect, .y = 2 * (float)dy};
            }
        }
    }
    return (struct guess){compose(turned, shift), best};
}

void align_search(const struct gradients *reference, const struct gradients *current,
                  struct pose guesses[ALIGN_GUESSES])
{
    struct sketch sketch;
    draw_sketch(reference, (struct pose){0}, &sketch);
    struct guess best[ALIGN_GUESSES] = {0};
    for (int turn = 1 - TURNS / 2; turn <= TURNS / 2; turn++) {
        struct guess guess = best_shift(&sketch, current, turn);
        for (int i = 0; i < ALIGN_GUESSES; i++) {
            if (guess.score > best[i].score) {
                const struct guess displaced = best[i];
                best[i] = guess;
                guess = displaced;
            }
        }
    }
    for (int i = 0; i < ALIGN_GUESSES; i++) {
        guesses[i] = best[i].pose;
    }
}
