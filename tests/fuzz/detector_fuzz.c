// A detector's answers, one to a line. Each is refused with a reason or gives sound boxes, and the
// tracks that follow those stay finite.
#include "analyzer/tracks/detected.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct vector PICTURE = {480, 270};
static const double PERIOD = 0.1; // seconds

static void require(bool condition)
{
    if (!condition) {
        abort();
    }
}

static void check_boxes(const struct detections *answer, const struct label_list *labels)
{
    require(answer->count <= MAX_DETECTIONS);
    float most = 1;
    for (int i = 0; i < answer->count; i++) {
        const struct found_box *found = &answer->items[i];
        const struct box box = found->box;
        require(found->label >= 0 && found->label < labels->count);
        require(found->score >= 0 && found->score <= most);
        require(box.left >= 0 && box.left < box.right && box.right <= 1);
        require(box.top >= 0 && box.top < box.bottom && box.bottom <= 1);
        most = found->score;
    }
}

static void follow(struct detected_tracks *tracks, struct detections *answer,
                   const struct label_list *labels)
{
    for (int i = 0; i < answer->count; i++) {
        answer->items[i].box = box_scaled(answer->items[i].box, PICTURE);
    }
    detected_update(tracks, answer, PICTURE, &(uint32_t){0});
    for (int t = 0; t < tracks->count; t++) {
        const struct detected_track *track = &tracks->items[t];
        require(isfinite(vector_length(track->target.velocity)));
        require(detected_label(track) < labels->count);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct label_list labels;
    detected_list_labels(&labels, &(struct kind_list){1, {"teddy_bear"}});
    struct detected_tracks tracks = {0};
    struct detections answer = {0};
    for (size_t start = 0; start < size;) {
        const char *line = (const char *)data + start;
        const char *end = memchr(line, '\n', size - start);
        const size_t length = end ? (size_t)(end - line) : size - start;
        struct error error = {0};
        answer.time += PERIOD;
        if (answer_parse(line, length, &labels, &answer, &error)) {
            check_boxes(&answer, &labels);
            follow(&tracks, &answer, &labels);
        } else {
            require(error.message[0] != '\0');
        }
        start += length + 1;
    }
    return 0;
}
