#include "render/inspection.h"

#include <string.h>

enum {
    MIN_DETECTIONS = 16384,
    PIXELS_PER_DETECTION = 32,
};

void inspection_plan(struct inspection *inspection, const struct schema *schema, int width,
                     int height, bool colour, struct arena *arena)
{
    const size_t pixels = (size_t)width * height;
    const size_t detection_capacity = MAX(pixels / PIXELS_PER_DETECTION, MIN_DETECTIONS);
    *inspection = (struct inspection){
        .schema = schema,
        .width = width,
        .height = height,
        .plane = arena_alloc(arena, pixels),
        .edges = arena_alloc(arena, pixels),
        .detections = arena_alloc(arena, detection_capacity * sizeof(struct detection)),
        .detection_capacity = detection_capacity,
        .marks = arena_alloc(arena, sizeof(struct marks)),
        .values = arena_alloc(arena, schema->value_count * sizeof(double)),
    };
    for (int i = 0; colour && i < 3; i++) {
        inspection->colour[i] = arena_alloc(arena, pixels);
    }
    if (schema_find(schema, "motion.share") >= 0) {
        inspection->motion = arena_alloc(arena, sizeof *inspection->motion);
    }
}

static void copy_picture(const struct inspection *inspection, struct picture picture, uint8_t *copy)
{
    for (size_t y = 0; y < (size_t)inspection->height; y++) {
        memcpy(copy + y * inspection->width, picture.pixels + y * picture.stride,
               inspection->width);
    }
}

static struct findings copy_points(const struct point_list *list, struct detection *detections,
                                   size_t room)
{
    struct findings findings = {.measured = true, .detections = detections};
    struct point point = {0};
    for (size_t cursor = 0; list->next(list->owner, &cursor, &point); findings.count++) {
        if (findings.kept < room) {
            detections[findings.kept++] = (struct detection){
                point.x, point.y, point.size, list->keys & POINT_ANGLE ? point.angle : NAN};
        }
    }
    return findings;
}

static void copy_mask(struct motion_mask *mask, const struct motion *motion)
{
    mask->width = motion->width;
    mask->height = motion->height;
    for (int y = 0; y < motion->height; y++) {
        memcpy(mask->pixels[y], motion->mask + y * motion->stride, motion->width);
    }
}

bool inspection_copy(struct inspection *inspection, const struct report *report)
{
    if (!report->plane.pixels || report->width != inspection->width ||
        report->height != inspection->height) {
        return false;
    }
    memcpy(inspection->values, report->values, inspection->schema->value_count * sizeof(double));
    memset(inspection->findings, 0, sizeof inspection->findings);
    copy_picture(inspection, report->plane, inspection->plane);
    for (int i = 0; inspection->colour[0] && i < 3; i++) {
        copy_picture(inspection, report->colour[i], inspection->colour[i]);
    }
    if (report->edges.pixels) {
        copy_picture(inspection, report->edges, inspection->edges);
        inspection->findings[LAYER_EDGES].measured = true;
    }
    if (inspection->motion && report->motion) {
        copy_mask(inspection->motion, report->motion);
        const size_t count = report->motion->mover_count;
        inspection->findings[LAYER_MOTION] = (struct findings){true, count, .kept = count};
    }
    inspection->marks->count = 0;
    for (int i = 0; report->marks && i < report->marks->count; i++) {
        marks_add(inspection->marks, report->marks->items[i]);
    }
    // From the top layer down, so that objects are the last to lack room.
    size_t used = 0;
    for (int layer = LAYER_OBJECTS; layer >= LAYER_BLOBS; layer--) {
        for (int i = 0; i < report->point_list_count; i++) {
            if (strcmp(report->point_lists[i].metric, layer_name(layer)) == 0) {
                inspection->findings[layer] =
                    copy_points(&report->point_lists[i], inspection->detections + used,
                                inspection->detection_capacity - used);
                used += inspection->findings[layer].kept;
            }
        }
    }
    return true;
}
