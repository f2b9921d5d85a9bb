#include "analyzer/readings/dial.h"

#include <math.h>
#include <string.h>

// What the network gives for each place. The pivot is given along and across that direction.
enum { OUTPUT_SCORE, OUTPUT_ALONG, OUTPUT_ACROSS, OUTPUTS_PER_PLACE = 4 };

enum { MOST_PASSES = 3 };
// In the distance to the marks: the error of the pivot that is worth another pass, and the furthest
// that it may be from the centre in the settings.
static const float PIVOT_TOLERANCE = 0.05F;
static const float MOST_PIVOT_OFFSET = 0.35F;
// In turns. A needle may rest a little beyond the end of its scale.
static const double SCALE_MARGIN = 0.04;

struct patch_spec dial_patch(const struct reading_settings *settings)
{
    struct patch_spec spec = {TILE_SIDE, TILE_SIDE, PATCH_NO_ZONE, .reach = DIAL_REACH,
                              .centre = {settings->centre.items[0], settings->centre.items[1]}};
    // A gauge's needle may be a hair, but the pointer of a dial that goes round is stout.
    spec.coarse = !isnan(settings->turn);
    // Four marks are enough for an ellipse. They are taken from along the whole scale.
    for (int i = 0; i < 4; i++) {
        const int mark = (int)lround(i * (settings->marks.count - 1) / 3.0);
        spec.corners[i][0] = settings->marks.items[mark].items[0];
        spec.corners[i][1] = settings->marks.items[mark].items[1];
    }
    return spec;
}

static struct ellipse fit_face(const struct reading_settings *settings, int width, int height)
{
    const struct patch_spec spec = dial_patch(settings);
    return ellipse_fit(spec.centre, spec.corners, width, height);
}

double dial_radius(const struct reading_settings *settings, int width, int height)
{
    return fit_face(settings, width, height).least_radius;
}

// The variance of the marks' distances from a point of the frame, in pixels.
static double unevenness(const struct scale_marks *marks, const double middle[2], int width,
                         int height)
{
    double sum = 0;
    double squares = 0;
    for (int i = 0; i < marks->count; i++) {
        const double *mark = marks->items[i].items;
        const double distance =
            hypot((mark[0] - middle[0]) * width, (mark[1] - middle[1]) * height);
        sum += distance;
        squares += distance * distance;
    }
    return (squares - sum * sum / marks->count) / marks->count;
}

// A pivot may be off the given centre because that was clicked badly, or because the centre and the
// marks are all off together. The marks tell which: they are equally far from their true middle.
static void find_scale(struct dial *dial, int width, int height)
{
    const struct scale_marks *marks = &dial->settings->marks;
    const struct patch_spec spec = dial_patch(dial->settings);
    dial->tile_face = fit_face(dial->settings, width, height);
    dial->face = dial->tile_face;
    double pivot[2];
    ellipse_to_frame(&dial->tile_face, (const double[]){dial->pivot[0], dial->pivot[1]}, pivot);
    if (unevenness(marks, pivot, width, height) < unevenness(marks, spec.centre, width, height)) {
        dial->face = ellipse_fit(pivot, spec.corners, width, height);
    }
    double directions[MAX_SCALE_MARKS] = {0};
    for (int i = 0; i < marks->count; i++) {
        double mark[2];
        ellipse_from_frame(&dial->face, marks->items[i].items, mark);
        directions[i] = direction_of(mark[0], mark[1]);
    }
    dial->scale = scale_make(dial->settings, directions);
}

// The direction on one ellipse that runs, in the frame, parallel to a direction on another.
static double carry_direction(const struct ellipse *from, const struct ellipse *to,
                              double direction)
{
    struct ellipse moved = *from;
    memcpy(moved.centre, to->centre, sizeof moved.centre);
    const double angle = 2 * M_PI * direction;
    double in_frame[2];
    double on_other[2];
    ellipse_to_frame(&moved, (const double[]){cos(angle), sin(angle)}, in_frame);
    ellipse_from_frame(to, in_frame, on_other);
    return direction_of(on_other[0], on_other[1]);
}

static double on_face(const struct dial *dial, double direction)
{
    return carry_direction(&dial->tile_face, &dial->face, direction);
}

double dial_value_at(const struct dial *dial, double direction)
{
    return scale_value(&dial->scale, on_face(dial, direction));
}

double dial_direction_of(const struct dial *dial, double value)
{
    return carry_direction(&dial->face, &dial->tile_face, scale_direction(&dial->scale, value));
}

