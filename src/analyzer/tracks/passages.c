#include "analyzer/tracks/passages.h"

#include "analyzer/latch.h"
#include "analyzer/tracks/tuning.h"

#include <string.h>

// Seconds for which a settled crossing is kept: a late answer may still bring its twin.
static const double MEMORY_SECONDS = 2.5;

void passages_begin_frame(struct passages *passages, double time)
{
    // Under a rush of crossings, remembering matters less than having room.
    const bool crowded = passages->count > MAX_PASSAGES / 2;
    int kept = 0;
    for (int i = 0; i < passages->count; i++) {
        const struct passage *passage = &passages->items[i];
        if (!passage->settled || (!crowded && time - passage->time < MEMORY_SECONDS)) {
            passages->items[kept++] = *passage;
        }
    }
    passages->count = kept;
}

static void describe(struct passage *passage, const struct target *target,
                     const struct line_map *map)
{
    const float width = (float)map->width;
    const float height = (float)map->height;
    const struct box box = box_intersection(target->box, (struct box){0, 0, width, height});
    passage->track = target->id;
    passage->box =
        (struct box){box.left / width, box.top / height, box.right / width, box.bottom / height};
    passage->size = target->area / (width * height);
    passage->speed = vector_length(target->velocity) / width;
    passage->span = crossing_span(target, map, passage->line);
}

static bool are_at_one_place(const struct passage *a, const struct passage *b)
{
    return a->line == b->line && a->direction == b->direction && a->span.low < b->span.high &&
           b->span.low < a->span.high;
}

// Whether what has come out beside a line may have been there all along. A detector finds things
// late, and a mover may be a piece of one that has just been counted.
static bool may_have_been_there(const struct passages *passages, const struct passage *passage)
{
    if (passage->by_detector) {
        return true;
    }
    for (int i = 0; i < passages->count; i++) {
        const struct passage *other = &passages->items[i];
        if (are_at_one_place(other, passage) && passage->time - other->time <= EMERGING_SECONDS) {
            return true;
        }
    }
    return false;
}

bool passages_follow(struct passages *passages, struct target *target, const struct line_map *map,
                     const struct passage *pattern)
{
    enum direction crossed[MAX_LINES];
    crossing_follow(target, map, crossed);
    for (int line = 0; line < map->lines->count; line++) {
        if (crossed[line] == NO_CROSSING) {
            continue;
        }
        if (passages->count == MAX_PASSAGES) {
            return false;
        }
        struct passage *passage = &passages->items[passages->count];
        *passage = *pattern;
        passage->line = line;
        passage->direction = crossed[line];
        describe(passage, target, map);
        if (!target->lines[line].emerged || !may_have_been_there(passages, passage)) {
            passages->count++;
        }
    }
    return true;
}

static bool are_twins(const struct passage *mover, const struct passage *detected)
{
    if (mover->line != detected->line || mover->direction != detected->direction) {
        return false;
    }
    if (mover->detected_track == detected->detected_track) {
        return true;
    }
    if (mover->paired || detected->paired) {
        return false;
    }
    return fabs(mover->time - detected->time) <= SAME_CROSSING_SECONDS &&
           are_at_one_place(mover, detected);
}

// The same crossing from the other source, if that has been counted or, being the detector's, will
// be. Of several, the nearest in time. Or NULL.
static struct passage *find_twin(struct passages *passages, const struct passage *passage)
{
    struct passage *twin = NULL;
    for (struct passage *other = passages->items; other < passages->items + passages->count;
         other++) {
        bool same = false;
        if (other->by_detector && !passage->by_detector) {
            same = are_twins(passage, other);
        } else if (passage->by_detector && !other->by_detector) {
            same = other->settled && !other->paired && are_twins(other, passage);
        }
        if (same &&
            (!twin || fabs(other->time - passage->time) < fabs(twin->time - passage->time))) {
            twin = other;
        }
    }
    return twin;
}

struct passage *passages_next(struct passages *passages, double time, double least_wait)
{
    for (struct passage *passage = passages->items; passage < passages->items + passages->count;
         passage++) {
        if (passage->settled || !has_lasted(passage->time, time, least_wait)) {
            continue;
        }
        passage->settled = true;
        struct passage *twin = find_twin(passages, passage);
        if (!twin) {
            return passage;
        }
        passage->paired = true;
        twin->paired = true;
    }
    return NULL;
}

void passages_change_lines(struct passages *passages, const struct line_list *before,
                           const struct line_list *after)
{
    int kept = 0;
    for (int i = 0; i < passages->count; i++) {
        struct passage passage = passages->items[i];
        const char *name = before->items[passage.line].name;
        for (int line = 0; line < after->count; line++) {
            if (strcmp(after->items[line].name, name) == 0) {
                passage.line = line;
                passages->items[kept++] = passage;
            }
        }
    }
    passages->count = kept;
}
