// What the history has recorded in memory, and is to write in one transaction with the totals.
#pragma once

#include "base/option.h"
#include "ledger/history/cells.h"
#include "model/schema.h"

enum {
    // With the default values, these last for a day on a disk that cannot be written.
    MAX_PENDING_CELLS = 32768,
    MAX_PENDING_CHANGES = 64,
};

// The seconds for which frames came.
#define WATCHED_PATH "watched"

// The clocks at one moment.
struct history_clock {
    uint64_t boot;     // as in a message_stamp
    double since_boot; // seconds
    double offset;     // seconds by which the wall clock is ahead of that
    bool doubted;      // the wall clock has yet to be set
};

// A value of which the history has a row of cells. A label has one for each of its words.
struct history_series {
    char path[SCHEMA_PATH_SIZE];
    enum series_kind kind;
    bool answer; // it is shown when no path is asked for
    int place;   // among those of the present configuration, or -1
};

struct pending_cell {
    int64_t minute;      // its start, in Unix seconds
    int series;          // an index into the batch's
    unsigned generation; // the number of changes that came before it, in this run
    bool doubted;        // as the clock was
    bool grown;          // since it was last given to be written
    bool corrects;       // it only gives a meter a reading, which is no rise
    double seconds;
    double sum; // of a meter, its latest reading
};

// What an edit means for the history of one item, whose values have the paths GROUP.NAME[.*].
struct history_change {
    enum {
        HISTORY_SET_ASIDE, // a new item takes the name
        HISTORY_RENAME,
        HISTORY_REVERSE, // `in` and `out` change places
    } kind;
    const char *group;     // a literal, as is the next
    const char *event_key; // under which events have the item's name, or NULL
    char name[OPTION_NAME_SIZE];
    char new_name[OPTION_NAME_SIZE];
    double since_boot; // when it was made
};

struct history_batch {
    struct history_clock clock;
    double doubted_since; // the time since the boot at which this run began, or last trusted it
    double frame_time;    // of the last frame, in Unix seconds; NAN if the history is off
    bool reconfigured;    // the places of the series are new
    int series_count, cell_count, change_count;
    unsigned first_generation; // of the cells that came before the first change

    struct history_series series[MAX_SERIES];
    struct pending_cell cells[MAX_PENDING_CELLS]; // oldest first
    struct history_change changes[MAX_PENDING_CHANGES];
};
