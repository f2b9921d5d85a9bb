#include "analyzer/readings/readings.h"

#include "analyzer/readings/fields.h"
#include "analyzer/readings/geometry.h"
#include "analyzer/readings/kept_counters.h"
#include "analyzer/readings/lessons.h"
#include "analyzer/readings/resources.h"
#include "base/clock.h"

#include <string.h>

// Seconds from one reading to the next.
static const double READING_INTERVAL = 0.5;
// As a share of the frame: how far the tiles may be from where a nudged camera needs them. Less is
// made up for within the tiles.
static const float MOST_MISPLACEMENT = 0.01F;
// Seconds between two frames beyond which the daemon is taken to have missed some time.
static const double LONG_GAP = 5;

static const struct option_spec options[] = {
    {OPTION(struct readings_settings, readings, LIST),
     OPTION_ITEMS(struct reading_list, &reading_option),
     .help = "Dials, counters and displays to read as numbers."},
};

struct readings {
    struct instrument_list instruments; // first, for the learner
    const struct analyzer_context *context;
    const struct readings_resources *resources;

    // The reports' time leaves out that without a camera, but a meter runs on meanwhile.
    double missed_time;
    double frame_time, frame_clock; // of the last frame, or NAN
    double read_at;

    // How far the camera has moved, as health last knew it and as the tiles were asked for.
    float shift[2], requested_shift[2];

    bool has_memories; // from the store, or from before a reload
    bool has_been_told;
    struct counter_saver saver;
};

// --- The configuration

static bool enabled(const void *values, const struct product_settings *products)
{
    (void)products;
    const struct readings_settings *settings = values;
    return settings->readings.count > 0;
}

static bool describe(const void *values, struct schema *schema, struct option_problem *problem)
{
    const struct readings_settings *settings = values;
    return reading_fields_describe(&settings->readings, schema, problem);
}

static void place_files(void *values, const char *folder)
{
    struct readings_settings *settings = values;
    for (int i = 0; i < settings->readings.count; i++) {
        struct reading_settings *reading = &settings->readings.items[i];
        char path[sizeof reading->folder];
        const int length = snprintf(path, sizeof path, "%s/%s.reading", folder, reading->name);
        if (!folder[0] || length >= (int)sizeof path) {
            path[0] = '\0';
        }
        memcpy(reading->folder, path, sizeof path);
    }
}

// --- State

static void open_instrument(const struct readings *readings, int index, int first_tile)
{
    const struct readings_settings *settings = readings->context->settings;
    const struct reading_settings *reading = &settings->readings.items[index];
    const struct schema *schema = readings->context->schema;
    struct instrument *instrument = &readings->instruments.items[index];
    instrument_init(instrument, reading);
    instrument->zone = schema_find_zone(schema, reading->zone);
    instrument->first_tile = first_tile;
    instrument->tile_count = reading->type == READING_DIAL ? 1 : row_tile_count(reading->digits);
    instrument->value_index = reading_fields_value(schema, reading->name);
    instrument->rate_index = reading_fields_rate(schema, reading->name);
    instrument->dial.pointer = readings->resources->pointers[index];
    for (int i = 0; i < reading->dials.count; i++) {
        const int part = reading_find(&settings->readings, reading->dials.items[i]);
        instrument->small_dials[i] = &readings->instruments.items[part].dial;
    }
}

static void *open_readings(const struct analyzer_context *context)
{
    const struct readings_settings *settings = context->settings;
    const int count = settings->readings.count;
    struct readings *readings = arena_alloc(context->arena, sizeof *readings);
    struct instrument *instruments = arena_alloc(context->arena, count * sizeof *instruments);
    if (!readings || !instruments) {
        return NULL;
    }
    *readings = (struct readings){
        .instruments = {count, instruments},
        .context = context,
        .resources = context->resources,
        .frame_time = NAN,
        .frame_clock = NAN,
        .read_at = -INFINITY,
    };
    int first_tile = context->first_patch;
    for (int i = 0; i < count; i++) {
        open_instrument(readings, i, first_tile);
        first_tile += instruments[i].tile_count;
    }
    return readings;
}

static void lose_all(struct readings *readings, const char *reason)
{
    for (int i = 0; i < readings->instruments.count; i++) {
        instrument_lose(&readings->instruments.items[i], reason);
    }
}

// The next frame is an input's first, which the device cuts with no shift.
static void interrupt(void *state)
{
    struct readings *readings = state;
    lose_all(readings, "it has not been read yet");
    memset(readings->requested_shift, 0, sizeof readings->requested_shift);
    for (int i = 0; i < readings->instruments.count; i++) {
        readings->instruments.items[i].counter.tried_at = NAN;
    }
}

