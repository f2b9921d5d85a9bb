#include "daemon/teaching.h"

#include "analyzer/classifier/gallery.h"
#include "daemon/control.h"
#include "daemon/observation.h"

// As in a labels file, a classifier's lesson may call its name a zone, and its value a class.
static const char *text_at(const json_t *request, const char *key, const char *other_key)
{
    const char *text = json_string_value(json_object_get(request, key));
    if (!text) {
        text = json_string_value(json_object_get(request, other_key));
    }
    return text;
}

static bool gather(struct daemon_context *context, struct lessons *lessons, const json_t *request,
                   struct error *error)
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
    struct config *config = instance_hold_config(running, context);
    struct lessons lessons = {.config = config, .out = out};
    struct error error;
    const bool learned =
        gather(context, &lessons, request, &error) && lessons_learn(&lessons, &error);
    if (lessons.needs_reload) {
        context_ask(context, &context->reloads);
    }
    lessons_free(&lessons);
    config_free(config);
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
    struct config *config = instance_hold_config(running, context);
    struct lessons lessons = {.config = config};
    struct error error;
    json_t *reply;
    if (gather(context, &lessons, request, &error)) {
        reply = json_pack("{so}", "samples", samples_json(&lessons));
    } else if (lessons.count == 0) {
        // `camstat teach` has checked the name and the value against the configuration's file.
        reply =
            control_refusal(EX_CONFIG, "the daemon needs a reload, since for it %s", error.message);
    } else {
        reply = control_refusal(error.code, "%s", error.message);
    }
    lessons_free(&lessons);
    config_free(config);
    return reply;
}
