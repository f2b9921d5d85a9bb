#include "daemon/teaching.h"

#include "analyzer/classifier/gallery.h"
#include "daemon/control.h"
#include "daemon/observation.h"

enum { MOST_ATTEMPTS = 3 };

// As in a labels file, a classifier's lesson may call its name a zone, and its value a class.
static const char *text_at(const json_t *request, const char *key, const char *other_key)
{
    const char *text = json_string_value(json_object_get(request, key));
    if (!text) {
        text = json_string_value(json_object_get(request, other_key));
    }
    return text;
}

static bool gather_once(struct daemon_context *context, struct lessons *lessons,
                        const json_t *request, struct error *error)
{
    const char *name = text_at(request, "name", "zone");
    const char *value = text_at(request, "value", "class");
    if (!name || !value) {
        return error_set(error, EX_USAGE, "a lesson needs its `name` and its `value`, as text");
    }
    if (!lessons_add(lessons, NULL, 0, name, value, error)) {
        return false;
    }
    if (!lessons_need_picture(lessons)) {
        return true;
    }
    return observation_make(context, lessons, error);
}

// Starts lessons on the running configuration, which they hold until end_lessons().
static void begin_lessons(struct daemon_context *context, const struct instance *running,
                          struct lessons *lessons, FILE *out)
{
    *lessons = (struct lessons){.config = instance_hold_config(running, context), .out = out};
}

static void end_lessons(struct lessons *lessons)
{
    lessons_free(lessons);
    config_free((struct config *)lessons->config);
}

// A reload that an earlier lesson caused may replace the configuration while this one waits for its
// frame. The lesson is then tried again, and not refused.
static bool gather(struct daemon_context *context, const struct instance *running,
                   struct lessons *lessons, const json_t *request, struct error *error)
{
    for (int attempt = 1; !gather_once(context, lessons, request, error); attempt++) {
        if (error->code != EX_TEMPFAIL || attempt == MOST_ATTEMPTS) {
            return false;
        }
        end_lessons(lessons);
        begin_lessons(context, running, lessons, lessons->out);
    }
    return true;
}

static bool learn(struct daemon_context *context, const struct instance *running,
                  struct lessons *lessons, const json_t *request, struct error *error)
{
    const json_t *event = json_object_get(request, "event");
    if (!event) {
        return gather(context, running, lessons, request, error) && lessons_learn(lessons, error);
    }
    const char *value = json_string_value(json_object_get(request, "value"));
    if (!json_is_integer(event) || !value) {
        return error_set(error, EX_USAGE, "give the `event` as its id, and the `value` as text");
    }
    return lessons_learn_event(lessons, json_integer_value(event), value, error);
}

json_t *teaching_gallery(struct daemon_context *context, const struct instance *running,
                         json_t *request)
{
    struct config *config = instance_hold_config(running, context);
    struct error error;
    json_t *reply = gallery_answer(&config->camera.analyzers.classes.classifiers,
                                   context->review_queue, request, &error);
    config_free(config);
    if (!reply) {
        return control_refusal(error.code, "%s", error.message);
    }
    return reply;
}

json_t *teaching_teach(struct daemon_context *context, const struct instance *running,
                       json_t *request)
{
    if (json_object_get(request, "doubt")) {
        return teaching_gallery(context, running, request);
    }
    char said[4 * KIB] = "";
    FILE *out = fmemopen(said, sizeof said - 1, "w");
    if (!out) {
        return control_refusal(EX_OSERR, "memory is short");
    }
    struct lessons lessons;
    begin_lessons(context, running, &lessons, out);
    struct error error;
    const bool learned = learn(context, running, &lessons, request, &error);
    if (lessons.needs_reload) {
        context_ask(context, &context->reloads);
    }
    end_lessons(&lessons);
    fclose(out);
    if (!learned) {
        return control_refusal(error.code, "%s", error.message);
    }
    return json_pack("{so}", "said", json_from_text(said));
}

static json_t *samples_json(const struct lessons *lessons)
{
    json_t *samples = json_object();
    for (int i = 0; i < lessons->count; i++) {
        const struct lesson *lesson = &lessons->items[i];
        json_object_set_new(samples, lessons->config->schema.values[lesson->index].path,
                            json_from_bytes(lesson->sample, lesson->learner->sample_size));
    }
    return samples;
}

json_t *teaching_observe(struct daemon_context *context, const struct instance *running,
                         json_t *request)
{
    struct lessons lessons;
    begin_lessons(context, running, &lessons, NULL);
    struct error error;
    json_t *reply;
    if (gather(context, running, &lessons, request, &error)) {
        reply = json_pack("{so}", "samples", samples_json(&lessons));
    } else if (lessons.count == 0) {
        // `camstat teach` has checked the name and the value against the configuration's file.
        reply = control_refusal(
            EX_CONFIG, "the daemon needs a reload, since in its configuration %s", error.message);
    } else {
        reply = control_refusal(error.code, "%s", error.message);
    }
    end_lessons(&lessons);
    return reply;
}
