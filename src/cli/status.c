#include "base/clock.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/status_all.h"
#include "daemon/control.h"

#include <string.h>
#include <time.h>

enum { MIN_COLUMN_WIDTH = 7 }; // characters

// From these magnitudes on, a value is printed without decimals, and with an exponent.
static const double no_decimals_from = 100;
static const double exponent_from = 1e7;

enum { FLAG_JSON, FLAG_ALL };
enum {
    COLUMNS = 100,         // characters in a line
    TITLE_WIDTH = 8,       // characters
    ROWS_PER_HEADER = 20,  // the header is repeated after this many rows
    READING_WIDTH = 12,    // characters
    STATES_WIDTH = 16,     // characters that are reserved for the states
    NUMBER_TEXT_SIZE = 32, // bytes for a formatted value
};

// These three return a member of `object` or, if `group` is not NULL, of that group within it.
static json_t *member(const json_t *object, const char *group, const char *key)
{
    if (group) {
        object = json_object_get(object, group);
    }
    return json_object_get(object, key);
}

static double number(const json_t *object, const char *group, const char *key)
{
    return json_number_value(member(object, group, key));
}

static const char *string(const json_t *object, const char *group, const char *key)
{
    const char *text = json_string_value(member(object, group, key));
    return text ? text : "";
}

static bool is_reading(const char *path)
{
    return strncmp(path, "readings.", strlen("readings.")) == 0;
}

// A reading keeps all its digits, to be compared with its instrument.
static const char *format_value(const char *path, const json_t *value, char text[NUMBER_TEXT_SIZE])
{
    if (json_is_string(value)) {
        return json_string_value(value);
    }
    if (!json_is_number(value)) {
        return "-";
    }
    const double real = json_number_value(value);
    if (is_reading(path)) {
        snprintf(text, NUMBER_TEXT_SIZE, "%.12g", real);
    } else if (!json_is_integer(value) && fabs(real) >= exponent_from) {
        snprintf(text, NUMBER_TEXT_SIZE, "%.1e", real);
    } else if (json_is_integer(value) || fabs(real) >= no_decimals_from) {
        snprintf(text, NUMBER_TEXT_SIZE, "%.0f", real);
    } else {
        snprintf(text, NUMBER_TEXT_SIZE, "%.3f", real);
    }
    return text;
}

static const char *state_word(const json_t *value)
{
    if (json_is_null(value)) {
        return "unknown";
    }
    return json_integer_value(value) ? "ON" : "off";
}

static const char *broker_word(const json_t *status, const char *up, const char *down)
{
    if (!json_is_true(member(status, "broker", "enabled"))) {
        return "off";
    }
    return json_is_true(member(status, "broker", "connected")) ? up : down;
}

// The line is cut to the width, and control characters are blanked so that they cannot drive the
// terminal.
PRINTF_LIKE(2) static void print_line(const char *title, const char *format, ...)
{
    char line[COLUMNS - TITLE_WIDTH + 1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    text_blank_controls(line);
    printf("%-*s%s\n", TITLE_WIDTH, title, line);
}

// Prints an object's members, as many on each line as fit.
static void print_members(const char *title, json_t *object, bool are_states)
{
    char buffer[2 * COLUMNS];
    struct text line = text_over(buffer, sizeof buffer);
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        char digits[NUMBER_TEXT_SIZE];
        const char *word = are_states ? state_word(value) : format_value(key, value, digits);
        if (line.length > 0 &&
            line.length + strlen(key) + strlen(word) + 4 > COLUMNS - TITLE_WIDTH) {
            print_line(title, "%s", buffer);
            title = "";
            text_clear(&line);
        }
        if (line.length > 0) {
            text_add(&line, "   ");
        }
        text_printf(&line, "%s %s", key, word);
    }
    if (line.length > 0) {
        print_line(title, "%s", buffer);
    }
}

