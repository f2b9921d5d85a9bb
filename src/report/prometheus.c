#include "report/prometheus.h"

#include "base/option.h"

#include <string.h>

struct scrape {
    struct text *text;
    const struct latest *latest;
};

size_t prometheus_capacity(const struct schema *schema)
{
    enum {
        ESCAPED_NAME_BYTES = 3 * OPTION_NAME_SIZE, // if every byte is escaped
        SAMPLE_TEXT_BYTES = 384, // the rest of a sample, and its HELP and TYPE lines
        DAEMON_BYTES = 32 * KIB, // the daemon's own metrics
    };
    // A sample has at most three names in its labels.
    const size_t sample = 3 * ESCAPED_NAME_BYTES + SAMPLE_TEXT_BYTES;
    size_t samples = schema->value_count;
    for (int i = 0; i < schema->value_count; i++) {
        for (const char *const *label = schema->values[i].field->labels; label && *label; label++) {
            samples++;
        }
    }
    return DAEMON_BYTES + sample * samples;
}

static void add_family(struct text *text, const char *name, const char *type, const char *help)
{
    text_printf(text, "# HELP camstat_%s %s\n# TYPE camstat_%s %s\n", name, help, name, type);
}

static void escape(struct text *text, char c)
{
    if (c == '\n') {
        text_add(text, "\\n");
    } else if (c == '"' || c == '\\') {
        text_printf(text, "\\%c", c);
    } else {
        text_bytes(text, &c, 1);
    }
}

// One byte that is not UTF-8 would fail the whole scrape.
static void add_label(struct text *text, const char *start, const char *value)
{
    text_printf(text, "%s=\"", start);
    text_escape(text, value, escape);
    text_add(text, "\"");
}

// Further labels may follow, each starting with a comma.
static void start_sample(const struct scrape *scrape, const char *name)
{
    text_printf(scrape->text, "camstat_%s", name);
    add_label(scrape->text, "{camera", scrape->latest->context->name);
}

static void end_sample(struct text *text, double value)
{
    text_add(text, "} ");
    text_json_number(text, value);
    text_add(text, "\n");
}

static void start_value(const struct scrape *scrape, const struct schema_value *value)
{
    const struct field *field = value->field;
    start_sample(scrape, field->prometheus);
    if (value->zone != WHOLE_FRAME) {
        add_label(scrape->text, ",zone", scrape->latest->context->schema->zones[value->zone].name);
    }
    if (field->list) {
        text_printf(scrape->text, ",index=\"%d\"", value->element);
    }
    if (field->subject) {
        text_add(scrape->text, ",");
        add_label(scrape->text, field->subject, schema_subject(value));
    }
    if (field->name_key) {
        text_add(scrape->text, ",");
        add_label(scrape->text, field->name_key, field->name);
    }
    if (field->mover_kind) {
        add_label(scrape->text, ",kind", field->mover_kind);
    }
    if (field_is_state(field)) {
        add_label(scrape->text, ",state", field->name);
        add_label(scrape->text, ",kind", field->fault ? "fault" : "rule");
    }
}

// A label other than a state has a sample for each of its words, of which one is 1.
static void add_value(const struct scrape *scrape, const struct schema_value *value, double number)
{
    const struct field *field = value->field;
    if (!field->labels || field_is_state(field)) {
        start_value(scrape, value);
        end_sample(scrape->text, number);
        return;
    }
    for (int i = 0; field->labels[i]; i++) {
        start_value(scrape, value);
        text_add(scrape->text, ",");
        add_label(scrape->text, field->label_key, field->labels[i]);
        end_sample(scrape->text, number == i);
    }
}

static void add_field_family(struct text *text, const struct field *field)
{
    const bool counter = field->kind == VALUE_COUNTER;
    char buffer[256];
    struct text help = text_over(buffer, sizeof buffer);
    if (field_is_state(field)) {
        text_add(&help, "Whether a fault of the picture or a rule is on.");
    } else if (field->mover_kind) {
        text_printf(&help, "The number for each %s, %s and kind.", field->subject, field->name_key);
    } else if (field->name_key) {
        text_printf(&help, "The number for each %s and %s.", field->subject, field->name_key);
    } else if (field->labels) {
        text_printf(&help, "Whether the %s has this %s.", field->subject, field->label_key);
    } else {
        text_add(&help, field->title);
        // The copies of a field share this line, and each may have a unit of the user's.
        const char *unit = field->original ? field->original->unit : field->unit;
        if (unit) {
            text_printf(&help, " (%s)", unit);
        }
        text_add(&help, counter ? ", in total." : ", in the latest frame.");
    }
    add_family(text, field->prometheus, counter ? "counter" : "gauge", buffer);
}

