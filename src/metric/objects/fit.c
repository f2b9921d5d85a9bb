#include "metric/objects/fit.h"

#include "cl/objects/tuning.h"

#include <stdlib.h>

// Settings are also tried between the steps of a survey, at so many to a step.
enum { TRIALS_PER_STEP = 8 };
// Errors that differ by less than this are the same but for rounding.
static const double SAME_ERROR = 1e-9;

static const struct {
    const char *name;
    int steps;
} knobs[KNOB_COUNT] = {
    [KNOB_NONE] = {"untold", 1},
    [KNOB_THRESHOLD] = {"thresholds", KNOB_MAX_STEPS},
    [KNOB_SHARE] = {"shares", 16},
    [KNOB_SPLITTING] = {"splittings", 16},
};

const char *fit_knob_name(enum knob knob)
{
    return knobs[knob].name;
}

int fit_knob_steps(enum knob knob)
{
    return knobs[knob].steps;
}

bool fit_has_knob(const struct objects_settings *settings, enum knob knob)
{
    if (knob == KNOB_SPLITTING) {
        return settings->method == OBJECTS_SPOTS && settings->touching;
    }
    return knob != KNOB_SHARE || settings->method == OBJECTS_SPOTS;
}

// A knob's steps go from `first` to `last` by equal ratios.
static double value_at(enum knob knob, double step, double first, double last)
{
    return first * pow(last / first, step / (knobs[knob].steps - 1));
}

struct objects_fit fit_at(const struct objects_settings *settings, enum knob knob, double step)
{
    struct objects_fit fit = {0};
    if (knob == KNOB_THRESHOLD) {
        fit.threshold = value_at(knob, step, LEAST_TOLD_THRESHOLD, MOST_TOLD_THRESHOLD);
    } else if (knob == KNOB_SHARE) {
        fit.share = value_at(knob, step, LEAST_TOLD_SHARE, MOST_TOLD_SHARE);
    } else if (knob == KNOB_SPLITTING) {
        fit.threshold = LEAST_SPOT_THRESHOLD;
        fit.split_diameter = value_at(knob, step, settings->max_diameter, settings->min_diameter);
    }
    return fit;
}

int fit_estimate(const struct count_survey *survey, enum knob knob, double step)
{
    const int32_t before = survey->counts[knob][(int)floor(step)];
    const int32_t after = survey->counts[knob][(int)ceil(step)];
    return (int)lround(before + (step - floor(step)) * (after - before));
}

double fit_error(int found, int truth)
{
    return (double)abs(found - truth) / MAX(truth, FEW_OBJECTS);
}

static double rms_error(const struct told_count *told, int count, enum knob knob, double step)
{
    double sum = 0;
    for (int i = 0; i < count; i++) {
        const double error = fit_error(fit_estimate(&told[i].survey, knob, step), told[i].truth);
        sum += error * error;
    }
    return sqrt(sum / count);
}

// Of the settings with the least error, it takes the middle of the longest unbroken run, which
// leaves the most room on both sides.
static struct knob_setting find_best(const struct told_count *told, int count, enum knob knob)
{
    struct knob_setting best = {knob, .error = INFINITY};
    int run = 0, longest_run = 0;
    for (int trial = 0; trial <= (knobs[knob].steps - 1) * TRIALS_PER_STEP; trial++) {
        const double error = rms_error(told, count, knob, (double)trial / TRIALS_PER_STEP);
        if (error < best.error - SAME_ERROR) {
            best.error = error;
            run = 0;
            longest_run = 0;
        }
        if (error > best.error + SAME_ERROR) {
            run = 0;
        } else if (++run > longest_run) {
            longest_run = run;
            best.step = (trial - (run - 1) / 2.0) / TRIALS_PER_STEP;
        }
    }
    return best;
}

// A fixed threshold is the plainest fit, and stands if it is good. If it is not, the pictures
// differ in contrast or in crowding, and a knob that allows for that does better on others like
// them. So such a knob is taken even if it is a little further from these few counts.
static bool replaces(const struct knob_setting *adaptive, const struct knob_setting *plainer)
{
    if (plainer->error <= GOOD_ERROR) {
        return adaptive->error < plainer->error / 2;
    }
    return adaptive->error < plainer->error + ADAPTIVE_LEAD;
}

struct fit_result fit_find(const struct objects_settings *settings, const struct told_count *told,
                           int count)
{
    if (count == 0) {
        return (struct fit_result){0};
    }
    struct knob_setting best = find_best(told, count, KNOB_NONE);
    const struct knob_setting threshold = find_best(told, count, KNOB_THRESHOLD);
    if (threshold.error < best.error - SAME_ERROR) {
        best = threshold;
    }
    for (enum knob knob = KNOB_SHARE; knob < KNOB_COUNT; knob++) {
        if (!fit_has_knob(settings, knob) ||
            (knob == KNOB_SPLITTING && settings->must_drop_clutter)) {
            continue;
        }
        const struct knob_setting adaptive = find_best(told, count, knob);
        if (replaces(&adaptive, &best)) {
            best = adaptive;
        }
    }
    struct fit_result result = {best, fit_at(settings, best.knob, best.step)};
    // In a frame with no objects, specks would be what is typical.
    if (best.knob == KNOB_SHARE) {
        result.fit.least_contrast =
            SHARE_FLOOR * fit_at(settings, KNOB_THRESHOLD, threshold.step).threshold;
    }
    return result;
}
