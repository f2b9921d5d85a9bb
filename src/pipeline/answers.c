#include "pipeline/answers.h"

#include "base/hash.h"
#include "model/motion.h"
#include "model/scene.h"

#include <stdio.h>
#include <string.h>

// Each is a share of the value. Counts and pictures are exact on every device.
static const double EXACT = 0;
// Sums of real numbers are taken in another order, or in fixed point.
static const double ROUNDING = 1e-4;
// Devices round divisions and roots differently, which now and then adds or drops a keypoint.
static const double KEYPOINT_ROUNDING = 0.02;

// Means of keypoints are compared only if that share of them is at least this many keypoints.
static const double LEAST_ROUNDED_KEYPOINTS = 4;

// Stands for null in a sum.
static const double NO_VALUE = -1;

// The answer's index, or the count if there is none.
static int find(const struct answers *answers, const char *name, int frame)
{
    int i = 0;
    while (i < answers->count &&
           (answers->items[i].frame != frame || strcmp(answers->items[i].name, name) != 0)) {
        i++;
    }
    return i;
}

// Returns the answer that it has added to, or NULL if the list is full.
static struct answer *add(struct answers *answers, const struct report *report, const char *name,
                          double value, double share)
{
    const int index = find(answers, name, (int)report->frame);
    if (index == MAX_ANSWERS) {
        return NULL;
    }
    struct answer *answer = &answers->items[index];
    if (index == answers->count) {
        answers->count++;
        *answer = (struct answer){.frame = (int)report->frame};
        snprintf(answer->name, sizeof answer->name, "%s", name);
    }
    if (isfinite(value)) {
        answer->value += value;
        answer->tolerance += share * fabs(value);
    } else {
        answer->value += NO_VALUE;
    }
    return answer;
}

static bool is_keypoints(const char *metric)
{
    return strcmp(metric, "keypoints") == 0;
}

static void add_value(struct answers *answers, const struct report *report, int index)
{
    const struct schema_value *value = &report->schema->values[index];
    const struct field *field = value->field;
    char element[16] = "";
    if (field->list) {
        snprintf(element, sizeof element, ".%d", value->element);
    }
    char name[sizeof answers->items[0].name];
    snprintf(name, sizeof name, "%s.%s%s%s", value->metric, field->name, element,
             value->zone == WHOLE_FRAME ? "" : " in the zones");

    // The weights keep one zone's surplus from hiding the next one's shortfall.
    const int weight = value->zone == WHOLE_FRAME ? 1 : 1 + value->zone % 3;
    const double weighted = weight * report->values[index];
    if (!is_keypoints(value->metric)) {
        add(answers, report, name, weighted, field->whole ? EXACT : ROUNDING);
        return;
    }
    struct answer *answer = add(answers, report, name, weighted, KEYPOINT_ROUNDING);
    if (answer) {
        answer->tolerance += weight; // one keypoint, however few there are
    }
}

static void add_checksum(struct answers *answers, const struct report *report, const char *name,
                         uint64_t hash)
{
    add(answers, report, name, (uint32_t)(hash >> 32), EXACT);
}

static void add_picture(struct answers *answers, const struct report *report, const char *name,
                        struct picture picture, int width, int height)
{
    if (!picture.pixels) {
        return;
    }
    uint64_t hash = HASH_START;
    for (int y = 0; y < height; y++) {
        hash = hash_bytes(hash, picture.pixels + y * picture.stride, width);
    }
    add_checksum(answers, report, name, hash);
}

static void add_motion(struct answers *answers, const struct report *report)
{
    const struct motion *motion = report->motion;
    const struct {
        const char *name;
        const uint8_t *pixels;
    } planes[] = {
        {"the checksum of motion's picture", motion->picture},
        {"the checksum of motion's background", motion->background},
        {"the checksum of motion's margins", motion->margins},
        {"the checksum of motion's mask", motion->mask},
    };
    for (size_t i = 0; i < COUNT_OF(planes); i++) {
        add_picture(answers, report, planes[i].name,
                    (struct picture){planes[i].pixels, motion->stride}, motion->width,
                    motion->height);
    }
}

static void add_patches(struct answers *answers, const struct report *report)
{
    uint64_t hash = HASH_START;
    for (int i = 0; i < report->patches.count; i++) {
        const struct patch_slot *patch = &report->patches.items[i];
        const size_t pixel_bytes = sizeof patch->result->pixels[0] * patch->width * patch->height;
        hash = hash_bytes(hash, patch->result, sizeof *patch->result + pixel_bytes);
    }
    add_checksum(answers, report, "the checksum of the patches", hash);
}

// Means, since they change little if a device has one keypoint more.
static void add_points(struct answers *answers, const struct report *report,
                       const struct point_list *list)
{
    double places = 0;
    double sizes = 0;
    double descriptors = 0;
    int count = 0;
    struct point point = {0};
    for (size_t cursor = 0; list->next(list->owner, &cursor, &point); count++) {
        places += point.x + point.y;
        sizes += point.size;
        for (int i = 0; list->keys & POINT_DESCRIPTOR && i < DESCRIPTOR_LENGTH; i++) {
            descriptors += point.descriptor[i];
        }
    }
    // Among few keypoints, even a mean is moved by one.
    if (count == 0 ||
        (is_keypoints(list->metric) && count * KEYPOINT_ROUNDING < LEAST_ROUNDED_KEYPOINTS)) {
        return;
    }
    const char *const titles[] = {"place", "size", "descriptor"};
    const double sums[] = {places, sizes, descriptors};
    for (size_t i = 0; i < COUNT_OF(titles); i++) {
        char name[sizeof answers->items[0].name];
        snprintf(name, sizeof name, "the mean %s of %s", titles[i], list->metric);
        add(answers, report, name, sums[i] / count,
            is_keypoints(list->metric) ? 2 * KEYPOINT_ROUNDING : ROUNDING);
    }
}

void answers_add_report(struct answers *answers, const struct report *report)
{
    for (int i = 0; i < report->schema->value_count; i++) {
        if (report->fresh[i]) {
            add_value(answers, report, i);
        }
    }
    const struct scene *scene = report->scene;
    if (scene) {
        add_checksum(answers, report, "the checksum of health's scene",
                     hash_bytes(HASH_START, scene->cells, sizeof scene->cells));
    }
    if (report->motion) {
        add_motion(answers, report);
    }
    if (report->patches.count > 0) {
        add_patches(answers, report);
    }
    for (int i = 0; i < report->point_list_count; i++) {
        add_points(answers, report, &report->point_lists[i]);
    }
}

bool answers_compare(const struct answers *given, const struct answers *expected,
                     struct error *error)
{
    for (int i = 0; i < expected->count; i++) {
        const struct answer *right = &expected->items[i];
        const int index = find(given, right->name, right->frame);
        // What is missing follows from a count, which is compared too.
        if (index == given->count) {
            continue;
        }
        const double value = given->items[index].value;
        if (fabs(value - right->value) > right->tolerance) {
            return error_set(error, EX_UNAVAILABLE, "%s is %.10g, and should be %.10g", right->name,
                             value, right->value);
        }
    }
    return true;
}