// A line for each reason, which names the first value that it is given for.
static void print_reasons(json_t *reasons)
{
    json_t *paths_by_reason = json_object();
    const char *path;
    json_t *reason;
    json_object_foreach (reasons, path, reason) {
        const char *text = json_string_value(reason);
        if (!json_object_get(paths_by_reason, text)) {
            json_object_set_new(paths_by_reason, text, json_array());
        }
        json_array_append_new(json_object_get(paths_by_reason, text), json_string(path));
    }
    const char *title = "unknown";
    const char *text;
    json_t *paths;
    json_object_foreach (paths_by_reason, text, paths) {
        const char *first = json_string_value(json_array_get(paths, 0));
        if (json_array_size(paths) > 1) {
            print_line(title, "%s and %zu more: %s", first, json_array_size(paths) - 1, text);
        } else {
            print_line(title, "%s: %s", first, text);
        }
        title = "";
    }
    json_decref(paths_by_reason);
}

// A notice is printed in full, however long: its end says what to do.
static void print_notices(const json_t *notices)
{
    for (size_t i = 0; i < json_array_size(notices); i++) {
        printf("%-*s%s\n", TITLE_WIDTH, "notice", string(json_array_get(notices, i), NULL, "text"));
    }
}

static void print_actions(const json_t *actions)
{
    for (size_t i = 0; i < json_array_size(actions); i++) {
        const json_t *action = json_array_get(actions, i);
        print_line("action", "%s: %.0f runs, %.0f failed, %.0f waiting, %.0f dropped",
                   string(action, NULL, "name"), number(action, NULL, "runs"),
                   number(action, NULL, "failures"), number(action, NULL, "waiting"),
                   number(action, NULL, "dropped"));
        if (number(action, NULL, "failures") > 0) {
            print_line("", "last failure: %s", string(action, "last_failure", "cause"));
        }
    }
}

static const char *camera_word(const json_t *status, const char *up, const char *down)
{
    if (json_is_true(member(status, "camera", "paused"))) {
        return "paused";
    }
    return json_is_true(member(status, "camera", "online")) ? up : down;
}

static void print_overview(json_t *status)
{
    const json_t *camera = json_object_get(status, "camera");
    const double frames = number(status, NULL, "frames");
    print_line("name", "%s", string(status, NULL, "name"));
    print_line("camera", "%s", camera_word(status, "online", "offline"));
    if (number(camera, NULL, "width") > 0) {
        char rate[32] = "";
        if (number(camera, NULL, "fps") > 0) {
            snprintf(rate, sizeof rate, " at %g fps", number(camera, NULL, "fps"));
        }
        print_line("source", "%.0f x %.0f %s%s, from %s", number(camera, NULL, "width"),
                   number(camera, NULL, "height"), string(camera, NULL, "format"), rate,
                   string(camera, NULL, "source"));
        print_line("device", "%s", string(camera, NULL, "device"));
    }
    print_line("frames", "%.0f measured, %.0f dropped, %.1f ms each", frames,
               number(status, NULL, "dropped"),
               1e3 * number(status, NULL, "seconds") / MAX(frames, 1));
    print_line("broker", "%s (%s:%.0f)", broker_word(status, "connected", "not connected"),
               string(status, "broker", "host"), number(status, "broker", "port"));
    print_line("outbox", "%.0f waiting, %.0f lost", number(status, "outbox", "waiting"),
               number(status, "outbox", "dropped"));
    print_actions(json_object_get(status, "actions"));
    print_members("states", json_object_get(status, "states"), true);
    print_members("classes", json_object_get(status, "classes"), false);
    print_members("totals", json_object_get(status, "totals"), false);
    print_members("values", json_object_get(status, "values"), false);
    print_reasons(json_object_get(status, "reasons"));
    print_notices(json_object_get(status, "notices"));
}

// The header's two lines and a row.
struct status_table {
    char buffers[3][COLUMNS + 1];
    struct text lines[3];
};

