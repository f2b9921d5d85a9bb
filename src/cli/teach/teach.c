#include "base/log.h"
#include "camera/learners.h"
#include "cli/command.h"
#include "cli/teach/gather.h"
#include "cli/teach/labels_file.h"
#include "daemon/control.h"

#include <stdlib.h>

enum { FLAG_LABELS, FLAG_TEST, FLAG_EVENT };

static bool check_usage(const struct invocation *invocation, const struct config *config,
                        struct error *error)
{
    const bool has_operands = invocation->operand_count > 0;
    const bool has_labels = invocation->flags[FLAG_LABELS];
    const bool has_test = invocation->flags[FLAG_TEST];
    const bool has_event = invocation->flags[FLAG_EVENT];
    if ((has_operands || has_event) + has_labels + has_test > 1) {
        return error_set(error, EX_USAGE,
                         "give only one of NAME VALUE, --event, --labels and --test");
    }
    if (has_event && invocation->operand_count != 1) {
        return error_set(error, EX_USAGE,
                         "give one kind after the event, as in `camstat teach --event 812 car`");
    }
    if (!has_event && invocation->operand_count == 1) {
        return error_set(error, EX_USAGE,
                         "give the value after the name, as in `camstat teach gate open`");
    }
    if (learners_list(&config->camera).count == 0) {
        return error_set(error, EX_CONFIG,
                         "there is nothing to teach; give -c a configuration with something that "
                         "learns, such as `classifiers` or `objects`");
    }
    return true;
}

static bool read_lessons(struct lessons *lessons, const struct invocation *invocation,
                         struct error *error)
{
    if (invocation->flags[FLAG_TEST]) {
        return labels_file_read(lessons, invocation->flags[FLAG_TEST], error) &&
               gather_from_pictures(lessons, GATHER_TO_TEST, error);
    }
    if (invocation->flags[FLAG_LABELS]) {
        return labels_file_read(lessons, invocation->flags[FLAG_LABELS], error) &&
               gather_from_pictures(lessons, GATHER_TO_LEARN, error);
    }
    if (invocation->operand_count == 0) {
        return true;
    }
    const char *name = invocation->operands[0];
    const char *value = invocation->operands[1];
    if (invocation->operand_count == 2) {
        return lessons_add(lessons, NULL, 0, name, value, error) &&
               gather_from_daemon(lessons, name, value, error);
    }
    for (int i = 2; i < invocation->operand_count; i++) {
        if (!lessons_add(lessons, invocation->operands[i], 0, name, value, error)) {
            return false;
        }
    }
    return gather_from_pictures(lessons, GATHER_TO_LEARN, error);
}

// If no daemon answers, it finds what was stored when it starts.
static void reload_daemon(const struct config *config)
{
    struct error error;
    json_t *reply = control_ask(config, json_pack("{ss}", "command", "reload"), &error);
    if (!reply && error.code != EX_UNAVAILABLE) {
        log_warning("reload the daemon, so that it uses this: %s", error.message);
    }
    json_decref(reply);
}

// For whatever has been stored, even if not all could be.
static void finish_storing(const struct lessons *lessons)
{
    folder_mark(&lessons->config->folder);
    if (lessons->needs_reload) {
        reload_daemon(lessons->config);
    }
}

static bool teach_event(struct lessons *lessons, const struct invocation *invocation,
                        struct error *error)
{
    const char *text = invocation->flags[FLAG_EVENT];
    char *end = NULL;
    const int64_t id = strtoll(text, &end, 10);
    if (*end || id < 1) {
        return error_set(error, EX_USAGE,
                         "--event takes an id that `camstat history --events` lists, not \"%s\"",
                         text);
    }
    const bool learned = lessons_learn_event(lessons, id, invocation->operands[0], error);
    finish_storing(lessons);
    return learned;
}

// With no lessons, it only reviews.
static bool teach_lessons(struct lessons *lessons, const struct invocation *invocation,
                          struct error *error)
{
    if (!read_lessons(lessons, invocation, error)) {
        return false;
    }
    if (invocation->flags[FLAG_TEST]) {
        lessons_score(lessons);
        return true;
    }
    const bool learned = lessons_learn(lessons, error);
    finish_storing(lessons);
    if (!learned) {
        return false;
    }
    return lessons_review(lessons, error);
}

static bool teach(const struct invocation *invocation, const struct config *config,
                  struct error *error)
{
    if (!check_usage(invocation, config, error)) {
        return false;
    }
    struct lessons lessons = {.config = config, .out = stdout};
    bool done;
    if (invocation->flags[FLAG_EVENT]) {
        done = teach_event(&lessons, invocation, error);
    } else {
        done = teach_lessons(&lessons, invocation, error);
    }
    lessons_free(&lessons);
    return done;
}

const struct subcommand teach_command = {
    .name = "teach",
    .operands = "[NAME VALUE [PICTURE...]]",
    .help = "Teach what a picture or the live frame shows, or review what was taught.",
    .max_operands = INT_MAX,
    .flags =
        {
            [FLAG_LABELS] = {"labels", "FILE.csv",
                             "Teach each row of a CSV file with the columns file,name,value."},
            [FLAG_TEST] = {"test", "FILE.csv",
                           "Score the answers against such a file, and teach nothing."},
            [FLAG_EVENT] = {"event", "ID",
                            "Teach what crossed a line in this event, as in --event 812 car."},
        },
    .run = teach,
};