// A counter that has kept its memory also keeps its rate, and shows its value until it is read.
static void inherit_progress(struct instrument *instrument, const struct instrument_list *previous)
{
    for (int i = 0; i < previous->count; i++) {
        const struct instrument *old = &previous->items[i];
        if (strcmp(old->settings->name, instrument->settings->name) == 0 &&
            old->counter.memory.value == instrument->counter.memory.value) {
            instrument->value = old->value;
            instrument->known_at = old->known_at;
            instrument->rate = old->rate;
            instrument->hourly_rise = old->hourly_rise;
        }
    }
}

static void inherit(void *state, const void *previous_state)
{
    struct readings *readings = state;
    const struct readings *previous = previous_state;
    readings->missed_time = previous->missed_time;
    readings->frame_time = previous->frame_time;
    readings->frame_clock = previous->frame_clock;
    memcpy(readings->shift, previous->shift, sizeof readings->shift);
    readings->has_memories = previous->has_memories;

    struct kept_counters kept;
    kept_counters_take(&kept, &previous->instruments, 0);
    kept_counters_give(&kept, &readings->instruments, 0);
    for (int i = 0; i < readings->instruments.count; i++) {
        inherit_progress(&readings->instruments.items[i], &previous->instruments);
    }
}

// --- Each frame

// Returns the seconds since the last frame, or NAN.
static double advance_time(struct readings *readings, const struct report *report)
{
    const double gap = report->time + readings->missed_time - readings->frame_time;
    if (readings->context->store) {
        const double clock = clock_since_boot();
        const double missed = clock - readings->frame_clock - gap;
        if (missed > LONG_GAP) {
            readings->missed_time += missed;
        }
        readings->frame_clock = clock;
    }
    readings->frame_time = report->time + readings->missed_time;
    return gap;
}

// Gives the counters what was stored of them, and then what they have been told since.
static void recall_counters(struct readings *readings)
{
    const struct readings_resources *resources = readings->resources;
    const double epoch = clock_unix() - readings->frame_time;
    struct kept_counters kept = {0};
    if (!readings->has_memories) {
        store_read(resources->record, kept_counters_decode, &kept);
        kept_counters_give(&kept, &readings->instruments, epoch);
    }
    readings->has_memories = true;
    for (int i = 0; i < readings->instruments.count; i++) {
        struct instrument *instrument = &readings->instruments.items[i];
        const struct told_value *told = &resources->told[i];
        if (told->time != 0 && told->time != instrument->told_at) {
            counter_tell(&instrument->counter, told->value, told->time - epoch);
            instrument->told_at = told->time;
        }
        // A board with no clock of its own may start at an earlier time than it stopped.
        struct counter_memory *memory = &instrument->counter.memory;
        memory->time = fmin(memory->time, readings->frame_time);
    }
    readings->has_been_told = true;
}

static void save_counters(struct readings *readings)
{
    struct kept_counters kept;
    kept_counters_take(&kept, &readings->instruments, clock_unix() - readings->frame_time);
    counter_saver_update(&readings->saver, readings->resources->record, &kept,
                         readings->frame_time);
}

// The last frame may have been long ago, if the camera is away.
static void finish(void *state)
{
    struct readings *readings = state;
    if (!readings->resources->record) {
        return;
    }
    const double now = readings->frame_time + clock_since_boot() - readings->frame_clock;
    struct kept_counters kept;
    kept_counters_take(&kept, &readings->instruments, clock_unix() - now);
    counter_saver_flush(&readings->saver, readings->resources->record, &kept);
}

static bool are_tiles_usable(const struct readings *readings, const struct report *report)
{
    for (int axis = 0; axis < 2; axis++) {
        if (fabsf(readings->shift[axis] - readings->requested_shift[axis]) > MOST_MISPLACEMENT) {
            return false;
        }
    }
    for (int i = 0; i < readings->instruments.count; i++) {
        const struct instrument *instrument = &readings->instruments.items[i];
        for (int tile = 0; tile < instrument->tile_count; tile++) {
            if (!report->patches.items[instrument->first_tile + tile].result->fresh) {
                return false;
            }
        }
    }
    return true;
}

static void announce_correction(const struct readings *readings,
                                const struct instrument *instrument, double was)
{
    struct event event = event_make(&correction_event);
    event.index = instrument->value_index;
    event.corrects = true;
    event.value = instrument->value;
    event.fields[CORRECTION_READING].name = instrument->settings->name;
    event.fields[CORRECTION_VALUE].number = instrument->value;
    event.fields[CORRECTION_WAS].number = was;
    output_raise(readings->context->output, &event);
}

