#include "analyzer/tracks/crossing.h"

// The dead band on each side of a line, as a share of the mover's extent across the line.
static const float DEAD_BAND = 0.25F;
// Once counted, the band is this many times as wide until it is left, so dithering counts once.
static const float RETURN_BANDS = 2.5F;

// A line in the reduced plane's pixels.
struct segment {
    struct vector start, along; // `along` has the length 1
    float length;
};

static struct segment segment_of(const struct line_settings *line, int width, int height)
{
    const struct vector from = {line->from.items[0] * width, line->from.items[1] * height};
    const struct vector to = {line->to.items[0] * width, line->to.items[1] * height};
    const float length = vector_distance(from, to);
    return (struct segment){from, {(to.x - from.x) / length, (to.y - from.y) / length}, length};
}

// x runs along the line, and y to the right of someone who walks along it.
static struct vector place_on(const struct segment *segment, struct vector point)
{
    const float x = point.x - segment->start.x, y = point.y - segment->start.y;
    return (struct vector){x * segment->along.x + y * segment->along.y,
                           y * segment->along.x - x * segment->along.y};
}

static int side_at(struct vector place)
{
    return place.y > 0 ? 1 : -1;
}

// Whether the track has now come through the line and clear of it. Going round an end changes its
// side too, but is no crossing.
static bool has_crossed(const struct track *track, struct line_memory *memory,
                        const struct segment *segment, int longer_side)
{
    const struct vector now = place_on(segment, box_centre(track->box));
    const struct vector before = place_on(segment, track->last_centre);
    if (memory->side == 0) {
        *memory = (struct line_memory){.side = side_at(now)};
        return false;
    }
    if (side_at(now) != side_at(before)) {
        const float at = before.x + (now.x - before.x) * before.y / (before.y - now.y);
        memory->through = at >= 0 && at <= segment->length;
    }
    const struct vector size = box_size(track->box);
    const float extent = fabsf(segment->along.y) * size.x + fabsf(segment->along.x) * size.y;
    const float band = CLAMP(DEAD_BAND * extent, NARROWEST_DEAD_BAND * longer_side,
                             WIDEST_DEAD_BAND * longer_side);
    if (fabsf(now.y) >= RETURN_BANDS * band) {
        memory->lingering = false;
    }
    if (!track->mover || side_at(now) == memory->side || fabsf(now.y) < band || memory->lingering) {
        return false;
    }
    memory->side = side_at(now);
    memory->lingering = memory->through;
    return memory->through && !track->part;
}

void crossings_count(struct crossings *crossings, struct tracker *tracker,
                     const struct line_list *lines, int width, int height)
{
    for (struct track *track = tracker->tracks; track < tracker->tracks + tracker->count; track++) {
        if (track->seen != tracker->time) {
            continue;
        }
        for (int i = 0; i < lines->count; i++) {
            const struct segment segment = segment_of(&lines->items[i], width, height);
            if (has_crossed(track, &track->lines[i], &segment, MAX(width, height))) {
                const enum direction direction =
                    track->lines[i].side > 0 ? DIRECTION_IN : DIRECTION_OUT;
                crossings->counts[i][direction]++;
                crossings->total++;
            }
        }
        track->last_centre = box_centre(track->box);
    }
}

static bool same_place(struct vertex a, struct vertex b)
{
    return a.items[0] == b.items[0] && a.items[1] == b.items[1];
}

void crossings_change_lines(struct tracker *tracker, const struct line_list *before,
                            const struct line_list *after)
{
    for (int i = 0; i < after->count; i++) {
        const bool kept = i < before->count &&
                          same_place(before->items[i].from, after->items[i].from) &&
                          same_place(before->items[i].to, after->items[i].to);
        for (int t = 0; !kept && t < tracker->count; t++) {
            tracker->tracks[t].lines[i] = (struct line_memory){0};
        }
    }
}
