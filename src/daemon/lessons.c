#include "daemon/lessons.h"

#include "base/owner.h"
#include "base/spelling.h"
#include "camera/learners.h"
#include "history/events.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static struct learner_context context_for(const struct lessons *lessons,
                                          const struct learner_entry *entry)
{
    return (struct learner_context){
        .settings = entry->settings,
        .schema = &lessons->config->schema,
        .folder = lessons->config->examples,
        .labels_file = lessons->file,
        .out = lessons->out,
    };
}

bool lessons_blame(const struct lessons *lessons, int line, struct error *error)
{
    if (line > 0) {
        error_prefix(error, "%s: line %d", lessons->file, line);
    }
    return false;
}

// --- From a name and a value to lessons

// One row of a labels file, or the operands of the command.
struct statement {
    const char *picture;
    int line;
    const char *name, *value;
};

static bool find_name(const struct learner *learner, const struct schema *schema, int index,
                      char name[SCHEMA_PATH_SIZE])
{
    return learner->name && learner->name(schema, index, name);
}

static bool refuse_name(const struct config *config, const char *name, struct error *error)
{
    const struct learner_list learners = learners_list(&config->camera);
    char nearest[SCHEMA_PATH_SIZE] = "";
    const char *noun = NULL;
    for (int i = 0; i < learners.count; i++) {
        for (int index = 0; index < config->schema.value_count; index++) {
            char other[SCHEMA_PATH_SIZE];
            if (find_name(learners.items[i].learner, &config->schema, index, other) &&
                (!nearest[0] ||
                 spelling_distance(name, other) < spelling_distance(name, nearest))) {
                memcpy(nearest, other, sizeof nearest);
                noun = learners.items[i].learner->noun;
            }
        }
    }
    if (schema_find_zone(&config->schema, name) >= 0) {
        return error_set(error, EX_USAGE,
                         "the zone \"%s\" has no classifier; add it to the `zones` of one", name);
    }
    if (!nearest[0]) {
        return error_set(error, EX_USAGE,
                         "nothing is called \"%.100s\"; this configuration has no name to teach",
                         name);
    }
    return error_set(error, EX_USAGE, "there is no %s \"%.100s\"; the nearest is \"%s\"",
                     noun ? noun : "value", name, nearest);
}

static void drop_from(struct lessons *lessons, int first)
{
    while (lessons->count > first) {
        lessons->count--;
        free(lessons->items[lessons->count].picture);
        free(lessons->items[lessons->count].sample);
    }
}

static bool append(struct lessons *lessons, const struct lesson *lesson, const char *picture,
                   struct error *error)
{
    if (lessons->count == lessons->capacity) {
        const int capacity = 2 * lessons->capacity + 1;
        struct lesson *items = reallocarray(lessons->items, capacity, sizeof *items);
        if (!items) {
            return error_no_memory(error);
        }
        lessons->items = items;
        lessons->capacity = capacity;
    }
    struct lesson *added = &lessons->items[lessons->count++];
    *added = *lesson;
    added->sample = calloc(1, MAX(lesson->learner->sample_size, 1));
    if (picture) {
        added->needs_picture = true;
        added->picture = strdup(picture);
    }
    if (!added->sample || (picture && !added->picture)) {
        return error_no_memory(error);
    }
    return true;
}

// Adds a lesson for each of one learner's values that is named. `flags` are for fnmatch().
static bool add_matching(struct lessons *lessons, const struct learner_entry *entry,
                         const struct statement *statement, int flags, struct error *error)
{
    const struct learner_context context = context_for(lessons, entry);
    for (int index = 0; index < context.schema->value_count; index++) {
        char name[SCHEMA_PATH_SIZE];
        if (!find_name(entry->learner, context.schema, index, name)) {
            continue;
        }
        if (fnmatch(statement->name, name, flags) != 0 &&
            strcmp(statement->name, context.schema->values[index].path) != 0) {
            continue;
        }
        struct lesson lesson = {entry->learner, index, .needs_picture = true,
                                .line = statement->line, .answer = NAN};
        if (!entry->learner->parse(&context, statement->value, &lesson, error)) {
            error->code = EX_USAGE;
            return false;
        }
        if (!append(lessons, &lesson, statement->picture, error)) {
            return false;
        }
    }
    return true;
}

// Several learners may know the same name. The first that accepts the value gets the lesson. If
// none does, the first refusal is reported.
static bool add_statement(struct lessons *lessons, const struct statement *statement,
                          struct error *error)
{
    // Two names may differ only in their letter case, so an exact match comes first.
    static const int flags[] = {0, FNM_CASEFOLD};
    const struct learner_list learners = learners_list(&lessons->config->camera);
    const int before = lessons->count;
    for (size_t pass = 0; pass < COUNT_OF(flags); pass++) {
        bool refused = false;
        for (int i = 0; i < learners.count; i++) {
            struct error refusal;
            if (!add_matching(lessons, &learners.items[i], statement, flags[pass], &refusal)) {
                drop_from(lessons, before);
                if (!refused) {
                    *error = refusal;
                }
                refused = true;
            }
            if (lessons->count > before) {
                return true;
            }
        }
        if (refused) {
            return false;
        }
    }
    return refuse_name(lessons->config, statement->name, error);
}