static void read_all(struct readings *readings, const struct report *report)
{
    for (int i = 0; i < readings->instruments.count; i++) {
        struct instrument *instrument = &readings->instruments.items[i];
        const struct patch_slot *tiles = &report->patches.items[instrument->first_tile];
        struct network *network = readings->resources->networks[instrument->settings->type];
        if (instrument->settings->type == READING_DIAL) {
            dial_read(&instrument->dial, network, tiles->result, report->width, report->height);
        } else {
            row_read(&instrument->row, network, tiles);
        }
    }
    for (int i = 0; i < readings->instruments.count; i++) {
        struct instrument *instrument = &readings->instruments.items[i];
        const double was = instrument->value;
        if (instrument_conclude(instrument, readings->frame_time)) {
            announce_correction(readings, instrument, was);
        }
    }
    readings->read_at = readings->frame_time;
}

static void publish(const struct instrument *instrument, double time, struct report *report)
{
    const char *doubt = instrument->doubt;
    if (doubt && report->view.blocked) {
        doubt = report->view.reason;
    }
    report_set(report, instrument->value_index, instrument_value(instrument, time));
    report_explain(report, instrument->value_index, doubt);
    if (instrument->rate_index >= 0) {
        report_set(report, instrument->rate_index, instrument_rate(instrument, time));
        report_explain(report, instrument->rate_index,
                       doubt ? doubt : "the counter has not been watched for long enough");
    }
}

// The next frame is taken to come after the same gap as this one did.
static void request_tiles(struct readings *readings, const struct report *report, double gap)
{
    const bool is_early = readings->frame_time + 1.5 * gap < readings->read_at + READING_INTERVAL;
    const struct patch_request request = {
        .due = !is_early,
        .shift = {(int32_t)lroundf(readings->shift[0] * (float)report->width),
                  (int32_t)lroundf(readings->shift[1] * (float)report->height)},
    };
    memcpy(readings->requested_shift, readings->shift, sizeof readings->shift);
    for (int i = 0; i < readings->instruments.count; i++) {
        const struct instrument *instrument = &readings->instruments.items[i];
        for (int tile = 0; tile < instrument->tile_count; tile++) {
            *report->patches.items[instrument->first_tile + tile].request = request;
        }
    }
}

static void analyze(void *state, struct report *report)
{
    struct readings *readings = state;
    const double gap = advance_time(readings, report);
    const bool keeps_counters = readings->resources->record != NULL;
    if (keeps_counters && !readings->has_been_told) {
        recall_counters(readings);
    }
    if (!isnan(report->view.shift[0])) {
        memcpy(readings->shift, report->view.shift, sizeof readings->shift);
    }
    if (report->view.misaligned) {
        lose_all(readings, "the camera has moved");
    } else if (are_tiles_usable(readings, report)) {
        read_all(readings, report);
        if (keeps_counters) {
            save_counters(readings);
        }
    }
    for (int i = 0; i < readings->instruments.count; i++) {
        publish(&readings->instruments.items[i], readings->frame_time, report);
    }
    request_tiles(readings, report, gap);
}

static struct mark_point shifted(const struct readings *readings, struct mark_point point)
{
    return (struct mark_point){point.x + readings->shift[0], point.y + readings->shift[1]};
}

// A row's zone gets its value, and a dial a line where its needle was found.
static void draw(const void *state, const struct report *report, struct marks *marks)
{
    const struct readings *readings = state;
    for (int i = 0; i < readings->instruments.count; i++) {
        const struct instrument *instrument = &readings->instruments.items[i];
        const struct dial *dial = &instrument->dial;
        struct mark mark = {MARK_ZONE, MARKS_ZONES, .zone = instrument->zone,
                            .subject = instrument->settings->name};
        if (instrument->settings->type == READING_DIAL) {
            if (isnan(dial->direction)) {
                continue;
            }
            mark.shape = MARK_LINE;
            mark.layer = MARKS_ANSWERS;
            mark.from = shifted(readings, dial_needle_point(dial, 0));
            mark.to = shifted(readings, dial_needle_point(dial, 1));
        }
        const double value = report->values[instrument->value_index];
        if (isnan(value)) {
            marks_add_text(marks, mark, "?");
        } else {
            marks_add_text(marks, mark, "%.12g", value);
        }
    }
}

static const struct event_type *const events[] = {&correction_event, NULL};

const struct analyzer readings_analyzer = {
    .options = {OPTION_TABLE(options)},
    .enabled = enabled,
    .describe = describe,
    .list_patches = readings_list_patches,
    .events = events,
    .learner = &readings_learner,
    .place_files = place_files,
    .check_size = readings_check_size,
    .load = readings_load,
    .unload = readings_unload,
    .open = open_readings,
    .analyze = analyze,
    .draw = draw,
    .interrupt = interrupt,
    .inherit = inherit,
    .finish = finish,
};
