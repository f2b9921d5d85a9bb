// What a report holds, derived once from the configuration and the metrics' field tables. It does
// not depend on the frame's size. Summaries, rules and every sink work from it alone.
#pragma once

#include "model/zone.h"

#include <stdbool.h>

enum { MAX_STATES = 80, SCHEMA_PATH_SIZE = 128, WHOLE_FRAME = -1 };

struct field {
    const char *name;       // the JSON key
    const char *label;      // for people: "Edge density"
    const char *unit;       // or NULL
    const char *prometheus; // the name after "camstat_"
    bool whole;             // a whole number in each frame
    bool headline;          // worth showing by default
    bool list;              // a JSON array; only a metric's last field may be one
};

struct schema_value {
    int zone; // an index into `zones`, or WHOLE_FRAME
    const char *metric;
    const struct field *field;
    int element;                 // the place in a list field, from 0
    char path[SCHEMA_PATH_SIZE]; // "edges.count", "zones.bay.blobs.by_scale.0"
};

struct schema_zone {
    const char *name;
    const struct zone_shape *shape;
};

struct schema_state {
    const char *name;
    bool fault; // a health state, as opposed to a user's rule
};

// Values are in the order of the JSON: the frame's, then each zone's, metric by metric. The schema
// points into the settings that it was made from, which must outlive it.
struct schema {
    struct schema_value *values;
    int value_count;
    struct schema_zone zones[MAX_ZONES];
    int zone_count;
    struct schema_state states[MAX_STATES];
    int state_count;
};

// The index of the value at `path`, or -1.
int schema_find(const struct schema *schema, const char *path);
