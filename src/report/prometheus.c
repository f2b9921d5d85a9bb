#include "report/prometheus.h"

#include <math.h>

struct page {
    struct text *text;
    const struct latest *latest;
};

size_t prometheus_capacity(const struct schema *schema)
{
    // A sample with two names in its labels, every byte escaped, and its family's two comments.
    const size_t sample = 2 * 3 * OPTION_NAME_SIZE + 384;
    return 16 * KIB + sample * (schema->value_count + schema->state_count);
}

static void add_family(struct text *text, const char *name, const char *type, const char *help)
{
    text_printf(text, "# HELP camstat_%s %s\n# TYPE camstat_%s %s\n", name, help, name, type);
}

// One byte that is not UTF-8 would fail the whole scrape.
static void add_label(struct text *text, const char *start, const char *value)
{
    text_printf(text, "%s=\"", start);
    while (*value) {
        const size_t length = text_utf8_length(value);
        if (length == 0) {
            text_add(text, "\uFFFD");
        } else if (*value == '"' || *value == '\\' || *value == '\n') {
            text_printf(text, "\\%c", *value == '\n' ? 'n' : *value);
        } else {
            text_bytes(text, value, length);
        }
        value += MAX(length, 1);
    }
    text_add(text, "\"");
}

// Further labels may follow, each starting with a comma.
static void start_sample(const struct page *page, const char *name)
{
    text_printf(page->text, "camstat_%s", name);
    add_label(page->text, "{camera", page->latest->context->name);
}

static void end_sample(struct text *text, double value)
{
    text_add(text, "} ");
    text_json_number(text, value);
    text_add(text, "\n");
}

static void add_field(const struct page *page, int first)
{
    const struct schema *schema = page->latest->context->schema;
    const struct field *field = schema->values[first].field;
    char help[OPTION_TEXT_SIZE];
    snprintf(help, sizeof help, "%s%s%s%s, in the latest frame.", field->label,
             field->unit ? " (" : "", field->unit ? field->unit : "", field->unit ? ")" : "");
    add_family(page->text, field->prometheus, "gauge", help);
    for (int i = first; i < schema->value_count; i++) {
        const struct schema_value *value = &schema->values[i];
        const double number = latest_value(page->latest, i);
        if (value->field != field || !isfinite(number)) {
            continue;
        }
        start_sample(page, field->prometheus);
        if (value->zone != WHOLE_FRAME) {
            add_label(page->text, ",zone", schema->zones[value->zone].name);
        }
        if (field->list) {
            text_printf(page->text, ",index=\"%d\"", value->element);
        }
        end_sample(page->text, number);
    }
}

// The samples of one name must stand together, and the whole frame has every field.
static void add_values(const struct page *page)
{
    const struct schema *schema = page->latest->context->schema;
    for (int i = 0; i < schema->value_count; i++) {
        if (schema->values[i].zone == WHOLE_FRAME && schema->values[i].element == 0) {
            add_field(page, i);
        }
    }
}

static void add_states(const struct page *page)
{
    const struct schema *schema = page->latest->context->schema;
    add_family(page->text, "state", "gauge", "Whether a fault of the picture or a rule is on.");
    for (int i = 0; i < schema->state_count; i++) {
        const enum state state = latest_state(page->latest, i);
        if (state != STATE_UNKNOWN) {
            start_sample(page, "state");
            add_label(page->text, ",state", schema->states[i].name);
            add_label(page->text, ",kind", schema->states[i].fault ? "fault" : "rule");
            end_sample(page->text, state == STATE_ON);
        }
    }
}

static void add_daemon(const struct page *page)
{
    const struct latest *latest = page->latest;
    const struct telemetry *telemetry = latest->context->telemetry;
    const struct {
        const char *name, *type, *help;
        double value;
    } rows[] = {
        {"camera_online", "gauge", "Whether the camera delivers frames.", latest->camera_online},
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
        {"plan_bytes", "gauge", "Memory planned for the pipeline.", latest->plan_bytes},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        add_family(page->text, rows[i].name, rows[i].type, rows[i].help);
        start_sample(page, rows[i].name);
        end_sample(page->text, rows[i].value);
    }
    add_family(page->text, "info", "gauge", "The version, the frames' format and the device.");
    start_sample(page, "info");
    add_label(page->text, ",version", CAMSTAT_VERSION);
    add_label(page->text, ",format", latest->format);
    text_printf(page->text, ",size=\"%dx%d\"", latest->width, latest->height);
    add_label(page->text, ",device", latest->device);
    end_sample(page->text, 1);
}

void prometheus_write(struct text *text, const struct latest *latest)
{
    const struct page page = {text, latest};
    add_daemon(&page);
    add_states(&page);
    add_values(&page);
}
