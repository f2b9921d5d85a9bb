#include "render/event_marks.h"

#include "base/text.h"

#include <string.h>

static const char *spoken_name(const struct schema *schema, const struct event *event,
                               const char *name)
{
    const struct field *field = event->index < 0 ? NULL : schema->values[event->index].field;
    return field && name == field->name ? field_spoken_name(field) : name;
}

struct event_focus event_focus_find(const struct schema *schema, const struct event *event)
{
    struct event_focus focus = {.value = event->index, .zone = -1};
    struct text caption = text_over(focus.caption, sizeof focus.caption);
    for (int i = 0; i < event->type->field_count; i++) {
        const struct event_field *field = &event->type->fields[i];
        const struct event_value *value = &event->fields[i];
        if (strcmp(field->name, "track") == 0 && value->number > 0) {
            focus.track = (uint64_t)value->number;
        }
        if (field->kind != EVENT_NAME || !value->name) {
            continue;
        }
        if (strcmp(field->name, "zone") == 0) {
            focus.zone = schema_find_zone(schema, value->name);
        }
        text_printf(&caption, "%s%s", caption.length > 0 ? " " : "",
                    spoken_name(schema, event, value->name));
    }
    if (event->index >= 0 && field_is_state(schema->values[event->index].field) && !event->alarm) {
        text_add(&caption, " off");
    }
    return focus;
}

// A rule involves the values that it watches, and those of its states that are on.
static void involve(const struct moment *moment, int index, bool *involved)
{
    const struct schema *schema = moment->schema;
    involved[index] = true;
    for (const char *const *path = schema->values[index].field->causes; path && *path; path++) {
        const int cause = schema_find(schema, *path);
        const bool is_state = field_is_state(schema->values[cause].field);
        if (!involved[cause] && (!is_state || moment->values[cause] == STATE_ON)) {
            involve(moment, cause, involved);
        }
    }
}

// A zone's own values and its class are about it, and so is the count of the zones of its class.
static bool is_about_zone(const struct moment *moment, int index, int zone)
{
    const struct schema *schema = moment->schema;
    const struct schema_value *value = &schema->values[index];
    const int class = schema_find_class(schema, schema->zones[zone].name);
    if (value->zone == zone || class == index) {
        return true;
    }
    // Such a count is named by the very string that is its classifier's label.
    return class >= 0 &&
           field_label(schema->values[class].field, moment->values[class]) == value->field->name;
}

// Whether the middle or the foot of a box is within the zone that a value is of.
static bool is_in_region(const struct schema *schema, const struct schema_value *value,
                         const struct mark *box)
{
    if (value->zone == WHOLE_FRAME) {
        return true;
    }
    const struct zone_shape *shape = schema->zones[value->zone].shape;
    const double x = (box->from.x + box->to.x) / 2;
    return zone_contains(shape, x, (box->from.y + box->to.y) / 2) ||
           zone_contains(shape, x, box->to.y);
}

// Both "lines.door.in" and "lines.door.kinds.car.in" are about "door".
static bool is_about_subject(const struct schema_value *value, const char *name)
{
    return !value->field->labels && strcmp(schema_subject(value), name) == 0;
}

static bool explains_value(const struct schema *schema, const struct schema_value *value,
                           const struct mark *mark)
{
    if (mark->subject) {
        return is_about_subject(value, mark->subject);
    }
    const bool of_motion =
        strcmp(value->metric, "motion") == 0 || strcmp(value->path, "states.motion") == 0;
    return mark->layer == MARKS_MOTION && of_motion && is_in_region(schema, value, mark);
}

static bool explains_event(const struct event_focus *focus, const struct schema *schema,
                           const bool *involved, const struct mark *mark)
{
    if (focus->track != 0 && mark->layer == MARKS_MOTION) {
        return mark->track == focus->track;
    }
    for (int i = 0; i < schema->value_count; i++) {
        if (involved[i] && explains_value(schema, &schema->values[i], mark)) {
            return true;
        }
    }
    return false;
}

static bool is_counted(const struct schema *schema, const bool *involved, const struct mark *object)
{
    for (int i = 0; i < schema->value_count; i++) {
        const struct schema_value *value = &schema->values[i];
        if (involved[i] && strcmp(value->metric, "objects") == 0 &&
            is_in_region(schema, value, object)) {
            return true;
        }
    }
    return false;
}

static bool involves_zone(const struct moment *moment, const bool *involved, int zone)
{
    for (int i = 0; i < moment->schema->value_count; i++) {
        if (involved[i] && is_about_zone(moment, i, zone)) {
            return true;
        }
    }
    return false;
}

static void choose_zone(const struct moment *moment, int zone, struct marks *chosen)
{
    marks_add(chosen, (struct mark){MARK_ZONE, MARKS_ZONES, .zone = zone});
    for (int i = 0; i < moment->marks->count; i++) {
        const struct mark *mark = &moment->marks->items[i];
        if (mark->shape == MARK_ZONE && mark->zone == zone) {
            marks_add(chosen, *mark);
        }
    }
}

// A line's arrow points in, and its text says so. In the picture of a crossing, the arrow shows the
// way that the mover went, and there is no text, which would hide the mover.
static struct mark as_crossed(struct mark line, const struct field *counter)
{
    if (strcmp(counter->name, "out") == 0) {
        const struct mark_point from = line.from;
        line.from = line.to;
        line.to = from;
    }
    line.text[0] = '\0';
    return line;
}

void event_marks_choose(const struct event_focus *focus, const struct moment *moment,
                        bool *involved, struct marks *chosen)
{
    const struct schema *schema = moment->schema;
    memset(involved, 0, schema->value_count * sizeof *involved);
    if (focus->value >= 0) {
        involve(moment, focus->value, involved);
    }
    chosen->count = 0;
    for (int zone = 0; zone < schema->zone_count; zone++) {
        if (zone == focus->zone || involves_zone(moment, involved, zone)) {
            choose_zone(moment, zone, chosen);
        }
    }
    for (int i = 0; i < moment->marks->count; i++) {
        const struct mark *mark = &moment->marks->items[i];
        if (mark->shape == MARK_ZONE || !explains_event(focus, schema, involved, mark)) {
            continue;
        }
        if (mark->shape == MARK_TRIPWIRE && focus->track != 0) {
            marks_add(chosen, as_crossed(*mark, schema->values[focus->value].field));
        } else {
            marks_add(chosen, *mark);
        }
    }
    for (int i = 0; i < moment->objects->count; i++) {
        if (is_counted(schema, involved, &moment->objects->items[i])) {
            marks_add(chosen, moment->objects->items[i]);
        }
    }
}
