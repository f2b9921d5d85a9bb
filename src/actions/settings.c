#include "actions/settings.h"

#include "base/text.h"

#include <string.h>

static const struct option_spec trigger = {.type = OPTION_TEXT, .size = 2 * OPTION_NAME_SIZE};

// An argument is often a secret, such as the topic of a phone. This also keeps actions from the
// page and its edits; see config/lists.h.
static const struct option_spec word = {
    .type = OPTION_TEXT, .size = OPTION_PATH_SIZE, .secret = true};

static const struct option_spec options[] = {
    {OPTION(struct action_settings, name, NAME), .required = true,
     .help = "The action's name in the log, `camstat status` and the page."},
    {OPTION(struct action_settings, on, LIST), OPTION_ITEMS(struct action_triggers, &trigger),
     .min = 1, .required = true,
     .help = "What triggers the action: a state turning on, a line being crossed, or a zone "
             "changing class. Give their names. \"door.in\" selects one direction, \"door.car\" "
             "one kind, and \"gate.open\" one class."},
    {OPTION(struct action_settings, command, LIST), OPTION_ITEMS(struct action_words, &word),
     .min = 1, .required = true, .secret = true,
     .help = "A program and its arguments, run with no shell. The event comes on its stdin."},
    {OPTION(struct action_settings, picture, BOOL),
     .help = "Whether the command gets the event's picture, at the path in $CAMSTAT_PICTURE."},
    {OPTION(struct action_settings, timeout, REAL), .initial = 30, .min = 0.1, .max = 3600,
     .help = "Seconds after which the command is killed, and counts as failed."},
};

static bool check(const void *settings, struct option_problem *problem)
{
    const struct action_settings *action = settings;
    if (!action->command.items[0][0]) {
        return option_refuse(problem, "command", "must start with the name of a program");
    }
    return true;
}

static const struct option_table table = {OPTION_TABLE(options), .check = check};

const struct option_spec action_option = {
    .type = OPTION_GROUP, .size = sizeof(struct action_settings), .table = &table};

// What narrows a trigger: a line's direction or a zone's class. NULL if the value has none.
static const char *detail_of(const struct field *field, double number)
{
    if (field->name_key) {
        return field->name;
    }
    if (field->labels && !field_is_state(field)) {
        return field_label(field, number);
    }
    return NULL;
}

// If the first part of the text is this name, returns what follows that and its dot.
// Otherwise NULL.
static const char *after_part(const char *text, const char *name)
{
    const size_t length = strlen(name);
    if (strncmp(text, name, length) != 0) {
        return NULL;
    }
    if (text[length] == '.' && text[length + 1]) {
        return text + length + 1;
    }
    return text[length] ? NULL : "";
}

// A trigger is a subject, then a kind for the counter of a kind, and then perhaps a detail.
static bool matches(const char *text, const struct schema_value *value, double number)
{
    const struct field *field = value->field;
    if (!field->event && !field->mover_kind) {
        return false;
    }
    const char *rest = after_part(text, schema_subject(value));
    if (rest && field->mover_kind) {
        rest = after_part(rest, field->mover_kind);
    }
    if (!rest) {
        return false;
    }
    const char *detail = detail_of(field, number);
    return !rest[0] || (detail && strcmp(rest, detail) == 0);
}

bool action_is_triggered(const struct action_settings *action, const struct schema_value *value,
                         double number)
{
    if (field_is_state(value->field) && number != STATE_ON) {
        return false;
    }
    for (int i = 0; i < action->on.count; i++) {
        if (matches(action->on.items[i], value, number)) {
            return true;
        }
    }
    return false;
}

static bool can_match(const char *text, const struct schema *schema)
{
    for (int i = 0; i < schema->value_count; i++) {
        const struct schema_value *value = &schema->values[i];
        const char *const *labels = value->field->labels;
        for (int label = 0; label == 0 || (labels && labels[label]); label++) {
            if (matches(text, value, label)) {
                return true;
            }
        }
    }
    return false;
}

// The user's own names come first, since the list may be cut.
static void list_triggers(const struct schema *schema, struct text *list)
{
    const char *last = "";
    for (int faults = 0; faults <= 1; faults++) {
        for (int i = 0; i < schema->value_count; i++) {
            const struct schema_value *value = &schema->values[i];
            if (value->field->event && value->field->fault == faults &&
                strcmp(schema_subject(value), last) != 0) {
                last = schema_subject(value);
                text_printf(list, "%s%s", list->length > 0 ? ", " : "", last);
            }
        }
    }
    if (list->length == 0) {
        text_add(list, "none");
    }
}

bool actions_check(const struct action_list *list, const struct schema *schema,
                   struct option_problem *problem)
{
    for (int i = 0; i < list->count; i++) {
        const struct action_settings *action = &list->items[i];
        for (int at = 0; at < action->on.count; at++) {
            if (can_match(action->on.items[at], schema)) {
                continue;
            }
            char key[48], names[256];
            snprintf(key, sizeof key, "actions.[%d].on.[%d]", i, at);
            struct text text = text_over(names, sizeof names);
            list_triggers(schema, &text);
            return option_refuse(
                problem, key,
                "the action \"%s\" runs on \"%s\", which is no state, line or zone "
                "with classes, nor one of their directions, kinds or classes; this camera "
                "has %s",
                action->name, action->on.items[at], names);
        }
    }
    return true;
}

bool actions_want_pictures(const struct action_list *list)
{
    for (int i = 0; i < list->count; i++) {
        if (list->items[i].picture) {
            return true;
        }
    }
    return false;
}
