#include "analyzer/readings/settings.h"

#include "analyzer/readings/scale.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

// Far beyond any instrument, and small enough that no sum of such numbers overflows.
#define LARGEST_NUMBER 1e15

enum {
    DIAL = 1 << READING_DIAL,
    WHEELS = 1 << READING_WHEELS,
    SEGMENTS = 1 << READING_SEGMENTS,
};

static const char *const types[] = {"dial", "wheels", "segments", NULL};
static const char *const media[] = {"water", "gas", NULL};

static const struct option_spec coordinate = {.type = OPTION_REAL,
                                              .size = sizeof(double),
                                              .min = 0,
                                              .max = 1,
                                              .help = "A share of the frame's width or height."};
static const struct option_spec mark_number = {.type = OPTION_REAL,
                                               .size = sizeof(double),
                                               .min = -LARGEST_NUMBER,
                                               .max = LARGEST_NUMBER,
                                               .help = "A mark's x, y or value."};
static const struct option_spec mark = {.type = OPTION_LIST,
                                        .size = sizeof(struct scale_mark),
                                        OPTION_ITEMS(struct scale_mark, &mark_number),
                                        .min = 3,
                                        .help = "A mark, as (x, y, value)."};
static const struct option_spec dial_name = {.type = OPTION_NAME,
                                             .size = OPTION_NAME_SIZE,
                                             .refers_to = "readings",
                                             .help = "The name of a dial that has a `turn`."};

#define KEY(member, kind) OPTION(struct reading_settings, member, kind)

static const struct option_spec options[] = {
    {KEY(name, NAME), .required = true, .help = "The reading's key in reports."},
    {OPTION_TITLE(struct reading_settings)},
    {KEY(type, CHOICE), .choices = types, .initial = -1, .required = true,
     .help = "What is read: a needle, a row of rolling wheels, or a seven-segment display."},
    {KEY(unit, TEXT), .help = "The unit that is shown with it, such as \"bar\" or \"kWh\"."},
    {KEY(centre, LIST), OPTION_ITEMS(struct vertex, &coordinate), .variants = DIAL, .min = 2,
     .required = true, .help = "Where the needle turns, as (x, y) in 0..1 from the top left."},
    {KEY(marks, LIST), OPTION_ITEMS(struct scale_marks, &mark), .variants = DIAL, .min = 1,
     .required = true,
     .help = "Places on the scale, each as (x, y, value), from the lowest value to the highest. "
             "Two mean clockwise."},
    {KEY(turn, REAL), .variants = DIAL, .initial = NAN, .min = 1e-9, .max = LARGEST_NUMBER,
     .help = "The value of a whole turn, for a dial that goes round."},
    {KEY(examples, PATH), .variants = DIAL,
     .help = "The folder of its examples. If not set, it is in the state folder."},
    {KEY(zone, NAME), .variants = WHEELS | SEGMENTS, .refers_to = "zones", .required = true,
     .help = "The zone around the digits: four corners, clockwise from the top left."},
    {KEY(digits, INT), .variants = WHEELS | SEGMENTS, .min = 1, .max = MAX_DIGITS, .required = true,
     .help = "How many digits the zone has room for, with the decimals."},
    {KEY(decimals, INT), .variants = WHEELS | SEGMENTS, .max = MAX_DIGITS,
     .help = "How many of those come after the point."},
    {KEY(dials, LIST), OPTION_ITEMS(struct dial_names, &dial_name), .variants = DIAL | WHEELS,
     .help = "The dials that show its further digits, the slowest first."},
    {KEY(max_rate, REAL), .initial = NAN, .min = 1e-9, .max = LARGEST_NUMBER,
     .help = "The most that it can rise in an hour. This makes it a counter, which never falls."},
    {KEY(rate_span, REAL), .initial = 300, .min = 1, .max = 86400, .in_seconds = true,
     .help = "Seconds over which a counter's rate is measured."},
    {KEY(medium, CHOICE), .choices = media, .initial = MEDIUM_UNSET,
     .help = "What a counter of volume measures, for Home Assistant. If not set, it is water, "
             "unless the name has \"gas\" in it."},
};

static bool check_dial(const struct reading_settings *dial, struct option_problem *problem)
{
    if (isnan(dial->turn) && dial->dials.count > 0) {
        return option_refuse(problem, "dials",
                             "only a dial that goes round has further digits; give it a `turn`");
    }
    if (isnan(dial->turn) && reading_is_counter(dial)) {
        return option_refuse(problem, "max_rate",
                             "only a dial that goes round can be a counter; give it a `turn`");
    }
    return scale_check(dial, problem);
}

static bool check_reading(const void *settings, struct option_problem *problem)
{
    const struct reading_settings *reading = settings;
    if (!text_is_utf8(reading->unit)) {
        return option_refuse(problem, "unit", "it is not UTF-8 text; save the file as UTF-8");
    }
    if (reading->type == READING_DIAL) {
        return check_dial(reading, problem);
    }
    if (reading->decimals > reading->digits) {
        return option_refuse(problem, "decimals",
                             "there are more decimals than digits; count the decimals in `digits`");
    }
    return true;
}

static const struct option_table table = {OPTION_TABLE(options), .check = check_reading};

const struct option_spec reading_option = {.type = OPTION_GROUP,
                                           .size = sizeof(struct reading_settings),
                                           .table = &table,
                                           .second_value_group = "rates"};

bool reading_is_counter(const struct reading_settings *reading)
{
    return !isnan(reading->max_rate);
}

const char *reading_examples(const struct reading_settings *reading)
{
    return reading->examples[0] ? reading->examples : reading->folder;
}

int reading_find(const struct reading_list *readings, const char *name)
{
    for (int i = 0; i < readings->count; i++) {
        if (strcmp(readings->items[i].name, name) == 0) {
            return i;
        }
    }
    return -1;
}
