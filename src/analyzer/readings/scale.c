#include "analyzer/readings/scale.h"

#include <math.h>

// As a share of the frame. A mark that is nearer to the centre gives no direction.
static const double LEAST_RADIUS = 0.002;
// In turns, between two marks.
static const double LEAST_STEP = 0.002;
// Marks are in a line if none is further from it than this share of its length.
static const double LEAST_BULGE = 0.02;
// In turns: how far a mark may be from where its value would put it on a dial that goes round. The
// frame's shape is not known when this is checked, and that alone can make a difference of 0.1.
static const double MOST_DISAGREEMENT = 0.2;

static double fraction(double number)
{
    return number - floor(number);
}

double direction_of(double x, double y)
{
    return fraction(atan2(y, x) / (2 * M_PI));
}

// How far it is from the first mark to the last, by way of the others.
static double whole_sweep(const double *directions, int count, double sense)
{
    double sweep = 0;
    for (int i = 1; i < count; i++) {
        sweep += fraction(sense * (directions[i] - directions[i - 1]));
    }
    return sweep;
}

struct scale scale_make(const struct reading_settings *dial, const double *directions)
{
    const int count = dial->marks.count;
    struct scale scale = {.start = directions[0], .sense = 1, .turn = dial->turn, .count = count};
    if (count > 2 && whole_sweep(directions, count, -1) < whole_sweep(directions, count, 1)) {
        scale.sense = -1;
    }
    for (int i = 0; i < count; i++) {
        scale.sweeps[i] = whole_sweep(directions, i + 1, scale.sense);
        scale.values[i] = dial->marks.items[i].items[SCALE_MARK_VALUE];
    }
    if (!isnan(scale.turn)) {
        scale.sweeps[count] = 1;
        scale.values[count] = scale.values[0] + scale.turn;
        scale.count++;
    }
    return scale;
}

// The gap between the scale's ends is split in its middle, so the result may be negative.
static double sweep_to(const struct scale *scale, double direction)
{
    const double half_gap = (1 - scale->sweeps[scale->count - 1]) / 2;
    return fraction(scale->sense * (direction - scale->start) + half_gap) - half_gap;
}

// `from` rises. Beyond its ends, the result is that at the nearer one.
static double interpolate(const double *from, const double *to, int count, double at)
{
    int i = 1;
    while (i + 1 < count && from[i] < at) {
        i++;
    }
    const double share = (at - from[i - 1]) / (from[i] - from[i - 1]);
    return to[i - 1] + fmin(fmax(share, 0), 1) * (to[i] - to[i - 1]);
}

bool scale_holds(const struct scale *scale, double direction, double margin)
{
    const double sweep = sweep_to(scale, direction);
    return sweep >= -margin && sweep <= scale->sweeps[scale->count - 1] + margin;
}

double scale_value(const struct scale *scale, double direction)
{
    const double sweep = sweep_to(scale, direction);
    const double value = interpolate(scale->sweeps, scale->values, scale->count, sweep);
    if (value >= scale->turn) {
        return value - scale->turn;
    }
    return value;
}

double scale_direction(const struct scale *scale, double value)
{
    if (!isnan(scale->turn)) {
        value = scale->values[0] + scale->turn * fraction((value - scale->values[0]) / scale->turn);
    }
    const double sweep = interpolate(scale->values, scale->sweeps, scale->count, value);
    return fraction(scale->start + scale->sense * sweep);
}

double scale_range(const struct scale *scale)
{
    return scale->values[scale->count - 1] - scale->values[0];
}

// --- Checking the marks

