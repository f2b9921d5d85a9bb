#include "analyzer/readings/row_fit.h"

#include <math.h>

// All of these are in cells. A smaller error of the fit than this is not worth another look.
static const float FIT_TOLERANCE = 0.1F;
static const float SLANT_TOLERANCE = 0.2F;
// How far off a box usually is, which holds the fit back while few digits can be seen.
static const float USUAL_OFFSET = 0.3F;
// A row that moved by a whole cell would give another number.
static const float MOST_OFFSET = 0.7F;
static const float MOST_GROWTH = 0.35F;
// The heights at which digits are read best.
static const float LEAST_DIGIT_HEIGHT = 0.48F;
static const float MOST_DIGIT_HEIGHT = 0.74F;

// From -0.5 at the box's left side to 0.5 at its right.
static float along_row(int digits, int cell)
{
    return ((float)cell + 0.5F) / (float)digits - 0.5F;
}

static float offset_at(struct row_offset offset, float along)
{
    return offset.middle + offset.change * along;
}

struct cell_outline row_fit_outline(const struct row_fit *fit, int digits, int cell)
{
    const float along = along_row(digits, cell);
    const float from_middle = along * (float)digits + offset_at(fit->right, along);
    return (struct cell_outline){
        .x = (float)(row_tile_count(digits) * TILE_SIDE) / 2 + TILED_CELL_WIDTH * from_middle,
        .y = TILE_SIDE / 2.0F + TILED_CELL_HEIGHT * offset_at(fit->down, along),
        .width = TILED_CELL_WIDTH * (1 + fit->right.change / (float)digits),
        .height = TILED_CELL_HEIGHT * (1 + fit->growth),
        .slant = TILED_CELL_WIDTH * offset_at(fit->slant, along),
    };
}

// The sums for a weighted fit of a straight line.
struct line_sums {
    float weight, along, along_squared, offset, along_offset;
};

// The user's box counts as evidence too: that both of the row's ends are where it has them.
static struct line_sums start_line(void)
{
    const float weight = 1 / (USUAL_OFFSET * USUAL_OFFSET);
    return (struct line_sums){.weight = 2 * weight, .along_squared = weight / 2};
}

static void add_point(struct line_sums *sums, float along, float offset, float weight)
{
    sums->weight += weight;
    sums->along += weight * along;
    sums->along_squared += weight * along * along;
    sums->offset += weight * offset;
    sums->along_offset += weight * along * offset;
}

static struct row_offset solve_line(const struct line_sums *sums)
{
    const float change = (sums->weight * sums->along_offset - sums->along * sums->offset) /
                         (sums->weight * sums->along_squared - sums->along * sums->along);
    const float middle = (sums->offset - change * sums->along) / sums->weight;
    const float left = clamp_between(middle - change / 2, -MOST_OFFSET, MOST_OFFSET);
    const float right = clamp_between(middle + change / 2, -MOST_OFFSET, MOST_OFFSET);
    return (struct row_offset){(left + right) / 2, right - left};
}

static struct row_fit fit_places(const struct row_fit *old, const struct digit_place *places,
                                 int digits)
{
    struct line_sums right = start_line();
    struct line_sums down = start_line();
    struct line_sums slant = start_line();
    float heights = right.weight * (LEAST_DIGIT_HEIGHT + MOST_DIGIT_HEIGHT) / 2;
    for (int i = 0; i < digits; i++) {
        const struct digit_place *place = &places[i];
        const float along = along_row(digits, i);
        const float zoom = 1 + old->growth;
        add_point(&right, along, offset_at(old->right, along) + place->right, place->weight);
        add_point(&down, along, offset_at(old->down, along) + place->down * zoom,
                  place->down_weight);
        add_point(&slant, along, offset_at(old->slant, along) + place->slant, place->weight);
        heights += place->weight * place->height * zoom;
    }
    const float height = heights / right.weight;
    const float growth = height / clamp_between(height, LEAST_DIGIT_HEIGHT, MOST_DIGIT_HEIGHT) - 1;
    return (struct row_fit){solve_line(&right), solve_line(&down), solve_line(&slant),
                            clamp_between(growth, -MOST_GROWTH, MOST_GROWTH)};
}

// At the end of the row where they differ most.
static float offset_gap(struct row_offset a, struct row_offset b)
{
    return fabsf(a.middle - b.middle) + fabsf(a.change - b.change) / 2;
}

bool row_fit_improve(struct row_fit *fit, const struct digit_place *places, int digits)
{
    const struct row_fit better = fit_places(fit, places, digits);
    if (offset_gap(better.right, fit->right) < FIT_TOLERANCE &&
        offset_gap(better.down, fit->down) < FIT_TOLERANCE / 2 &&
        offset_gap(better.slant, fit->slant) < SLANT_TOLERANCE &&
        fabsf(better.growth - fit->growth) < FIT_TOLERANCE) {
        return false;
    }
    *fit = better;
    return true;
}
