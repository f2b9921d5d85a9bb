#include "cli/teach/gather.h"

#include "camera/survey.h"
#include "cli/progress.h"
#include "daemon/control.h"

#include <stdlib.h>
#include <string.h>

static bool ignore_report(void *context, struct report *report, struct error *error)
{
    (void)context;
    (void)report;
    (void)error;
    return true;
}

static bool read_picture(struct camera *camera, const char *path, struct error *error)
{
    const struct source_request request = camera_source_request(camera->request.settings, path);
    if (!camera_restart(camera, &request, error)) {
        return false;
    }
    enum source_status status = SOURCE_WAITING;
    while (status != SOURCE_FRAME) {
        if (!camera_step(camera, INFINITY, &status, error) || status == SOURCE_FAILED ||
            status == SOURCE_CORRUPT) {
            return false;
        }
        if (status == SOURCE_END) {
            return error_set(error, EX_DATAERR, "%s: there is no frame in it", path);
        }
        if (status == SOURCE_LAYOUT && !camera_take_layout(camera, error)) {
            return error_prefix(error, "%s", path);
        }
    }
    return camera_finish(camera, error);
}

static int compare_lessons(const void *first, const void *second)
{
    const struct lesson *a = first, *b = second;
    const int order = strcmp(a->picture, b->picture);
    if (order != 0) {
        return order;
    }
    return a->line - b->line;
}

// How many of the lessons, from this one on, have its picture.
static int count_alike(const struct lessons *lessons, int first)
{
    int end = first;
    while (end < lessons->count &&
           strcmp(lessons->items[end].picture, lessons->items[first].picture) == 0) {
        end++;
    }
    return end - first;
}

// The lessons all have the same picture.
static bool show_picture(struct camera *camera, struct lesson *lessons, int count,
                         enum gather_purpose purpose, struct error *error)
{
    struct frame_copy frame = {0};
    if (purpose == GATHER_TO_LEARN && survey_is_needed(lessons, count)) {
        camera->copy = &frame;
    }
    bool shown = read_picture(camera, lessons->picture, error) &&
                 camera_observe(camera, lessons, count, error);
    camera->copy = NULL;
    if (shown && frame.taken) {
        shown = survey_frame(camera->request.settings, camera->request.schema, &frame, lessons,
                             count, error);
    }
    free(frame.data);
    return shown;
}

bool gather_from_pictures(struct lessons *lessons, enum gather_purpose purpose, struct error *error)
{
    qsort(lessons->items, lessons->count, sizeof *lessons->items, compare_lessons);
    const struct camera_request request = {&lessons->config->camera, &lessons->config->schema,
                                           .on_report = ignore_report};
    struct progress progress = progress_make(1);
    progress_next_input(&progress);
    struct camera camera;
    bool working = camera_open(&camera, &request, error);
    for (int done = 0; working && done < lessons->count;) {
        struct lesson *first = &lessons->items[done];
        const int count = count_alike(lessons, done);
        working = show_picture(&camera, first, count, purpose, error);
        if (!working) {
            lessons_blame(lessons, first->line, error);
        }
        done += count;
        progress_update(&progress, done, lessons->count);
    }
    progress_clear(&progress);
    camera_close(&camera);
    return working;
}

static bool take_samples(struct lessons *lessons, const json_t *samples, struct error *error)
{
    for (int i = 0; i < lessons->count; i++) {
        const struct lesson *lesson = &lessons->items[i];
        const char *path = lessons->config->schema.values[lesson->index].path;
        if (!json_to_bytes(json_object_get(samples, path), lesson->sample,
                           lesson->learner->sample_size)) {
            return error_set(error, EX_CONFIG, "the daemon does not have %s; reload it", path);
        }
    }
    return true;
}

bool gather_from_daemon(struct lessons *lessons, const char *name, const char *value,
                        struct error *error)
{
    if (!lessons_need_picture(lessons)) {
        return true;
    }
    json_t *request = json_pack("{ss so so}", "command", "observe", "name", json_from_text(name),
                                "value", json_from_text(value));
    json_t *reply = control_ask_queued(lessons->config, request, error);
    if (!reply) {
        return false;
    }
    const bool taken = take_samples(lessons, json_object_get(reply, "samples"), error);
    json_decref(reply);
    return taken;
}
