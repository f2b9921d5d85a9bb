#include "render/annotate.h"

#include "render/draw_marks.h"
#include "render/draw_zones.h"
#include "render/frame_scaler.h"
#include "render/inspection.h"
#include "render/jpeg_writer.h"
#include "render/legend.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { JPEG_QUALITY = 88 };
enum { FULL_SIDE = 4096 }; // in pixels

static const float MASK_OPACITY = 0.4F;

// An edge's opacity starts at the minimum, and would gain 1 over this many grey levels.
static const float EDGE_MIN_OPACITY = 0.4F;
static const float EDGE_LEVELS_PER_OPACITY = 640;

struct annotator {
    struct arena arena;
    struct inspection frame;
    int max_side, reduction;
    struct canvas canvas;
    struct jpeg_writer writer;
};

unsigned overlay_find(const char *name, size_t length)
{
    for (int layer = 0; layer < LAYER_COUNT; layer++) {
        if (strlen(layer_name(layer)) == length && memcmp(layer_name(layer), name, length) == 0) {
            return 1U << layer;
        }
    }
    if (length == strlen("movers") && memcmp(name, "movers", length) == 0) {
        return OVERLAY_MOVERS;
    }
    return 0;
}

static void size_canvas(struct annotator *annotator, bool full)
{
    const int width = annotator->frame.width;
    const int height = annotator->frame.height;
    annotator->reduction = divide_up(MAX(width, height), full ? FULL_SIDE : annotator->max_side);
    canvas_set_size(&annotator->canvas, divide_up(width, annotator->reduction),
                    divide_up(height, annotator->reduction));
}

struct annotator *annotator_open(const struct schema *schema, int width, int height, int max_side,
                                 bool detailed, struct error *error)
{
    struct annotator *annotator = calloc(1, sizeof *annotator);
    if (!annotator) {
        error_no_memory(error);
        return NULL;
    }
    struct arena *arena = &annotator->arena;
    struct canvas *canvas = &annotator->canvas;
    inspection_plan(&annotator->frame, schema, width, height, detailed, arena);
    annotator->max_side = max_side;
    size_canvas(annotator, detailed);
    canvas->pixels = arena_alloc(arena, (size_t)canvas->width * canvas->height * 3);
    if (!jpeg_writer_open(&annotator->writer, canvas->width, canvas->height, arena) ||
        arena->failed) {
        annotator_close(annotator);
        error_set(error, EX_OSERR,
                  "not enough memory to draw on %d x %d frames; use a smaller size", width, height);
        return NULL;
    }
    return annotator;
}

void annotator_close(struct annotator *annotator)
{
    if (annotator) {
        jpeg_writer_close(&annotator->writer);
        arena_free(&annotator->arena);
        free(annotator);
    }
}

bool annotator_capture(struct annotator *annotator, const struct report *report)
{
    return inspection_copy(&annotator->frame, report);
}

// The mean of the frame's pixels behind one of the canvas.
static int block_mean(const struct annotator *annotator, const uint8_t *picture, int x, int y)
{
    const int side = annotator->reduction;
    if (side == 1) {
        return picture[(size_t)y * annotator->frame.width + x];
    }
    const int columns = MIN(side, annotator->frame.width - x * side);
    const int rows = MIN(side, annotator->frame.height - y * side);
    const uint8_t *block = picture + ((size_t)y * annotator->frame.width + x) * side;
    int sum = 0;
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            sum += block[row * annotator->frame.width + column];
        }
    }
    return sum / (rows * columns);
}

static void draw_picture(const struct annotator *annotator, bool colour)
{
    const struct canvas *canvas = &annotator->canvas;
    uint8_t *pixel = canvas->pixels;
    for (int y = 0; y < canvas->height; y++) {
        for (int x = 0; x < canvas->width; x++, pixel += 3) {
            if (colour) {
                for (int i = 0; i < 3; i++) {
                    pixel[i] = block_mean(annotator, annotator->frame.colour[i], x, y);
                }
            } else {
                memset(pixel, block_mean(annotator, annotator->frame.plane, x, y), 3);
            }
        }
    }
}

static void draw_edges(const struct annotator *annotator)
{
    const struct canvas *canvas = &annotator->canvas;
    for (int y = 0; y < canvas->height; y++) {
        for (int x = 0; x < canvas->width; x++) {
            const int share = block_mean(annotator, annotator->frame.edges, x, y);
            if (share > 0) {
                canvas_blend(canvas, x, y, layer_colour(LAYER_EDGES),
                             EDGE_MIN_OPACITY + share / EDGE_LEVELS_PER_OPACITY);
            }
        }
    }
}

