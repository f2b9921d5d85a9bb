// What is known about one frame. The pipeline owns it and all that it points to, until the next
// frame starts.
#pragma once

#include "model/health.h"
#include "model/patch.h"
#include "model/schema.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>

enum { REPORT_MAX_POINT_LISTS = 4, DESCRIPTOR_LENGTH = 128 };

enum state { STATE_UNKNOWN = -1, STATE_OFF, STATE_ON };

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

struct report {
    const struct schema *schema;
    uint64_t frame;
    double time;    // seconds
    double read_at; // when the frame was read, on the monotonic clock
    int width, height;

    // One of each for every value of the schema. NAN is null. A metric that sat this frame out
    // keeps its last values, with `fresh` false: they are null in the JSON and skipped in
    // summaries.
    double *values;
    bool *fresh;
    const double *carried; // what the daemon will add to each counter, and 0 for the rest; or NULL

    const struct scene *scene; // what health is judged on, or NULL
    struct motion *motion;     // as of the last frame in which it was measured, or NULL
    struct view_status view;
    struct patch_batch patches; // the zones' patches

    // Filled for an inspected frame. A list with descriptors is there whenever its metric ran.
    struct picture plane;     // after the filters
    struct picture colour[3]; // the frame's red, green and blue, if the settings are editable
    struct picture edges;     // 255 on an edge, 0 elsewhere
    struct point_list point_lists[REPORT_MAX_POINT_LISTS];
    int point_list_count;
};

// A value as it will be published.
static inline double report_value(const struct report *report, int index)
{
    return report->values[index] + (report->carried ? report->carried[index] : 0);
}

static inline void report_set(struct report *report, int index, double value)
{
    report->values[index] = value;
    report->fresh[index] = true;
}

static inline void report_set_state(struct report *report, int index, enum state state)
{
    report_set(report, index, state_value(state));
}

// A window of reports. Each array has one entry for every value of the schema; NAN is null.
struct summary {
    const struct schema *schema;
    uint64_t run, seq;
    double time;   // the window's end, in Unix seconds
    double window; // its length
    uint64_t frames, dropped;
    const double *mean, *min, *max; // of gauges
    const double *last;             // of counters and labels
};

// A change of a state or a class, or a step of a total.
struct event {
    uint64_t run, seq;
    double time; // Unix seconds
    int index;   // into the schema's values
    double value;
    double reading; // of the value that a rule watches
    bool repeated;  // an earlier run made it, and may have told it
};

// What a camera is planned for. All zero until its source has answered.
struct camera_info {
    char source[256], format[64], device[256];
    int width, height;
    double fps; // NAN if the source has no known rate
    size_t plan_bytes, capture_bytes;
};
