#include "analyzer/tracks/crossing.h"

#include "analyzer/tracks/tuning.h"

#include <string.h>

// A line in the reduced plane's pixels.
struct segment {
    struct vector start, along; // `along` has the length 1
    float length;
};

static struct segment segment_of(const struct line_map *map, int index)
{
    const struct line_settings *line = &map->lines->items[index];
    const struct vector from = {line->from.items[0] * map->width,
                                line->from.items[1] * map->height};
    const struct vector to = {line->to.items[0] * map->width, line->to.items[1] * map->height};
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

// How far a target's own travel has taken it towards one side.
static float depth_towards(const struct target *target, const struct segment *segment, int side)
{
    return side * (target->travel.y * segment->along.x - target->travel.x * segment->along.y);
}

static float extent_across(const struct target *target, const struct segment *segment)
{
    const struct vector size = box_size(target->box);
    return fabsf(segment->along.y) * size.x + fabsf(segment->along.x) * size.y;
}

static float dead_band(const struct target *target, const struct segment *segment,
                       const struct line_map *map)
{
    const float extent = extent_across(target, segment);
    const int longer_side = MAX(map->width, map->height);
    return CLAMP(DEAD_BAND * extent, NARROWEST_DEAD_BAND * longer_side,
                 WIDEST_DEAD_BAND * longer_side);
}

static struct line_memory memory_on_side(const struct target *target, const struct segment *segment,
                                         int side)
{
    return (struct line_memory){.side = (int8_t)side,
                                .deepest = depth_towards(target, segment, side)};
}

// Whether the target has now come through the line and clear of it. Going round an end changes its
// side too, but is no crossing. Nor is a jump of its box, so it must also have travelled that way.
static bool has_crossed(const struct target *target, struct line_memory *memory,
                        const struct segment *segment, const struct line_map *map)
{
    const float band = dead_band(target, segment, map);
    const struct vector now = place_on(segment, box_centre(target->box));
    const struct vector before = place_on(segment, target->last_centre);
    if (memory->side == 0) {
        *memory = memory_on_side(target, segment, side_at(now));
        const bool is_new = vector_length(target->travel) == 0;
        if (is_new && now.x >= 0 && now.x <= segment->length) {
            memory->appeared = fabsf(now.y);
        }
        return false;
    }
    if (side_at(now) != side_at(before)) {
        const float at = before.x + (now.x - before.x) * before.y / (before.y - now.y);
        memory->through = at >= 0 && at <= segment->length;
        memory->appeared = 0;
    }
    if (fabsf(now.y) >= RETURN_BANDS * band) {
        memory->lingering = false;
    }
    const float depth = depth_towards(target, segment, memory->side);
    memory->deepest = MAX(memory->deepest, depth);
    if (side_at(now) == memory->side || fabsf(now.y) < band || memory->deepest - depth < band ||
        memory->lingering) {
        return false;
    }
    if (target->standing == TARGET_ON_TRIAL) {
        return false;
    }
    // A part that is clear of the line has crossed for good, even if it is on its own later.
    const bool through = memory->through;
    *memory = memory_on_side(target, segment, side_at(now));
    memory->through = through;
    memory->lingering = through;
    return through && target->standing == TARGET_COUNTED;
}

// Lines are drawn along gateposts and door frames, which hide whoever crosses. So something that
// first appears beside a line, and then goes straight away from it, is taken to have crossed.
static bool has_emerged(const struct target *target, struct line_memory *memory,
                        const struct segment *segment, const struct line_map *map)
{
    if (memory->appeared == 0 || target->standing == TARGET_ON_TRIAL) {
        return false;
    }
    const float appeared = memory->appeared;
    memory->appeared = 0;
    const float gone = depth_towards(target, segment, memory->side);
    memory->emerged = target->standing == TARGET_COUNTED && !target->was_background &&
                      appeared < EMERGING_REACH * extent_across(target, segment) &&
                      gone >= MAX(dead_band(target, segment, map),
                                  EMERGING_COURSE * vector_length(target->travel));
    memory->through = memory->through || memory->emerged;
    return memory->emerged;
}

void crossing_follow(struct target *target, const struct line_map *map,
                     enum direction crossed[MAX_LINES])
{
    for (int i = 0; i < map->lines->count; i++) {
        const struct segment segment = segment_of(map, i);
        struct line_memory *memory = &target->lines[i];
        crossed[i] = NO_CROSSING;
        if (has_crossed(target, memory, &segment, map) ||
            has_emerged(target, memory, &segment, map)) {
            crossed[i] = memory->side > 0 ? DIRECTION_IN : DIRECTION_OUT;
        }
    }
    target->last_centre = box_centre(target->box);
}

struct line_span crossing_span(const struct target *target, const struct line_map *map, int line)
{
    const struct segment segment = segment_of(map, line);
    const struct vector size = box_size(target->box);
    const float extent = fabsf(segment.along.x) * size.x + fabsf(segment.along.y) * size.y;
    const float middle = place_on(&segment, box_centre(target->box)).x;
    return (struct line_span){middle - extent / 2, middle + extent / 2};
}

void crossing_take_over(struct target *target, const struct target *earlier,
                        const struct line_map *map)
{
    const struct vector centre = box_centre(target->box);
    for (int i = 0; i < map->lines->count; i++) {
        if (target->lines[i].through) {
            continue; // it has crossed this one by itself
        }
        const struct segment segment = segment_of(map, i);
        const struct vector place = place_on(&segment, centre);
        const struct vector ahead = place_on(&segment, vector_sum(centre, target->velocity));
        const int side = side_at(place);
        const bool leaving = side * (ahead.y - place.y) > 0;
        target->lines[i] = memory_on_side(target, &segment, side);
        if (leaving && earlier->lines[i].side == -side) {
            target->lines[i] = memory_on_side(target, &segment, -side);
            target->lines[i].through = place.x >= 0 && place.x <= segment.length;
        }
    }
    target->last_centre = centre;
}

static bool same_place(struct vertex a, struct vertex b)
{
    return a.items[0] == b.items[0] && a.items[1] == b.items[1];
}

void crossing_change_lines(struct target *target, const struct line_list *before,
                           const struct line_list *after)
{
    struct line_memory memories[MAX_LINES] = {0};
    for (int i = 0; i < after->count; i++) {
        for (int old = 0; old < before->count; old++) {
            if (same_place(before->items[old].from, after->items[i].from) &&
                same_place(before->items[old].to, after->items[i].to)) {
                memories[i] = target->lines[old];
            }
        }
    }
    memcpy(target->lines, memories, sizeof memories);
}
