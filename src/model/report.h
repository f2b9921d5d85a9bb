// What is known about one frame. The pipeline owns it and all that it points to, until the next
// frame starts.
#pragma once

#include "model/framing.h"
#include "model/health.h"
#include "model/marks.h"
#include "model/patch.h"
#include "model/schema.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>

enum {
    REPORT_MAX_POINT_LISTS = 16,
    DESCRIPTOR_LENGTH = 128,
};

static inline enum state state_from_value(double value)
{
    return isnan(value) ? STATE_UNKNOWN : (enum state)value;
}

static inline double state_value(enum state state)
{
    return state == STATE_UNKNOWN ? NAN : (double)state;
}

// A detection, in the frame's pixels.
struct point {
    float x, y;
    float size;   // a diameter
    float angle;  // degrees, clockwise from +x
    int scale;    // a pyramid level, from 1
    int polarity; // 1 for bright, -1 for dark
    const uint8_t *descriptor;
};

// Which members, beyond x and y, a list's JSON has. `size` goes by either of two names.
enum point_keys {
    POINT_SIZE = 1 << 0,
    POINT_DIAMETER = 1 << 1,
    POINT_ANGLE = 1 << 2,
    POINT_SCALE = 1 << 3,
    POINT_POLARITY = 1 << 4,
    POINT_DESCRIPTOR = 1 << 5,
};

// A metric's detections, read where they lie, in the same order on every run.
struct point_list {
    const char *metric;
    unsigned keys;
    const void *owner;
    // Start with *cursor = 0. Returns false past the last point.
    bool (*next)(const void *owner, size_t *cursor, struct point *point);
};

struct picture {
    const uint8_t *pixels; // NULL if there is none
    size_t stride;
};

// A frame as its source gave it, and the part of it that is measured.
struct source_frame {
    const uint8_t *data; // NULL if it has not been kept
    const struct layout *layout;
    const struct framing_settings *framing;
};

struct report {
    const struct schema *schema;
    uint64_t frame;
    double time;    // seconds
    double read_at; // when the frame was read, on the monotonic clock
    int width, height;
    double unix_time;           // NAN in a recording, or if the machine's clock has not been set
    struct source_frame source; // kept if the settings ask for events' pictures

    // Each has an entry for every value of the schema. NAN is null. A metric that skipped this
    // frame keeps its last values, with `fresh` false: they are null in the JSON and left out of
    // summaries.
    double *values;
    bool *fresh;
    // Why each value is unknown, or NULL; see report_explain(). The analyzers own the array, so
    // there is none before they have run.
    const char **reasons;

    const struct scene *scene; // what health is judged on, or NULL
    struct motion *motion;     // as of the last frame in which it was measured, or NULL
    struct view_status view;
    struct patch_batch patches; // as the analyzers have listed them
    struct event_list events;   // that the analyzers have raised in this frame

    // Filled for an inspected frame. A list with descriptors is there whenever its metric ran.
    struct picture plane;     // after the filters
    struct picture colour[3]; // the frame's red, green and blue, if the settings are editable
    struct picture edges;     // 255 on an edge, 0 elsewhere
    struct point_list point_lists[REPORT_MAX_POINT_LISTS];
    int point_list_count;
    const struct marks *marks; // what the analyzers want drawn, or NULL
};

// There is room for one list from each metric.
static inline void report_add_points(struct report *report, struct point_list list)
{
    if (report->point_list_count < REPORT_MAX_POINT_LISTS) {
        report->point_lists[report->point_list_count++] = list;
    }
}

static inline void report_set(struct report *report, int index, double value)
{
    report->values[index] = value;
    report->fresh[index] = true;
}

// Says why a value is unknown, for the page and `camstat status`. The reason is a string literal
// that can follow "unknown: ", such as "it is too dark". It is kept until another is given, or
// until the value is known at the end of a frame. So giving a reason for a known value does no
// harm.
static inline void report_explain(struct report *report, int index, const char *reason)
{
    report->reasons[index] = reason;
}

// A window of reports. Each array has one entry for every value of the schema; NAN is null.
struct summary {
    const struct schema *schema;
    double window; // its length, in seconds
    uint64_t frames, dropped;
    const double *mean, *min, *max; // of gauges
    const double *last;             // of counters and labels
};

// What a camera is planned for. All zero until its source has answered.
struct camera_info {
    char source[256], format[64], device[256];
    int width, height;
    double fps; // NAN if the source has no known rate
    size_t plan_bytes, capture_bytes;
};
