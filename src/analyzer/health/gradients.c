#include "analyzer/health/gradients.h"

#include "base/util.h"

#include <math.h>
#include <string.h>

// Relief this shallow, in grey levels, counts half: below it lies the noise.
static const float FAINT_RELIEF = 0.5F;
enum { RELIEF_PASSES = 3 };

static const float *row_at(const float *grid, int y)
{
    return grid + CLAMP(y, 0, SCENE_ROWS - 1) * SCENE_COLUMNS;
}

// A row with its ends repeated, so that the loops over it have no special cases and vectorise.
static void pad_row(const float *row, float padded[SCENE_COLUMNS + 2])
{
    memcpy(padded + 1, row, sizeof(float) * SCENE_COLUMNS);
    padded[0] = row[0];
    padded[SCENE_COLUMNS + 1] = row[SCENE_COLUMNS - 1];
}

// The kernel 1 2 1, along both axes.
static void smooth(float *grid, int passes)
{
    float across[SCENE_CELLS];
    for (int pass = 0; pass < passes; pass++) {
        for (int y = 0; y < SCENE_ROWS; y++) {
            float row[SCENE_COLUMNS + 2];
            pad_row(row_at(grid, y), row);
            for (int x = 0; x < SCENE_COLUMNS; x++) {
                across[y * SCENE_COLUMNS + x] = row[x] + 2 * row[x + 1] + row[x + 2];
            }
        }
        for (int y = 0; y < SCENE_ROWS; y++) {
            const float *above = row_at(across, y - 1), *below = row_at(across, y + 1);
            const float *row = row_at(across, y);
            for (int x = 0; x < SCENE_COLUMNS; x++) {
                grid[y * SCENE_COLUMNS + x] = (above[x] + 2 * row[x] + below[x]) / 16;
            }
        }
    }
}

static void find_slopes(struct gradients *view)
{
    for (int y = 0; y < SCENE_ROWS; y++) {
        const float *above = row_at(view->level, y - 1), *below = row_at(view->level, y + 1);
        float row[SCENE_COLUMNS + 2], down[SCENE_COLUMNS];
        pad_row(row_at(view->level, y), row);
        for (int x = 0; x < SCENE_COLUMNS; x++) {
            down[x] = (below[x] - above[x]) / 2;
        }
        for (int x = 0; x < SCENE_COLUMNS; x++) {
            view->slope_x[y * SCENE_COLUMNS + x] = (row[x + 2] - row[x]) / 2;
            view->slope_y[y * SCENE_COLUMNS + x] = down[x];
        }
    }
}

static void find_relief(struct gradients *view)
{
    float mean[SCENE_CELLS], contrast[SCENE_CELLS];
    memcpy(mean, view->level, sizeof mean);
    smooth(mean, RELIEF_PASSES);
    for (int i = 0; i < SCENE_CELLS; i++) {
        contrast[i] = fabsf(view->level[i] - mean[i]);
    }
    smooth(contrast, RELIEF_PASSES);
    for (int i = 0; i < SCENE_CELLS; i++) {
        const float height = view->level[i] - mean[i];
        view->relief[i] = height / (fabsf(height) / 2 + contrast[i] + FAINT_RELIEF) / 2;
    }
}

void gradients_soften(struct gradients *view, int passes)
{
    view->passes += passes;
    smooth(view->level, passes);
    find_slopes(view);
    find_relief(view);
}

void gradients_make(struct gradients *view, const struct scene *scene)
{
    view->aspect = (float)(scene->width * SCENE_ROWS) / (float)(scene->height * SCENE_COLUMNS);
    for (int i = 0; i < SCENE_CELLS; i++) {
        view->level[i] = (float)scene->cells[i] / SCENE_LEVEL;
    }
    view->passes = 0;
    gradients_soften(view, 1);
}

struct warp pose_warp(struct pose pose, float aspect)
{
    const float centre_x = (SCENE_COLUMNS - 1) / 2.0F, centre_y = (SCENE_ROWS - 1) / 2.0F;
    struct warp warp = {
        .xx = 1 + pose.zoom,
        .xy = -pose.turn / aspect,
        .yx = pose.turn * aspect,
        .yy = 1 + pose.zoom,
    };
    warp.x0 = pose.x / aspect - pose.zoom * centre_x - warp.xy * centre_y;
    warp.y0 = pose.y - warp.yx * centre_x - pose.zoom * centre_y;
    return warp;
}

float pose_reach(struct pose pose, float aspect)
{
    float reach = 0;
    for (int corner = 0; corner < 4; corner++) {
        const float u = (corner & 1 ? 0.5F : -0.5F) * SCENE_COLUMNS * aspect;
        const float v = (corner & 2 ? 0.5F : -0.5F) * SCENE_ROWS;
        reach = fmaxf(reach, hypotf(pose.zoom * u - pose.turn * v + pose.x,
                                    pose.turn * u + pose.zoom * v + pose.y));
    }
    return reach;
}