bool lessons_add(struct lessons *lessons, const char *picture, int line, const char *name,
                 const char *value, struct error *error)
{
    if (add_statement(lessons, &(struct statement){picture, line, name, value}, error)) {
        return true;
    }
    if (lessons->file && error->code == EX_USAGE) {
        error->code = EX_DATAERR;
    }
    return lessons_blame(lessons, line, error);
}

void lessons_free(struct lessons *lessons)
{
    drop_from(lessons, 0);
    free(lessons->items);
}

bool lessons_need_picture(const struct lessons *lessons)
{
    for (int i = 0; i < lessons->count; i++) {
        if (lessons->items[i].needs_picture) {
            return true;
        }
    }
    return false;
}

// --- Giving each learner its lessons

bool lessons_learn(struct lessons *lessons, struct error *error)
{
    const struct learner_list learners = learners_list(&lessons->config->camera);
    for (int i = 0; i < learners.count; i++) {
        const struct learner *learner = learners.items[i].learner;
        const struct learner_context context = context_for(lessons, &learners.items[i]);
        const int count = learners_bring_to_front(learner, lessons->items, lessons->count);
        if (count == 0) {
            continue;
        }
        owner_adopt(context.folder);
        const bool learned = learner->learn(&context, lessons->items, count, error);
        owner_restore();
        if (!learned) {
            return false;
        }
        if (learner->reloads) {
            lessons->needs_reload = true;
        }
    }
    return true;
}

bool lessons_learn_event(struct lessons *lessons, int64_t id, const char *value,
                         struct error *error)
{
    const struct learner_list learners = learners_list(&lessons->config->camera);
    for (int i = 0; i < learners.count; i++) {
        const struct learner *learner = learners.items[i].learner;
        if (!learner->learn_event) {
            continue;
        }
        const struct learner_context context = context_for(lessons, &learners.items[i]);
        json_t *event = history_find_event(lessons->config->folder.path, id, error);
        if (!event) {
            return false;
        }
        owner_adopt(context.folder);
        const bool learned = learner->learn_event(&context, event, value, error);
        owner_restore();
        json_decref(event);
        lessons->needs_reload = learned && learner->reloads;
        return learned;
    }
    return error_set(error, EX_CONFIG,
                     "nothing in this configuration learns from events; it needs `motion`");
}

bool lessons_review(struct lessons *lessons, struct error *error)
{
    const struct learner_list learners = learners_list(&lessons->config->camera);
    for (int i = 0; i < learners.count; i++) {
        const struct learner *learner = learners.items[i].learner;
        const struct learner_context context = context_for(lessons, &learners.items[i]);
        const int count = learners_bring_to_front(learner, lessons->items, lessons->count);
        const bool wanted = learner->review && (count > 0 || lessons->count == 0);
        if (wanted && !learner->review(&context, lessons->items, count, error)) {
            return false;
        }
    }
    return true;
}

static void score_numbers(const struct learner_context *context, const struct lesson *lessons,
                          int count)
{
    int known = 0;
    double errors = 0;
    for (const struct lesson *lesson = lessons; lesson < lessons + count; lesson++) {
        char name[SCHEMA_PATH_SIZE];
        lesson->learner->name(context->schema, lesson->index, name);
        if (isnan(lesson->answer)) {
            learner_say(context, "line %d, %s: %s is %.12g, but %s", lesson->line, lesson->picture,
                        name, lesson->truth, lesson->reason ? lesson->reason : "it is unknown");
        } else {
            learner_say(context, "line %d, %s: %s is %.12g, and camstat says %.12g", lesson->line,
                        lesson->picture, name, lesson->truth, lesson->answer);
            errors += fabs(lesson->answer - lesson->truth);
            known++;
        }
    }
    if (known > 0) {
        learner_say(context, "the mean error is %.4g, with %d of %d unknown", errors / known,
                    count - known, count);
    }
}

void lessons_score(struct lessons *lessons)
{
    const struct learner_list learners = learners_list(&lessons->config->camera);
    for (int i = 0; i < learners.count; i++) {
        const struct learner *learner = learners.items[i].learner;
        const struct learner_context context = context_for(lessons, &learners.items[i]);
        const int count = learners_bring_to_front(learner, lessons->items, lessons->count);
        if (count > 0 && learner->score) {
            learner->score(&context, lessons->items, count);
        } else {
            score_numbers(&context, lessons->items, count);
        }
    }
}