static void add_column(struct status_table *table, int width, const char *top, const char *bottom,
                       const char *cell)
{
    const char *const texts[] = {top, bottom, cell};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        text_printf(&table->lines[i], "%*s ", width, texts[i]);
    }
}

static void add_number(struct status_table *table, int width, const char *top, const char *bottom,
                       double value, int decimals)
{
    char cell[NUMBER_TEXT_SIZE];
    snprintf(cell, sizeof cell, "%.*f", decimals, value);
    add_column(table, width, top, bottom, isfinite(value) ? cell : "-");
}

static bool has_room(const struct status_table *table, size_t width)
{
    return table->lines[0].length + width + STATES_WIDTH < COLUMNS;
}

// Its heading is the last two parts of the path, such as "door" and "in".
static void add_answer(struct status_table *table, const char *path, json_t *value,
                       size_t least_width)
{
    char top[SCHEMA_PATH_SIZE] = "", digits[NUMBER_TEXT_SIZE], cell[NUMBER_TEXT_SIZE];
    const char *first_dot = strchr(path, '.'), *last_dot = strrchr(path, '.');
    if (first_dot != last_dot) {
        snprintf(top, sizeof top, "%.*s", (int)(last_dot - first_dot - 1), first_dot + 1);
    }
    const char *bottom = last_dot ? last_dot + 1 : path;
    const size_t width = MAX(MAX(strlen(top), strlen(bottom)), least_width);
    // Unlike a word, a number is never cut to the width.
    const size_t size = json_is_number(value) ? sizeof cell : MIN(width + 1, sizeof cell);
    snprintf(cell, size, "%s", format_value(path, value, digits));
    if (has_room(table, width)) {
        add_column(table, (int)width, top, bottom, cell);
    }
}

// The totals, the classes and the readings, while there is room.
static void add_answers(struct status_table *table, json_t *status)
{
    const char *path;
    json_t *value;
    json_object_foreach (json_object_get(status, "totals"), path, value) {
        add_answer(table, path, value, MIN_COLUMN_WIDTH);
    }
    json_object_foreach (json_object_get(status, "classes"), path, value) {
        add_answer(table, path, value, MIN_COLUMN_WIDTH);
    }
    json_object_foreach (json_object_get(status, "values"), path, value) {
        if (is_reading(path)) {
            add_answer(table, path, value, READING_WIDTH);
        }
    }
}

// The first headline value of each of the whole frame's metrics, while there is room.
static void add_values(struct status_table *table, json_t *values)
{
    char last[SCHEMA_PATH_SIZE] = "zones";
    const char *path;
    json_t *value;
    json_object_foreach (values, path, value) {
        char metric[SCHEMA_PATH_SIZE], digits[NUMBER_TEXT_SIZE];
        snprintf(metric, sizeof metric, "%.*s", (int)strcspn(path, "."), path);
        const char *field = path + strlen(metric);
        if (*field == '.') {
            field++;
        }
        const size_t width = MAX(MAX(strlen(metric), strlen(field)), MIN_COLUMN_WIDTH);
        const bool is_first = strcmp(metric, last) != 0;
        if (is_first && strcmp(metric, "zones") != 0 && !is_reading(path) &&
            has_room(table, width)) {
            add_column(table, (int)width, metric, field, format_value(path, value, digits));
        }
        memcpy(last, metric, sizeof last);
    }
}

static void add_states(struct status_table *table, json_t *states)
{
    text_add(&table->lines[0], " states");
    text_add(&table->lines[1], " that are on");
    const size_t start = table->lines[2].length;
    const char *name;
    json_t *state;
    json_object_foreach (states, name, state) {
        if (json_integer_value(state)) {
            text_printf(&table->lines[2], " %s", name);
        }
    }
    if (table->lines[2].length == start) {
        text_add(&table->lines[2], " -");
    }
    if (table->lines[2].overflowed) {
        memcpy(table->buffers[2] + COLUMNS - 3, "...", 4);
    }
}