// The first value from `start` on that has this name, or the count.
static int find_name(const struct schema *schema, int start, const char *name)
{
    while (start < schema->value_count &&
           strcmp(schema->values[start].field->prometheus, name) != 0) {
        start++;
    }
    return start;
}

// The samples of one name must stand together.
static void add_values(const struct scrape *scrape)
{
    const struct schema *schema = scrape->latest->context->schema;
    for (int first = 0; first < schema->value_count; first++) {
        const char *name = schema->values[first].field->prometheus;
        if (find_name(schema, 0, name) < first) {
            continue;
        }
        add_field_family(scrape->text, schema->values[first].field);
        for (int i = first; i < schema->value_count; i = find_name(schema, i + 1, name)) {
            if (isfinite(latest_value(scrape->latest, i))) {
                add_value(scrape, &schema->values[i], latest_value(scrape->latest, i));
            }
        }
    }
}

static void add_daemon(const struct scrape *scrape)
{
    const struct latest *latest = scrape->latest;
    const struct telemetry *telemetry = latest->context->telemetry;
    const struct {
        const char *name, *type, *help;
        double value;
    } rows[] = {
        {"camera_online", "gauge", "Whether the camera delivers frames.", latest->camera_online},
        {"camera_paused", "gauge", "Whether the camera has been paused.", telemetry->paused},
        {"frames_total", "counter", "Frames measured.", telemetry->frames},
        {"dropped_frames_total", "counter", "Frames that were corrupt, or skipped for a newer one.",
         telemetry->dropped},
        {"frame_seconds_total", "counter", "Time spent measuring frames.",
         telemetry->frame_nanoseconds / 1e9},
        {"broker_connected", "gauge", "Whether the MQTT broker is connected.",
         telemetry->broker_connected},
        {"broker_reconnects_total", "counter", "Connections to the broker after the first.",
         telemetry->reconnects},
        {"outbox_messages", "gauge", "Messages that the broker has not acknowledged.",
         telemetry->outbox_depth},
        {"outbox_dropped_messages_total", "counter", "Messages lost to a full outbox.",
         telemetry->outbox_dropped},
        {"plan_bytes", "gauge", "Memory planned for the pipeline.", latest->camera.plan_bytes},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        add_family(scrape->text, rows[i].name, rows[i].type, rows[i].help);
        start_sample(scrape, rows[i].name);
        end_sample(scrape->text, rows[i].value);
    }
    add_family(scrape->text, "info", "gauge", "The version, the frames' format and the device.");
    start_sample(scrape, "info");
    add_label(scrape->text, ",version", CAMSTAT_VERSION);
    add_label(scrape->text, ",format", latest->camera.format);
    text_printf(scrape->text, ",size=\"%dx%d\"", latest->camera.width, latest->camera.height);
    add_label(scrape->text, ",device", latest->camera.device);
    end_sample(scrape->text, 1);
}

static void add_actions(const struct scrape *scrape)
{
    static const struct {
        const char *name, *help;
    } families[] = {
        {"action_runs_total", "Runs of the action's command that have ended."},
        {"action_failures_total", "Runs that could not start, failed or took too long."},
        {"action_dropped_events_total", "Events that were lost to the action's full queue."},
    };
    const struct service_context *context = scrape->latest->context;
    for (size_t family = 0; context->action_count > 0 && family < COUNT_OF(families); family++) {
        add_family(scrape->text, families[family].name, "counter", families[family].help);
        for (int i = 0; i < context->action_count; i++) {
            const struct action_counts *action = context->actions[i];
            const uint64_t counts[] = {action->runs, action->failures, action->dropped};
            start_sample(scrape, families[family].name);
            add_label(scrape->text, ",action", action->name);
            end_sample(scrape->text, (double)counts[family]);
        }
    }
}

void prometheus_write(struct text *text, const struct latest *latest)
{
    const struct scrape scrape = {text, latest};
    add_daemon(&scrape);
    add_actions(&scrape);
    add_values(&scrape);
}
