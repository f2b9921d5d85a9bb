#include "cli/teach/gather.h"

#include "analyzer/classifier/classifiers.h"
#include "camera/camera.h"
#include "cli/progress.h"
#include "daemon/control.h"

#include <stdlib.h>
#include <string.h>

struct gathering {
    struct camera camera;
    struct lesson *first, *end; // those of the picture being read
};

static bool take_patches(void *context, struct report *report, struct error *error)
{
    (void)error;
    const struct gathering *gathering = context;
    struct classifiers *classifiers =
        analyzers_resources(gathering->camera.analyzers, &classes_analyzer);
    for (struct lesson *lesson = gathering->first; lesson < gathering->end; lesson++) {
        classifiers_latest(classifiers, lesson->zone, &lesson->patch);
        const char *zone = report->schema->zones[lesson->zone].name;
        const double class = report->values[schema_find_class(report->schema, zone)];
        lesson->answer = isnan(class) ? NO_CLASS : (int)class;
        const struct verdict verdict =
            classifiers_judge(classifiers, lesson->classifier, lesson->zone, &lesson->patch);
        lesson->reason = certainty_reasons[verdict.certainty];
    }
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
    if (a->zone != b->zone) {
        return a->zone - b->zone;
    }
    return a->line - b->line;
}

bool gather_from_pictures(struct lessons *lessons, struct error *error)
{
    qsort(lessons->items, lessons->count, sizeof *lessons->items, compare_lessons);
    const struct lesson *last = lessons->items + lessons->count;
    struct gathering gathering = {.end = lessons->items};
    const struct camera_request request = {&lessons->config->camera, &lessons->config->schema,
                                           .context = &gathering, .on_report = take_patches};
    struct progress progress = progress_make(1);
    progress_next_input(&progress);
    bool working = camera_open(&gathering.camera, &request, error);
    while (working && gathering.end < last) {
        const struct lesson *first = gathering.first = gathering.end;
        while (gathering.end < last && strcmp(gathering.end->picture, first->picture) == 0) {
            gathering.end++;
        }
        working = read_picture(&gathering.camera, first->picture, error);
        if (!working) {
            lessons_blame(lessons, first->line, error);
        }
        progress_update(&progress, gathering.end - lessons->items, lessons->count);
    }
    progress_clear(&progress);
    camera_close(&gathering.camera);
    return working;
}

bool gather_from_daemon(struct lessons *lessons, struct error *error)
{
    bool working = true;
    for (struct lesson *lesson = lessons->items;
         working && lesson < lessons->items + lessons->count; lesson++) {
        const char *zone = lessons->config->schema.zones[lesson->zone].name;
        json_t *reply = control_ask(lessons->config,
                                    json_pack("{ss ss}", "command", "patch", "zone", zone), error);
        const char *digits = json_string_value(json_object_get(reply, "patch"));
        for (size_t i = 0; digits && i < MIN(strlen(digits) / 2, sizeof lesson->patch); i++) {
            const char level[] = {digits[2 * i], digits[2 * i + 1], '\0'};
            lesson->patch.pixels[i / 3][i % 3] = (uint8_t)strtoul(level, NULL, 16);
        }
        working = reply;
        json_decref(reply);
    }
    return working;
}
