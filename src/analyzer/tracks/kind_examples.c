#include "analyzer/tracks/kind_examples.h"

#include "analyzer/tracks/counting.h"
#include "base/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FORMAT_VERSION = 1 };

// Reads an example, which is its event with the kind that was taught.
static bool read_example(const json_t *example, struct passage *passage)
{
    const char *kind = json_string_value(json_object_get(example, "kind"));
    if (!kind || !option_is_name(kind) || strlen(kind) >= sizeof passage->kind) {
        return false;
    }
    *passage = (struct passage){0};
    snprintf(passage->kind, sizeof passage->kind, "%s", kind);
    return counting_read_event(example, passage);
}

static bool are_examples(const json_t *examples)
{
    struct passage passage;
    for (size_t i = 0; i < json_array_size(examples); i++) {
        if (!read_example(json_array_get(examples, i), &passage)) {
            return false;
        }
    }
    return json_is_array(examples);
}

// Returns a new array of examples that can all be read, or NULL.
static json_t *read_examples(const char *path, struct error *error)
{
    if (access(path, R_OK) != 0) {
        if (errno == ENOENT) {
            return json_array();
        }
        error_set(error, EX_NOINPUT, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    json_t *file = json_load_file(path, 0, NULL);
    const json_int_t version = json_integer_value(json_object_get(file, "version"));
    json_t *examples = json_incref(json_object_get(file, "examples"));
    json_decref(file);
    if (version == FORMAT_VERSION && are_examples(examples)) {
        return examples;
    }
    json_decref(examples);
    if (version > FORMAT_VERSION) {
        error_set(error, EX_DATAERR, "%s is from a later camstat; upgrade this one", path);
    } else {
        error_set(error, EX_DATAERR, "%s is damaged; restore it, or delete it and teach again",
                  path);
    }
    return NULL;
}

static void fit_examples(struct kind_model *model, const json_t *examples)
{
    for (size_t i = 0; i < json_array_size(examples); i++) {
        struct passage passage;
        read_example(json_array_get(examples, i), &passage);
        kinds_add(model, &passage);
    }
    kinds_fit(model);
}

bool kind_examples_load(const char *path, struct kind_model *model, struct error *error)
{
    json_t *examples = read_examples(path, error);
    if (!examples) {
        return false;
    }
    fit_examples(model, examples);
    json_decref(examples);
    return true;
}

// --- Teaching

static void find_path(const struct learner_context *context, char path[PATH_MAX])
{
    path[0] = '\0';
    if (context->folder[0]) {
        snprintf(path, PATH_MAX, "%s/" KIND_EXAMPLES_FILE, context->folder);
    }
}

static bool write_examples(const struct learner_context *context, const char *path,
                           json_t *examples, struct error *error)
{
    json_t *file = json_pack("{si sO}", "version", FORMAT_VERSION, "examples", examples);
    char *text = json_dumps(file, JSON_INDENT(1) | JSON_REAL_PRECISION(6));
    json_decref(file);
    if (!text) {
        return error_no_memory(error);
    }
    const bool written =
        file_make_folders(context->folder) && file_replace(path, text, strlen(text));
    const int cause = errno;
    free(text);
    if (!written) {
        return error_set(error, EX_CANTCREAT, "cannot write %s: %s", path, strerror(cause));
    }
    return true;
}

// Takes out what the same event was taught before. Ids start again with a new database, so the
// crossing must be the same too.
static void forget_event(json_t *examples, const json_t *event)
{
    struct passage taught = {0};
    counting_read_event(event, &taught);
    for (size_t i = json_array_size(examples); i-- > 0;) {
        const json_t *example = json_array_get(examples, i);
        struct passage known = {0};
        read_example(example, &known);
        if (json_equal(json_object_get(example, "id"), json_object_get(event, "id")) &&
            known.size == taught.size) {
            json_array_remove(examples, i);
        }
    }
}

static bool add_example(json_t *examples, const json_t *event, const char *kind,
                        struct error *error)
{
    if (json_array_size(examples) >= MAX_KIND_EXAMPLES) {
        return error_set(error, EX_DATAERR,
                         "there are %d examples of kinds, which is the most; teach some to be "
                         "\"" KIND_UNKNOWN "\" first",
                         MAX_KIND_EXAMPLES);
    }
    json_t *example = json_deep_copy(event);
    json_object_set_new(example, "kind", json_string(kind));
    if (json_array_append_new(examples, example) != 0) {
        return error_no_memory(error);
    }
    return true;
}

static bool is_counted_apart(const struct schema *schema, const char *kind)
{
    for (int i = 0; i < schema->value_count; i++) {
        const char *counted = schema->values[i].field->mover_kind;
        if (counted && strcmp(counted, kind) == 0) {
            return true;
        }
    }
    return false;
}

static void say_kind(const struct learner_context *context, const struct kind_model *model,
                     const char *kind)
{
    int count = 0;
    int recognised = 0;
    for (int i = 0; i < model->count; i++) {
        if (strcmp(model->examples[i].kind, kind) == 0) {
            const char *judged = kinds_judge_example(model, i);
            count++;
            recognised += judged && strcmp(judged, kind) == 0;
        }
    }
    if (count == 1) {
        learner_say(context, "%s: 1 crossing; teach about five", kind);
    } else {
        learner_say(context, "%s: %d crossings, of which the others would recognise %d", kind,
                    count, recognised);
    }
    if (strcmp(kind, KIND_NONE) != 0 && !is_counted_apart(context->schema, kind)) {
        learner_say(context, "To count it apart, add \"%s\" to motion.kinds.", kind);
    }
}

static bool review(const struct learner_context *context, const struct lesson *lessons, int count,
                   struct error *error)
{
    (void)lessons;
    (void)count;
    char path[PATH_MAX];
    find_path(context, path);
    struct kind_model *model = calloc(1, sizeof *model);
    if (!model) {
        return error_no_memory(error);
    }
    const bool loaded = kind_examples_load(path, model, error);
    for (int i = 0; i < model->count; i++) {
        int first = 0;
        while (strcmp(model->examples[first].kind, model->examples[i].kind) != 0) {
            first++;
        }
        if (first == i) {
            say_kind(context, model, model->examples[i].kind);
        }
    }
    free(model);
    return loaded;
}

static bool check_lesson(const struct learner_context *context, const json_t *event,
                         const char *kind, struct error *error)
{
    if (!json_object_get(event, "line")) {
        return error_set(error, EX_DATAERR,
                         "that event is no crossing of a line, and only those have kinds");
    }
    if (!counting_read_event(event, &(struct passage){0})) {
        return error_set(
            error, EX_DATAERR,
            "that crossing was recorded without its size and speed; teach a newer one");
    }
    if (!option_is_name(kind) || strlen(kind) >= KIND_NAME_SIZE) {
        return error_set(error, EX_USAGE,
                         "a kind has at most %d letters, digits, _ and -, such as \"car\"",
                         KIND_NAME_SIZE - 1);
    }
    if (!context->folder[0]) {
        return error_set(error, EX_CANTCREAT,
                         "this camera has no state folder to keep examples in");
    }
    return true;
}

static bool learn_event(const struct learner_context *context, const json_t *event,
                        const char *kind, struct error *error)
{
    if (!check_lesson(context, event, kind, error)) {
        return false;
    }
    char path[PATH_MAX];
    find_path(context, path);
    json_t *examples = read_examples(path, error);
    if (!examples) {
        return false;
    }
    forget_event(examples, event);
    bool learned = true;
    if (strcmp(kind, KIND_UNKNOWN) != 0) {
        learned = add_example(examples, event, kind, error);
    }
    if (learned) {
        learned = write_examples(context, path, examples, error);
    }
    json_decref(examples);
    if (!learned) {
        return false;
    }
    return review(context, NULL, 0, error);
}

const struct learner kind_learner = {.learn_event = learn_event, .reloads = true, .review = review};