// Moves the pivot to where the network sees it. Returns false if it is near enough already.
static bool move_pivot(struct dial *dial, const int16_t *outputs)
{
    float error[2] = {0, 0};
    for (int place = 0; place < PLACES; place++, outputs += OUTPUTS_PER_PLACE) {
        const float angle = (float)(2 * M_PI * place / PLACES);
        const float along = (float)outputs[OUTPUT_ALONG] / (NETWORK_ONE * PLACES);
        const float across = (float)outputs[OUTPUT_ACROSS] / (NETWORK_ONE * PLACES);
        error[0] += along * cosf(angle) - across * sinf(angle);
        error[1] += along * sinf(angle) + across * cosf(angle);
    }
    if (hypotf(error[0], error[1]) < PIVOT_TOLERANCE) {
        return false;
    }
    for (int axis = 0; axis < 2; axis++) {
        dial->pivot[axis] =
            clamp_between(dial->pivot[axis] + error[axis], -MOST_PIVOT_OFFSET, MOST_PIVOT_OFFSET);
    }
    return true;
}

static float score_at(const int16_t *outputs, int place)
{
    return (float)outputs[place * OUTPUTS_PER_PLACE + OUTPUT_SCORE] / NETWORK_ONE;
}

// The network errs differently on a dial's mirror image, so the mean of both is more exact.
static void average_with_mirror(struct network *network, const struct rings *rings,
                                float scores[PLACES])
{
    struct rings mirrored;
    for (int place = 0; place < PLACES; place++) {
        memcpy(mirrored.values[place], rings->values[wrap_place(-place)], sizeof *rings->values);
    }
    const int16_t *outputs = network_run(network, (const int16_t *)mirrored.values);
    for (int place = 0; place < PLACES; place++) {
        scores[place] = (scores[place] + score_at(outputs, wrap_place(-place))) / 2;
    }
}

// Leaves `scores` as they are if the picture is blank.
static void score_places(struct dial *dial, struct network *network,
                         const struct dial_picture *picture, float scores[PLACES])
{
    const int16_t *outputs = NULL;
    for (int pass = 1; pass <= MOST_PASSES; pass++) {
        dial->is_blank = !rings_unroll(&dial->rings, picture, dial->pivot);
        if (dial->is_blank) {
            return;
        }
        outputs = network_run(network, (const int16_t *)dial->rings.values);
        if (pass == MOST_PASSES || !move_pivot(dial, outputs)) {
            break;
        }
    }
    for (int place = 0; place < PLACES; place++) {
        scores[place] = score_at(outputs, place);
    }
    // A gauge's scale may span only a quarter of the places, so their fractions matter.
    if (isnan(dial->settings->turn)) {
        average_with_mirror(network, &dial->rings, scores);
    }
    pointer_model_score(dial->pointer, &dial->rings, scores);
}

void dial_read(struct dial *dial, struct network *network, const struct patch_result *tile,
               int width, int height)
{
    struct dial_picture picture;
    dial_picture_fill(&picture, tile);
    float scores[PLACES + 1] = {[PLACES] = 0}; // nothing always scores 0
    for (int place = 0; place < PLACES; place++) {
        scores[place] = -INFINITY;
    }
    score_places(dial, network, &picture, scores);
    const struct chances anywhere = chances_from_scores(scores);

    find_scale(dial, width, height);
    for (int place = 0; place < PLACES; place++) {
        if (!scale_holds(&dial->scale, on_face(dial, (double)place / PLACES), SCALE_MARGIN)) {
            scores[place] = -INFINITY;
        }
    }
    dial->chances = chances_from_scores(scores);
    dial->direction = chances_sure_place(&dial->chances) / PLACES;
    dial->doubt = NULL;
    if (!isnan(dial->direction)) {
        return;
    }

    // Whatever hides the needle may have drawn the pivot astray.
    dial->pivot[0] = 0;
    dial->pivot[1] = 0;
    if (!isnan(chances_sure_place(&anywhere))) {
        dial->doubt = "the needle is off the scale";
    } else if (dial->chances.nothing > 0.5F) {
        dial->doubt = "no needle can be seen";
    } else {
        dial->doubt = "it is not clear where the needle points";
    }
}

struct chances dial_value_chances(const struct dial *dial)
{
    struct chances chances = {.nothing = dial->chances.nothing};
    for (int place = 0; place < PLACES; place++) {
        const double value = dial_value_at(dial, (double)place / PLACES);
        const double exact = value / dial->scale.turn * PLACES;
        const int below = (int)floor(exact);
        const float share_above = (float)(exact - below);
        chances.places[wrap_place(below)] += (1 - share_above) * dial->chances.places[place];
        chances.places[wrap_place(below + 1)] += share_above * dial->chances.places[place];
    }
    return chances;
}

struct mark_point dial_needle_point(const struct dial *dial, double radius)
{
    const double angle = 2 * M_PI * dial->direction;
    const double in_tile[2] = {dial->pivot[0] + radius * cos(angle),
                               dial->pivot[1] + radius * sin(angle)};
    double point[2];
    ellipse_to_frame(&dial->tile_face, in_tile, point);
    return (struct mark_point){(float)point[0], (float)point[1]};
}
