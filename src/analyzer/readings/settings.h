// The keys of a reading.
#pragma once

#include "base/option.h"
#include "model/zone.h"

enum {
    MAX_READINGS = 32,
    MAX_SCALE_MARKS = 16,
    MAX_DIGITS = 10,
    MAX_SMALL_DIALS = 5,
    UNIT_SIZE = 32,
};

enum reading_type { READING_DIAL, READING_WHEELS, READING_SEGMENTS };
enum metered_medium { MEDIUM_UNSET = -1, MEDIUM_WATER, MEDIUM_GAS };

enum { SCALE_MARK_VALUE = 2 };

struct scale_mark {
    int count;
    double items[3]; // x, y, and the value
};

struct scale_marks {
    int count;
    struct scale_mark items[MAX_SCALE_MARKS];
};

struct dial_names {
    int count;
    char items[MAX_SMALL_DIALS][OPTION_NAME_SIZE];
};

struct reading_settings {
    char name[OPTION_NAME_SIZE];
    char title[OPTION_TITLE_SIZE];
    int type; // an enum reading_type
    char unit[UNIT_SIZE];

    struct vertex centre;
    struct scale_marks marks;
    double turn; // NAN if the dial does not go round
    char examples[OPTION_PATH_SIZE];

    char zone[OPTION_NAME_SIZE];
    int digits, decimals;

    struct dial_names dials;
    double max_rate; // NAN if it is no counter
    double rate_span;
    int medium; // an enum metered_medium

    // Not a key: the reading's own folder among the camera's examples, or "" if there is none.
    char folder[OPTION_PATH_SIZE];
};

struct reading_list {
    int count;
    struct reading_settings items[MAX_READINGS];
};

struct readings_settings {
    struct reading_list readings;
};

extern const struct option_spec reading_option;

bool reading_is_counter(const struct reading_settings *reading);
// Where a dial's examples are, or "" if there is no place for them.
const char *reading_examples(const struct reading_settings *reading);
// The index of the reading with this name, or -1.
int reading_find(const struct reading_list *readings, const char *name);
