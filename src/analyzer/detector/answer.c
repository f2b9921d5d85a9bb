#include "analyzer/detector/answer.h"

#include "base/json.h"

#include <string.h>

// A box may hang over the picture's border by this share of it. One that goes further is in pixels.
static const double FURTHEST_OUTSIDE = 1;

static bool is_label(const char *wanted, const char *name)
{
    for (; *wanted; wanted++, name++) {
        if (*wanted != *name && !(*wanted == '_' && *name == ' ')) {
            return false;
        }
    }
    return *name == '\0';
}

int label_list_find(const struct label_list *labels, const char *name)
{
    for (int i = 0; i < labels->count; i++) {
        if (is_label(labels->items[i], name)) {
            return i;
        }
    }
    return -1;
}

static void insert_by_score(struct detections *detections, struct found_box detection)
{
    int place = detections->count;
    while (place > 0 && detections->items[place - 1].score < detection.score) {
        place--;
    }
    if (place == MAX_DETECTIONS) {
        return;
    }
    detections->count = MIN(detections->count + 1, MAX_DETECTIONS);
    memmove(&detections->items[place + 1], &detections->items[place],
            (detections->count - 1 - place) * sizeof detection);
    detections->items[place] = detection;
}

static bool add_item(struct detections *detections, json_t *item, const struct label_list *labels,
                     struct error *error)
{
    const char *label;
    double score;
    double edges[4];
    if (json_unpack(item, "{s:s s:F s:[FFFF!]}", "label", &label, "score", &score, "box", &edges[0],
                    &edges[1], &edges[2], &edges[3]) != 0) {
        return error_set(error, EX_PROTOCOL,
                         "gave an item without a `label`, a `score` and a `box` of four numbers");
    }
    if (score < 0 || score > 1) {
        return error_set(error, EX_PROTOCOL, "gave a score that is not in 0..1");
    }
    for (size_t i = 0; i < COUNT_OF(edges); i++) {
        if (edges[i] < -FURTHEST_OUTSIDE || edges[i] > 1 + FURTHEST_OUTSIDE) {
            return error_set(error, EX_PROTOCOL,
                             "gave a box far outside the picture, whose sides run from 0 to 1");
        }
        edges[i] = CLAMP(edges[i], 0, 1);
    }
    const struct found_box detection = {
        label_list_find(labels, label),
        (float)score,
        {(float)edges[0], (float)edges[1], (float)edges[2], (float)edges[3]},
    };
    const struct box box = detection.box;
    if (detection.label >= 0 && box.left < box.right && box.top < box.bottom) {
        insert_by_score(detections, detection);
    }
    return true;
}

bool answer_parse(const char *line, size_t length, const struct label_list *labels,
                  struct detections *detections, struct error *error)
{
    detections->count = 0;
    json_t *list = json_loadb(line, length, 0, NULL);
    bool good = json_is_array(list);
    if (!good) {
        error_set(error, EX_PROTOCOL,
                  "wrote a line that is not a JSON list; its other messages belong on stderr");
    }
    for (size_t i = 0; good && i < json_array_size(list); i++) {
        good = add_item(detections, json_array_get(list, i), labels, error);
    }
    json_decref(list);
    return good;
}
