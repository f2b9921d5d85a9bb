#include "analyzer/readings/fields.h"

#include "analyzer/readings/row_box.h"
#include "analyzer/readings/units.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

// As a share of the frame. A smaller digit is too small in the largest of frames.
static const double LEAST_CELL_SHARE = 0.001;

// Each reading has a copy of these, under its own name.
static const struct field value_field = {.title = "Reading",
                                         .prometheus = "reading",
                                         .headline = true,
                                         .reading = true,
                                         .subject = "reading"};
static const struct field rate_field = {
    .title = "Rate", .prometheus = "reading_rate", .headline = true, .subject = "reading"};

static const struct event_field correction_fields[] = {
    [CORRECTION_READING] = {"reading", EVENT_NAME},
    [CORRECTION_VALUE] = {"value", EVENT_NUMBER},
    [CORRECTION_WAS] = {"was", EVENT_NUMBER},
};
const struct event_type correction_event = {"reading", EVENT_FIELDS(correction_fields)};

static bool check_zone(const struct reading_settings *reading, const struct schema *schema,
                       struct option_problem *problem)
{
    const int zone = schema_find_zone(schema, reading->zone);
    if (zone < 0) {
        return option_refuse(problem, "zone",
                             "there is no zone \"%s\"; add one that is a box round the digits",
                             reading->zone);
    }
    const char *fault = row_box_fault(schema->zones[zone].shape);
    if (fault) {
        return option_refuse(problem, "zone",
                             "the zone \"%s\" %s; give the four corners of the digits, clockwise "
                             "from the top left",
                             reading->zone, fault);
    }
    double size[2];
    row_box_cell_size(schema->zones[zone].shape, reading->digits, 1, 1, size);
    if (fmin(size[0], size[1]) < LEAST_CELL_SHARE) {
        return option_refuse(problem, "zone",
                             "the zone \"%s\" is too small to read; draw it round all the digits",
                             reading->zone);
    }
    return true;
}

static bool check_dials(const struct reading_settings *reading, const struct reading_list *readings,
                        struct option_problem *problem)
{
    for (int i = 0; i < reading->dials.count; i++) {
        const char *name = reading->dials.items[i];
        const int found = reading_find(readings, name);
        if (found < 0 || isnan(readings->items[found].turn)) {
            return option_refuse(problem, "dials",
                                 "\"%s\" is not a dial that goes round; name a reading that has a "
                                 "`turn`",
                                 name);
        }
        if (readings->items[found].dials.count > 0) {
            return option_refuse(problem, "dials",
                                 "\"%s\" has `dials` itself; list them all on the slowest part",
                                 name);
        }
        for (int earlier = 0; earlier < i; earlier++) {
            if (strcmp(name, reading->dials.items[earlier]) == 0) {
                return option_refuse(problem, "dials",
                                     "\"%s\" is listed twice; list each dial once", name);
            }
        }
    }
    return true;
}

static bool is_part_of_another(const struct reading_list *readings, const char *name)
{
    for (int i = 0; i < readings->count; i++) {
        for (int part = 0; part < readings->items[i].dials.count; part++) {
            if (strcmp(readings->items[i].dials.items[part], name) == 0) {
                return true;
            }
        }
    }
    return false;
}

// The result belongs to the schema. NULL if memory is short.
static const char *join(struct schema *schema, const char *start, const char *ending)
{
    const size_t size = strlen(start) + strlen(ending) + 1;
    char *joined = arena_alloc(&schema->arena, size);
    if (joined) {
        snprintf(joined, size, "%s%s", start, ending);
    }
    return joined;
}

static void add_values(const struct reading_settings *reading, const struct reading_list *readings,
                       struct schema *schema)
{
    struct field *value = schema_copy_field(schema, &value_field, reading->name);
    struct field *rate = schema_copy_field(schema, &rate_field, reading->name);
    if (!value || !rate) {
        return;
    }
    const struct reading_units units = reading_units_find(reading);
    value->unit = units.unit;
    value->device_class = units.device_class;
    value->meter = reading_is_counter(reading);
    value->redundant = is_part_of_another(readings, reading->name);
    rate->unit = units.rate_unit;
    rate->device_class = units.rate_class;
    if (units.unit && !units.rate_unit) {
        rate->unit = join(schema, units.unit, "/h");
    }
    schema_add(schema, WHOLE_FRAME, "readings", value, 0);
    if (value->meter) {
        schema_add(schema, WHOLE_FRAME, "rates", rate, 0);
    }
}

bool reading_fields_describe(const struct reading_list *readings, struct schema *schema,
                             struct option_problem *problem)
{
    for (int i = 0; i < readings->count; i++) {
        const struct reading_settings *reading = &readings->items[i];
        struct option_problem own;
        if ((reading->type != READING_DIAL && !check_zone(reading, schema, &own)) ||
            !check_dials(reading, readings, &own)) {
            *problem = own;
            snprintf(problem->key, sizeof problem->key, "readings.[%d].%.32s", i, own.key);
            return false;
        }
        add_values(reading, readings, schema);
    }
    return true;
}

int reading_fields_value(const struct schema *schema, const char *name)
{
    return schema_index(schema, &value_field, WHOLE_FRAME, name);
}

int reading_fields_rate(const struct schema *schema, const char *name)
{
    return schema_index(schema, &rate_field, WHOLE_FRAME, name);
}