// Rates are over the time since `before`, which is NULL for the first row.
static void print_row(json_t *status, const json_t *before, char header[COLUMNS + 1], bool repeats)
{
    struct status_table table;
    for (size_t i = 0; i < COUNT_OF(table.lines); i++) {
        table.lines[i] = text_over(table.buffers[i], sizeof table.buffers[i]);
    }
    char clock[16];
    strftime(clock, sizeof clock, "%T", localtime(&(time_t){time(NULL)}));
    const bool follows = before && number(before, NULL, "pid") == number(status, NULL, "pid");
    double seconds = number(status, "summary", "window");
    if (follows) {
        seconds = number(status, NULL, "now") - number(before, NULL, "now");
    }
    const char *const counted[] = {"frames", "dropped"};
    double counts[2];
    for (size_t i = 0; i < COUNT_OF(counted); i++) {
        if (follows) {
            counts[i] = number(status, NULL, counted[i]) - number(before, NULL, counted[i]);
        } else {
            counts[i] = number(status, "summary", counted[i]);
        }
    }
    add_column(&table, 8, "", "time", clock);
    add_column(&table, 6, "", "camera", camera_word(status, "up", "down"));
    add_number(&table, 5, "", "fps", counts[0] / seconds, 1);
    add_number(&table, 4, "", "drop", counts[1], 0);
    add_column(&table, 6, "", "broker", broker_word(status, "up", "down"));
    add_number(&table, 6, "", "outbox", number(status, "outbox", "waiting"), 0);
    add_answers(&table, status);
    add_values(&table, json_object_get(status, "values"));
    add_states(&table, json_object_get(status, "states"));
    if (repeats || strcmp(header, table.buffers[0]) != 0) {
        printf("%s\n%s\n", table.buffers[0], table.buffers[1]);
        memcpy(header, table.buffers[0], COLUMNS + 1);
    }
    puts(table.buffers[2]);
}

static bool status(const struct invocation *invocation, const struct config *config,
                   struct error *error)
{
    if (invocation->flags[FLAG_ALL]) {
        if (invocation->operand_count > 0) {
            return error_set(error, EX_USAGE, "--all takes no SECONDS; repeat it with `watch`");
        }
        return status_all(&config->mqtt, invocation->flags[FLAG_JSON], error);
    }
    double period = 0;
    if (invocation->operand_count > 0 &&
        !command_parse_seconds("SECONDS", invocation->operands[0], 0.01, COMMAND_MAX_SECONDS,
                               &period, error)) {
        return false;
    }
    char header[COLUMNS + 1] = "";
    json_t *before = NULL;
    bool working = true;
    for (uint64_t row = 0; working && (row == 0 || period > 0); row++) {
        const double next = clock_monotonic() + period;
        json_t *now = control_ask(config, json_pack("{ss}", "command", "status"), error);
        if (now && invocation->flags[FLAG_JSON]) {
            json_dumpf(now, stdout, JSON_FORMAT);
            putchar('\n');
        } else if (now && period > 0) {
            print_row(now, before, header, row % ROWS_PER_HEADER == 0);
        } else if (now) {
            print_overview(now);
        }
        json_decref(before);
        before = now;
        working = now && command_flush(error);
        if (working) {
            clock_sleep(-1, next);
        }
    }
    json_decref(before);
    return working;
}

const struct subcommand status_command = {
    .name = "status",
    .operands = "[SECONDS]",
    .help = "Show how the running daemon is doing, once or every SECONDS.",
    .max_operands = 1,
    .flags =
        {
            [FLAG_JSON] = {"json", NULL, "Print JSON instead of text."},
            [FLAG_ALL] = {"all", NULL, "Show every camera that the configured broker knows."},
        },
    .run = status,
};
