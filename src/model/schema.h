// What a report holds, derived once from the configuration and the field tables of the metrics and
// the analyzers. It does not depend on the frame's size. Summaries, rules and every sink work from
// it alone.
#pragma once

#include "base/arena.h"
#include "base/util.h"
#include "model/zone.h"

enum { SCHEMA_PATH_SIZE = 128, WHOLE_FRAME = -1 };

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
    bool sums_up;           // so much so that each zone gets a sensor for it
    bool redundant;         // a headline that says no more than another does, and gets no sensor
    bool list;              // a JSON array; only a metric's last field may be one
    bool fault;             // a state that means trouble, as opposed to a user's rule
    enum value_kind kind;
    const char *const *labels; // ends with NULL
    const char *watched;       // of a rule's state: the path of the value that it follows, or NULL
    // In a group such as "lines.door", what the name after the dot is of: "line".
    const char *subject;
    // If the field's own name is data too, what it is: "direction". Each step of such a counter is
    // an event.
    const char *name_key;
};

// A state is a label that is off or on. Its changes are events, and its JSON is 0 or 1.
extern const char *const state_labels[];
#define STATE_FIELD(key)                                                                           \
    .name = (key), .prometheus = "state", .kind = VALUE_LABEL, .labels = state_labels

static inline bool field_is_state(const struct field *field)
{
    return field->labels == state_labels;
}

// Each change of a label is an event, and each step of some counters.
static inline bool field_has_events(const struct field *field)
{
    return field->kind == VALUE_LABEL || (field->kind == VALUE_COUNTER && field->name_key);
}

// The word for a label's value, or NULL if that is unknown.
const char *field_label(const struct field *field, double value);
// A value of an earlier configuration's field as one of this field, whose labels may differ.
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
    bool skips_motion; // which an analyzer measures in the others
};

// Values are in the order of the JSON, so those of one object stand together. The schema points
// into the settings that it was made from, which must outlive it. It starts zeroed.
struct schema {
    struct schema_value *values;
    int value_count, capacity;
    struct schema_zone *zones;
    int zone_count;
    struct arena arena; // arena.failed says that the schema is incomplete
};

// It goes after the values that share most of its path, so indexes change until all are added.
void schema_add(struct schema *schema, int zone, const char *metric, const struct field *field,
                int element);
// Paths of values or of their groups, with * for any part. A count of -1 stands for all values.
struct schema_patterns {
    int count;
    char items[128][SCHEMA_PATH_SIZE];
};

// Omits the gauges that no pattern names. Returns the index of one that names nothing, or -1.
int schema_choose(struct schema *schema, const struct schema_patterns *patterns);
// The name of what a field with a `subject` is about: "door" in "lines.door.in" or "classes.door".
const char *schema_subject(const struct schema_value *value);
// The index of the value at `path`, or -1.
int schema_find(const struct schema *schema, const char *path);
int schema_findf(const struct schema *schema, const char *format, ...) PRINTF_LIKE(2);
