#include "analyzer/tracks/lines.h"

#include "analyzer/tracks/tuning.h"

#include <math.h>

// As a share of the picture.
static const double SHORTEST_LINE = 0.001;

enum { PLACES_TRIED = 32 };

static const struct option_spec coordinate = {.type = OPTION_REAL,
                                              .size = sizeof(double),
                                              .min = 0,
                                              .max = 1,
                                              .help = "A share of the frame's width or height."};

#define END(member)                                                                                \
    OPTION(struct line_settings, member, LIST), OPTION_ITEMS(struct vertex, &coordinate),          \
        .min = 2, .required = true

static const struct option_spec options[] = {
    {OPTION(struct line_settings, name, NAME), .required = true,
     .help = "The line's key in reports."},
    {OPTION_TITLE(struct line_settings)},
    {END(from), .help = "One end, as (x, y) in 0..1 from the top left."},
    {END(to), .help = "The other end. `in` is from the left to the right of someone who walks "
                      "from `from` to `to`."},
    {OPTION(struct line_settings, in_name, NAME),
     .help = "What the page and Home Assistant call the direction `in`, such as \"northbound\"."},
    {OPTION(struct line_settings, out_name, NAME), .help = "The same for `out`."},
    {OPTION(struct line_settings, metres, REAL), .min = 0.001, .max = 100000,
     .help = "The ground that the picture's whole width spans at the line. It gives each crossing "
             "its `kmh`."},
    {OPTION(struct line_settings, inside, BOOL),
     .help = "Whether to report how many have gone in and not yet come out."},
    {OPTION(struct line_settings, reset_hour, INT), .initial = 3, .min = -1, .max = 23,
     .help = "The hour of the local day at which `inside` goes back to zero, or -1 for never."},
};

static bool check_length(const void *settings, struct option_problem *problem)
{
    const struct line_settings *line = settings;
    const double *from = line->from.items, *to = line->to.items;
    if (hypot(to[0] - from[0], to[1] - from[1]) < SHORTEST_LINE) {
        return option_refuse(problem, "to", "line \"%s\" has no length; move `to` away from `from`",
                             line->name);
    }
    return true;
}

static const struct option_table table = {OPTION_TABLE(options), .check = check_length};

const struct option_spec line_option = {
    .type = OPTION_GROUP, .size = sizeof(struct line_settings), .table = &table};

bool line_can_be_crossed(const struct line_settings *line, int width, int height)
{
    const double *from = line->from.items, *to = line->to.items;
    const double dx = (to[0] - from[0]) * width, dy = (to[1] - from[1]) * height;
    // A mover's centre must clear the dead band, and stays half its own size from the edge.
    const double room = 2 * NARROWEST_DEAD_BAND * MAX(width, height) / hypot(dx, dy);
    for (int i = 0; i <= PLACES_TRIED; i++) {
        const double x = from[0] * width + dx * i / PLACES_TRIED;
        const double y = from[1] * height + dy * i / PLACES_TRIED;
        if (MIN(x, width - x) >= room * fabs(dy) && MIN(y, height - y) >= room * fabs(dx)) {
            return true;
        }
    }
    return false;
}
