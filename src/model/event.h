// Something that happened at one moment: a state changed, or a line was crossed. Analyzers raise
// events, and each kind is described by a table, from which its JSON follows.
#pragma once

#include "base/util.h"

#include <stdbool.h>

enum { EVENT_MAX_FIELDS = 12 };

struct event_field {
    const char *name; // the JSON key
    enum {
        EVENT_NUMBER,
        EVENT_NAME, // a name from the configuration, or a fixed word that is no longer than one
    } kind;
};

struct event_type {
    const char *name; // "crossing"
    const struct event_field *fields;
    int field_count; // at most EVENT_MAX_FIELDS
};

#define EVENT_FIELDS(array) .fields = (array), .field_count = COUNT_OF(array)

// What one field holds. Its kind says which member counts; NAN and NULL are null.
struct event_value {
    double number;
    const char *name;
};

// An event's names point into the configuration, so whoever keeps one past a reload must copy them.
struct event {
    const struct event_type *type;
    int index;     // of the schema's value that it is about, or -1
    bool alarm;    // a state has turned on
    bool corrects; // a meter has been given a value that says nothing of what was used
    double value;  // what that value has become
    struct event_value fields[EVENT_MAX_FIELDS];
};

// The events of one frame, in the order in which they were raised.
struct event_list {
    struct event *items;
    int count, capacity;
};

// An event that is about no value. All its fields are null.
struct event event_make(const struct event_type *type);
