#include "render/moment.h"

#include "render/layers.h"

#include <string.h>

void moment_plan(struct moment *moment, const struct schema *schema, size_t frame_bytes,
                 struct arena *arena)
{
    *moment = (struct moment){
        .schema = schema,
        .data = arena_reserve(arena, frame_bytes),
        .capacity = frame_bytes,
        .values = arena_reserve(arena, schema->value_count * sizeof(double)),
        .marks = arena_reserve(arena, sizeof(struct marks)),
        .objects = arena_reserve(arena, sizeof(struct marks)),
    };
}

static void copy_objects(struct marks *boxes, const struct point_list *list, int width, int height)
{
    struct point point = {0};
    for (size_t cursor = 0; boxes->count < MAX_MARKS && list->next(list->owner, &cursor, &point);) {
        const float x = point.x + 0.5F;
        const float y = point.y + 0.5F;
        const float radius = point.size / 2;
        const struct mark box = {
            .shape = MARK_BOX,
            .from = {(x - radius) / (float)width, (y - radius) / (float)height},
            .to = {(x + radius) / (float)width, (y + radius) / (float)height},
            .colour = layer_colour(LAYER_OBJECTS),
        };
        marks_add(boxes, box);
    }
}

bool moment_copy(struct moment *moment, const struct report *report)
{
    const struct source_frame *source = &report->source;
    struct error error;
    if (!source->data || source->layout->bytes > moment->capacity ||
        !framing_find(source->framing, source->layout, &moment->framing, &error)) {
        return false;
    }
    moment->layout = *source->layout;
    memcpy(moment->data, source->data, source->layout->bytes);
    memcpy(moment->values, report->values, moment->schema->value_count * sizeof(double));
    moment->marks->count = 0;
    for (int i = 0; report->marks && i < report->marks->count; i++) {
        marks_add(moment->marks, report->marks->items[i]);
    }
    moment->objects->count = 0;
    for (int i = 0; i < report->point_list_count; i++) {
        if (strcmp(report->point_lists[i].metric, layer_name(LAYER_OBJECTS)) == 0) {
            copy_objects(moment->objects, &report->point_lists[i], report->width, report->height);
        }
    }
    return true;
}