static bool check_each_mark(const struct reading_settings *dial, struct option_problem *problem)
{
    const double *centre = dial->centre.items;
    for (int i = 0; i < dial->marks.count; i++) {
        const double *mark = dial->marks.items[i].items;
        const double value = mark[SCALE_MARK_VALUE];
        if (mark[0] < 0 || mark[0] > 1 || mark[1] < 0 || mark[1] > 1) {
            return option_refuse(problem, "marks",
                                 "the mark for %g is outside the picture; write it as (x, y, "
                                 "value), with x and y in 0..1",
                                 value);
        }
        if (hypot(mark[0] - centre[0], mark[1] - centre[1]) < LEAST_RADIUS) {
            return option_refuse(problem, "marks",
                                 "the mark for %g is at the centre; put it on the scale", value);
        }
        if (i > 0 && value <= dial->marks.items[i - 1].items[SCALE_MARK_VALUE]) {
            return option_refuse(problem, "marks",
                                 "the marks are out of order: %g comes after %g; list them so that "
                                 "their values rise",
                                 value, dial->marks.items[i - 1].items[SCALE_MARK_VALUE]);
        }
    }
    return true;
}

static bool are_in_a_line(const struct scale_marks *marks)
{
    const double *first = marks->items[0].items;
    const double *last = marks->items[marks->count - 1].items;
    const double dx = last[0] - first[0];
    const double dy = last[1] - first[1];
    for (int i = 1; i + 1 < marks->count; i++) {
        const double *mark = marks->items[i].items;
        const double area = fabs((mark[0] - first[0]) * dy - (mark[1] - first[1]) * dx);
        if (area >= LEAST_BULGE * (dx * dx + dy * dy)) {
            return false;
        }
    }
    return marks->count > 2;
}

static bool check_order(const struct scale *scale, int mark_count, struct option_problem *problem)
{
    for (int i = 1; i < mark_count; i++) {
        const double step = scale->sweeps[i] - scale->sweeps[i - 1];
        if (step < LEAST_STEP || step > 1 - LEAST_STEP) {
            return option_refuse(problem, "marks",
                                 "the marks for %g and %g are in a line with the centre; put each "
                                 "where the needle would point",
                                 scale->values[i - 1], scale->values[i]);
        }
    }
    if (scale->sweeps[mark_count - 1] > 1 - LEAST_STEP) {
        return option_refuse(problem, "marks",
                             "the marks are out of order: they must go one way round the centre, "
                             "and less than once; check the centre and each value");
    }
    return true;
}

static bool check_turn(const struct scale *scale, int mark_count, struct option_problem *problem)
{
    if (fabs(scale->values[0]) > scale->turn) {
        return option_refuse(problem, "turn",
                             "the mark for %g is off the scale of a turn of %g; check both, and "
                             "give no `turn` unless the dial counts round from 0",
                             scale->values[0], scale->turn);
    }
    for (int i = 1; i < mark_count; i++) {
        const double share = (scale->values[i] - scale->values[0]) / scale->turn;
        if (share >= 1 || fabs(share - scale->sweeps[i]) > MOST_DISAGREEMENT) {
            return option_refuse(problem, "turn",
                                 "the mark for %g does not fit a turn of %g; check both, and give "
                                 "three marks if the dial runs anticlockwise",
                                 scale->values[i], scale->turn);
        }
    }
    return true;
}

bool scale_check(const struct reading_settings *dial, struct option_problem *problem)
{
    const struct scale_marks *marks = &dial->marks;
    if (marks->count < 2 && isnan(dial->turn)) {
        return option_refuse(problem, "marks",
                             "one mark makes no scale; mark both of its ends, or give a `turn`");
    }
    if (!check_each_mark(dial, problem)) {
        return false;
    }
    if (are_in_a_line(marks)) {
        return option_refuse(problem, "marks",
                             "the marks are in a line; put them on the scale's arc, with one at "
                             "each end");
    }
    // Stretching the picture does not change the order of the marks round the centre.
    double directions[MAX_SCALE_MARKS] = {0};
    for (int i = 0; i < marks->count; i++) {
        directions[i] = direction_of(marks->items[i].items[0] - dial->centre.items[0],
                                     marks->items[i].items[1] - dial->centre.items[1]);
    }
    const struct scale scale = scale_make(dial, directions);
    if (!check_order(&scale, marks->count, problem)) {
        return false;
    }
    return isnan(dial->turn) || check_turn(&scale, marks->count, problem);
}