static void draw_detections(const struct annotator *annotator, enum layer layer)
{
    const struct canvas *canvas = &annotator->canvas;
    const struct findings *findings = &annotator->frame.findings[layer];
    const struct pen pen = layer_pen(canvas, layer);
    for (size_t i = 0; i < findings->kept; i++) {
        const struct detection *detection = &findings->detections[i];
        const float x = (detection->x + 0.5F) / annotator->reduction - 0.5F;
        const float y = (detection->y + 0.5F) / annotator->reduction - 0.5F;
        // The ring goes around what was found, and hides none of it.
        const float radius = MAX(detection->size / 2 / annotator->reduction, 1) + pen.width / 2;
        canvas_ring(canvas, pen, x, y, radius);
        if (!isnan(detection->angle)) {
            const float radians = detection->angle * (float)M_PI / 180;
            canvas_line(canvas, pen, x, y, x + radius * cosf(radians), y + radius * sinf(radians));
        }
    }
}

static void draw_motion_mask(const struct annotator *annotator)
{
    const struct canvas *canvas = &annotator->canvas;
    const struct motion_mask *mask = annotator->frame.motion;
    for (int y = 0; y < canvas->height; y++) {
        const uint8_t *row = mask->pixels[y * mask->height / canvas->height];
        for (int x = 0; x < canvas->width; x++) {
            if (row[x * mask->width / canvas->width]) {
                canvas_blend(canvas, x, y, layer_colour(LAYER_MOTION), MASK_OPACITY);
            }
        }
    }
}

static void draw_legend(const struct annotator *annotator, unsigned shown)
{
    const struct inspection *frame = &annotator->frame;
    struct legend legend = {.canvas = &annotator->canvas};
    legend_add_raised_states(&legend, frame->schema, frame->values);
    if (shown & OVERLAY_TOTALS) {
        legend_add_totals(&legend, frame->schema, frame->values);
    }
    if (!(shown & OVERLAY_LEGEND)) {
        return;
    }
    for (int layer = LAYER_MOTION; layer >= LAYER_BLOBS; layer--) {
        const struct findings *findings = &frame->findings[layer];
        if (shown & 1U << layer) {
            char label[LEGEND_LABEL_BYTES];
            snprintf(label, sizeof label, "%s %zu%s",
                     layer == LAYER_MOTION ? "tracks" : layer_name(layer), findings->count,
                     findings->kept < findings->count ? " (not all drawn)" : "");
            legend_add(&legend, label, layer_colour(layer), CANVAS_BLACK);
        }
    }
    if (shown & OVERLAY_EDGES) {
        legend_add(&legend, layer_name(LAYER_EDGES), layer_colour(LAYER_EDGES), CANVAS_BLACK);
    }
    legend_add_quiet_states(&legend, frame->schema, frame->values);
}

static void draw_overlays(const struct annotator *annotator, unsigned overlays)
{
    const struct inspection *frame = &annotator->frame;
    for (int layer = LAYER_EDGES; layer <= LAYER_MOTION; layer++) {
        if (!frame->findings[layer].measured) {
            overlays &= ~(1U << layer);
        }
    }
    if (overlays & OVERLAY_EDGES) {
        draw_edges(annotator);
    }
    for (int layer = LAYER_BLOBS; layer <= LAYER_OBJECTS; layer++) {
        if (overlays & 1U << layer) {
            draw_detections(annotator, layer);
        }
    }
    if (overlays & OVERLAY_MOTION) {
        draw_motion_mask(annotator);
    } else if (overlays & OVERLAY_MOVERS) {
        draw_marks(&annotator->canvas, frame->marks, LAYER_MOTION);
    }
    for (int layer = LAYER_MOTION; layer <= LAYER_ANSWERS; layer++) {
        if (!(overlays & 1U << layer)) {
            continue;
        }
        if (layer == LAYER_ZONES) {
            draw_zones(&annotator->canvas, frame->schema, frame->marks, ALL_ZONES);
        }
        draw_marks(&annotator->canvas, frame->marks, layer);
    }
    if (overlays & (OVERLAY_LEGEND | OVERLAY_TOTALS)) {
        draw_legend(annotator, overlays);
    }
}

bool annotator_render(struct annotator *annotator, unsigned overlays, struct annotation *annotation,
                      struct error *error)
{
    const bool detailed = annotator->frame.colour[0];
    size_canvas(annotator, detailed && overlays & PICTURE_FULL_SIZE);
    draw_picture(annotator, detailed && overlays & PICTURE_COLOUR);
    draw_overlays(annotator, overlays);

    struct jpeg_writer *writer = &annotator->writer;
    const struct jpeg_style style = {.quality = JPEG_QUALITY};
    if (!jpeg_writer_encode(writer, &annotator->canvas, style, error)) {
        return false;
    }
    *annotation = (struct annotation){.jpeg = writer->bytes, .size = writer->size};
    return true;
}

const struct canvas *annotator_draw_on(struct annotator *annotator,
                                       const struct source_frame *source, unsigned overlays,
                                       struct error *error)
{
    struct framing framing;
    if (!framing_find(source->framing, source->layout, &framing, error)) {
        return NULL;
    }
    size_canvas(annotator, false);
    frame_scale(source->data, source->layout, &framing, &annotator->canvas);
    draw_overlays(annotator, overlays);
    return &annotator->canvas;
}
