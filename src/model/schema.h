// What a report holds, derived once from the configuration and the field tables of the metrics and
// the analyzers. It does not depend on the frame's size. Summaries, rules and the outputs work from
// it alone.
#pragma once

#include "base/arena.h"
#include "base/util.h"
#include "model/event.h"
#include "model/zone.h"

enum {
    SCHEMA_PATH_SIZE = 128,
    SCHEMA_MAX_EVENT_TYPES = 32,
    WHOLE_FRAME = -1,
};

// Every value is a double, and NAN if it is unknown. A summary has a gauge's mean and extremes, and
// the last value of the others.
enum value_kind {
    VALUE_GAUGE,
    VALUE_COUNTER, // it only grows
    VALUE_LABEL,   // an index into its field's `labels`
};

struct field {
    const char *name;       // the JSON key
    const char *title;      // for people: "Edge density"
    const char *unit;       // or NULL
    const char *prometheus; // the name after "camstat_"
    bool whole;             // a whole number in each frame
    bool headline;          // worth showing by default
    bool sums_up;           // so important that each zone gets a Home Assistant sensor for it
    bool redundant;         // a headline that says no more than another does, and gets no sensor
    bool answer;            // see schema_is_answer()
    bool answer_in_zones;   // an answer within a zone, but only a measurement for the whole frame
    bool meter;             // a gauge that never falls, so that the history gives its rise
    bool reading;           // of an instrument: it has its own topic, and keeps all its digits
    bool list;              // a JSON array; only a metric's last field may be one
    bool fault;             // a state that means trouble, as opposed to a user's rule
    bool kept;              // a label or a gauge whose last known value outlasts a restart
    enum value_kind kind;
    const char *const *labels; // ends with NULL
    const char *label_key;     // what a label's word stands for, such as "class"; not for states
    const char *device_class;  // Home Assistant's word for it, or NULL
    const char *watched; // for a rule's state: the path of the value that it compares, or NULL
    // For a rule's state: the paths of all the values that can turn it on, ending with NULL. It is
    // NULL for other fields.
    const char *const *causes;
    // For a field in a group such as "lines.door": what kind of thing the name after the dot is,
    // here "line".
    const char *subject;
    // For a counter of one kind of mover, in a group such as "lines.door.kinds.car": the line's
    // name and the kind, here "door" and "car".
    const char *subject_name, *mover_kind;
    // If the field's own name is data too, as "in" and "out" are: what that name stands for, here
    // "direction".
    const char *name_key;
    // What each change of a label raises, or each step of a counter; see schema_event(). Or NULL.
    const struct event_type *event;
    // For a count of things of one class: the field that counts the things whose class is unknown,
    // any of which may be of this class. Poor light shows up in that field, so a rule on the count
    // does not need light.
    const struct field *undecided;
    const struct field *original; // what it was copied from by schema_copy_field(), or NULL
};

// A state is a label that is off or on. Its changes are events, and its JSON is 0 or 1.
enum state { STATE_UNKNOWN = -1, STATE_OFF, STATE_ON };

extern const char *const state_labels[];
extern const struct event_type state_event;
#define STATE_FIELD(key)                                                                           \
    .name = (key), .prometheus = "state", .kind = VALUE_LABEL, .labels = state_labels,             \
    .event = &state_event

static inline bool field_is_state(const struct field *field)
{
    return field->labels == state_labels;
}

// Whether its value is in the tally.
static inline bool field_is_kept(const struct field *field)
{
    return field->kind == VALUE_COUNTER || field->kept;
}

// What a caption calls it. That is its name, but for a line's direction that the user has named.
const char *field_spoken_name(const struct field *field);
// The word for a label's value, or NULL if that is unknown.
const char *field_label(const struct field *field, double value);
// Converts a value of a field in an earlier configuration to a value of this field, whose labels
// may differ.
double field_carry(const struct field *field, const struct field *earlier, double value);

struct schema_value {
    int zone;           // an index into `zones`, or WHOLE_FRAME
    const char *metric; // or another group, such as "states"; "" for a value of the zone itself
    const struct field *field;
    int element;                 // the place in a list field, from 0
    char path[SCHEMA_PATH_SIZE]; // "edges.count", "zones.bay.blobs.by_scale.0", "states.dark"
    bool omitted;                // from summaries
};

struct schema_zone {
    const char *name;
    const struct zone_shape *shape;
    bool skips_motion;   // motion is not reported for this zone
    bool ignores_motion; // nothing in it is a mover
};

// Values are in the order of the JSON, so those of one object stand together. The schema points
// into the settings that it was made from, which must outlive it. It starts zeroed.
struct schema {
    struct schema_value *values;
    int value_count, capacity;
    struct schema_zone *zones;
    int zone_count;
    const struct event_type *event_types[SCHEMA_MAX_EVENT_TYPES]; // all that may be raised
    int event_type_count;
    struct arena arena; // arena.failed says that the schema is incomplete
};

// Adds a value. It is inserted after the values that share most of its path, so indexes change
// until all have been added.
void schema_add(struct schema *schema, int zone, const char *metric, const struct field *field,
                int element);
// Adds the values of something that has a name, with the paths GROUP.NAME.FIELD.
void schema_add_item(struct schema *schema, const char *group, const char *name,
                     const struct field *fields, int count);
// For a field whose name comes from the configuration. The schema owns the copy, which may be
// changed until it is added. NULL if memory is short.
struct field *schema_copy_field(struct schema *schema, const struct field *original,
                                const char *name);
// schema_add() does this for the event of a field.
void schema_add_event_type(struct schema *schema, const struct event_type *type);

// Paths of values or of their groups, with * for any part. A count of -1 stands for all values.
struct schema_patterns {
    int count;
    char items[128][SCHEMA_PATH_SIZE];
};

// Marks the gauges that no pattern matches as omitted. Returns the index of a pattern that matches
// nothing, or -1.
int schema_choose(struct schema *schema, const struct schema_patterns *patterns);
// Whether a value answers a question that the user has asked of the camera, as opposed to a raw
// measurement or a fault. Counters, labels and values with a `subject` do, and any whose field says
// so. The history records them, and the page and Home Assistant put them first.
bool schema_is_answer(const struct schema_value *value);
// The name of what a field with a `subject` is about: "door" in "lines.door.in" or "classes.door".
const char *schema_subject(const struct schema_value *value);
// The index of the zone with this name, or -1.
int schema_find_zone(const struct schema *schema, const char *name);

// Each of these gives the index of a value, or -1.

// By its path, as a user would write it.
int schema_find(const struct schema *schema, const char *path);
int schema_findf(const struct schema *schema, const char *format, ...) PRINTF_LIKE(2);
// The first that has this field, or a copy of it, in a zone or the WHOLE_FRAME. If `subject` is not
// NULL, it must also be about that; see schema_subject().
int schema_index(const struct schema *schema, const struct field *field, int zone,
                 const char *subject);
int schema_find_state(const struct schema *schema, const char *name);
// The label that says what the zone with this name shows.
int schema_find_class(const struct schema *schema, const char *zone);

// The event that says what a value has become; its field must have an `event`. The event's fields
// are the value's subject, then its field's name if that has a `name_key`, then the number or the
// label's word. Any after those are details, and are left null.
struct event schema_event(const struct schema *schema, int index, double value);
enum { LABEL_EVENT_DETAILS = 2 }; // where the details of a label's event begin
