#include "render/annotate.h"

#include "base/arena.h"
#include "base/text.h"
#include "model/motion.h"
#include "render/canvas.h"
#include "render/draw_marks.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <turbojpeg.h>

enum {
    JPEG_QUALITY = 88,
    MIN_DETECTIONS = 16384,
    PIXELS_PER_DETECTION = 32,
    LABEL_SIZE = 144,
};
enum { FULL_SIDE = 4096 }; // in pixels

static const float MASK_OPACITY = 0.4F;

// An edge's opacity starts at the minimum, and would gain 1 over this many grey levels.
static const float EDGE_MIN_OPACITY = 0.4F;
static const float EDGE_LEVELS_PER_OPACITY = 640;

// Labels grow by one step of zoom for each ZOOM_STEP pixels of canvas, ZOOM_LEAD pixels early.
enum {
    ZOOM_STEP = 640,
    ZOOM_LEAD = 200,
};

enum {
    BLACK = 0x101418,
    WHITE = 0xffffff,
    GREY = 0xb8c0c8,
    RED = 0xe02d3c,
    ZONE_COLOUR = 0x6cb2ff,
    EXCLUSION_COLOUR = 0xff8080,
};

// In the order of `enum overlay`, which is also from the bottom layer to the top.
enum layer { EDGES, BLOBS, KEYPOINTS, OBJECTS, MOTION, LINES, ZONES, ANSWERS, LEGEND, LAYER_COUNT };

static const struct {
    const char *name; // for detections, that of their metric
    struct pen pen;
} layers[LAYER_COUNT] = {
    [EDGES] = {"edges", {0x22d3ee, 1}},         [BLOBS] = {"blobs", {0xffc833, 1}},
    [KEYPOINTS] = {"keypoints", {0xff6bd6, 1}}, [OBJECTS] = {"objects", {0x3dff6e, 2}},
    [MOTION] = {"motion", {0xff5c26, 2}},       [ZONES] = {"zones", {ZONE_COLOUR, 2}},
    [LINES] = {"lines", {0xfff04d, 2}},         [ANSWERS] = {"answers", {0xb690ff, 2}},
    [LEGEND] = {"legend", {GREY, 1}},
};

static const enum layer mark_layers[] = {
    [MARKS_ANSWERS] = ANSWERS,
    [MARKS_MOTION] = MOTION,
    [MARKS_LINES] = LINES,
    [MARKS_ZONES] = ZONES,
};

// A copy of the pixels that are moving.
struct motion_mask {
    int width, height;
    uint8_t pixels[MOTION_MAX_SIDE][MOTION_MAX_SIDE];
};

// The angle is NAN if it has none.
struct detection {
    float x, y, size, angle;
};

struct findings {
    bool measured;
    size_t count;
    struct detection *detections;
    size_t kept; // fewer than `count` if the detections ran out
};

struct annotator {
    struct arena arena;
    const struct schema *schema;
    int width, height;
    int max_side, reduction;

    uint8_t *plane, *edges;
    uint8_t *colour[3]; // NULL unless it is detailed
    struct detection *detections;
    size_t detection_capacity;
    struct findings findings[LAYER_COUNT];
    struct motion_mask *motion; // NULL if motion is not enabled
    struct marks *marks;
    double *values; // of the schema

    struct canvas canvas;
    tjhandle encoder;
    uint8_t *jpeg;
};

unsigned overlay_find(const char *name, size_t length)
{
    for (int i = 0; i < LAYER_COUNT; i++) {
        if (strlen(layers[i].name) == length && memcmp(layers[i].name, name, length) == 0) {
            return 1U << i;
        }
    }
    return 0;
}

static void size_canvas(struct annotator *annotator, bool full)
{
    struct canvas *canvas = &annotator->canvas;
    annotator->reduction =
        divide_up(MAX(annotator->width, annotator->height), full ? FULL_SIDE : annotator->max_side);
    canvas->width = divide_up(annotator->width, annotator->reduction);
    canvas->height = divide_up(annotator->height, annotator->reduction);
    canvas->zoom = MAX((MIN(canvas->width, 2 * canvas->height) + ZOOM_LEAD) / ZOOM_STEP, 1);
}

struct annotator *annotator_open(const struct schema *schema, int width, int height, int max_side,
                                 bool detailed, struct error *error)
{
    const size_t pixels = (size_t)width * height;
    const size_t detection_capacity = MAX(pixels / PIXELS_PER_DETECTION, MIN_DETECTIONS);
    struct annotator planned = {
        .schema = schema,
        .width = width,
        .height = height,
        .max_side = max_side,
        .detection_capacity = detection_capacity,
    };
    size_canvas(&planned, detailed);
    const struct canvas canvas = planned.canvas;
    struct arena arena = {0};
    struct annotator *annotator = arena_alloc(&arena, sizeof *annotator);
    planned.canvas.pixels = arena_alloc(&arena, (size_t)canvas.width * canvas.height * 3);
    for (int i = 0; detailed && i < 3; i++) {
        planned.colour[i] = arena_alloc(&arena, pixels);
    }
    planned.values = arena_alloc(&arena, schema->value_count * sizeof(double));
    planned.plane = arena_alloc(&arena, pixels);
    planned.edges = arena_alloc(&arena, pixels);
    planned.detections = arena_alloc(&arena, detection_capacity * sizeof(struct detection));
    planned.marks = arena_alloc(&arena, sizeof *planned.marks);
    if (schema_find(schema, "motion.share") >= 0) {
        planned.motion = arena_alloc(&arena, sizeof *planned.motion);
    }
    planned.jpeg = arena_alloc(&arena, tjBufSize(canvas.width, canvas.height, TJSAMP_420));
    if (!arena.failed) {
        planned.encoder = tjInitCompress();
    }
    if (!planned.encoder) {
        arena_free(&arena);
        error_set(error, EX_OSERR,
                  "not enough memory to draw on %d x %d frames; use a smaller size", width, height);
        return NULL;
    }
    planned.arena = arena;
    *annotator = planned;
    return annotator;
}

void annotator_close(struct annotator *annotator)
{
    if (annotator) {
        struct arena arena = annotator->arena;
        tjDestroy(annotator->encoder);
        arena_free(&arena);
    }
}

static void copy_picture(const struct annotator *annotator, struct picture picture, uint8_t *copy)
{
    for (size_t y = 0; y < (size_t)annotator->height; y++) {
        memcpy(copy + y * annotator->width, picture.pixels + y * picture.stride, annotator->width);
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

bool annotator_capture(struct annotator *annotator, const struct report *report)
{
    if (!report->plane.pixels || report->width != annotator->width ||
        report->height != annotator->height) {
        return false;
    }
    memcpy(annotator->values, report->values, annotator->schema->value_count * sizeof(double));
    memset(annotator->findings, 0, sizeof annotator->findings);
    copy_picture(annotator, report->plane, annotator->plane);
    for (int i = 0; annotator->colour[0] && i < 3; i++) {
        copy_picture(annotator, report->colour[i], annotator->colour[i]);
    }
    if (report->edges.pixels) {
        copy_picture(annotator, report->edges, annotator->edges);
        annotator->findings[EDGES].measured = true;
    }
    if (annotator->motion && report->motion) {
        copy_mask(annotator->motion, report->motion);
        const size_t count = report->motion->mover_count;
        annotator->findings[MOTION] = (struct findings){true, count, .kept = count};
    }
    annotator->marks->count = 0;
    for (int i = 0; report->marks && i < report->marks->count; i++) {
        marks_add(annotator->marks, report->marks->items[i]);
    }
    // From the top layer down, so that objects are the last to lack room.
    size_t used = 0;
    for (int layer = OBJECTS; layer >= BLOBS; layer--) {
        for (int i = 0; i < report->point_list_count; i++) {
            if (strcmp(report->point_lists[i].metric, layers[layer].name) == 0) {
                annotator->findings[layer] =
                    copy_points(&report->point_lists[i], annotator->detections + used,
                                annotator->detection_capacity - used);
                used += annotator->findings[layer].kept;
            }
        }
    }
    return true;
}

// The mean of the frame's pixels behind one of the canvas.
static int block_mean(const struct annotator *annotator, const uint8_t *picture, int x, int y)
{
    const int side = annotator->reduction;
    if (side == 1) {
        return picture[(size_t)y * annotator->width + x];
    }
    const int columns = MIN(side, annotator->width - x * side);
    const int rows = MIN(side, annotator->height - y * side);
    const uint8_t *block = picture + ((size_t)y * annotator->width + x) * side;
    int sum = 0;
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            sum += block[row * annotator->width + column];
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
                    pixel[i] = block_mean(annotator, annotator->colour[i], x, y);
                }
            } else {
                memset(pixel, block_mean(annotator, annotator->plane, x, y), 3);
            }
        }
    }
}

static void draw_edges(const struct annotator *annotator)
{
    const struct canvas *canvas = &annotator->canvas;
    for (int y = 0; y < canvas->height; y++) {
        for (int x = 0; x < canvas->width; x++) {
            const int share = block_mean(annotator, annotator->edges, x, y);
            if (share > 0) {
                canvas_blend(canvas, x, y, layers[EDGES].pen.colour,
                             EDGE_MIN_OPACITY + share / EDGE_LEVELS_PER_OPACITY);
            }
        }
    }
}

static struct pen layer_pen(const struct canvas *canvas, enum layer layer)
{
    struct pen pen = layers[layer].pen;
    pen.width *= (1 + canvas->zoom) / 2.0F;
    return pen;
}

static void draw_detections(const struct annotator *annotator, enum layer layer)
{
    const struct canvas *canvas = &annotator->canvas;
    const struct findings *findings = &annotator->findings[layer];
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
    const struct motion_mask *mask = annotator->motion;
    for (int y = 0; y < canvas->height; y++) {
        const uint8_t *row = mask->pixels[y * mask->height / canvas->height];
        for (int x = 0; x < canvas->width; x++) {
            if (row[x * mask->width / canvas->width]) {
                canvas_blend(canvas, x, y, layers[MOTION].pen.colour, MASK_OPACITY);
            }
        }
    }
}

static void draw_marks(const struct annotator *annotator, enum layer layer)
{
    const struct canvas *canvas = &annotator->canvas;
    for (int i = 0; i < annotator->marks->count; i++) {
        const struct mark *mark = &annotator->marks->items[i];
        if (mark_layers[mark->layer] == layer) {
            draw_mark(canvas, layer_pen(canvas, layer), mark);
        }
    }
}

static void draw_polygon(const struct canvas *canvas, const struct polygon *polygon,
                         uint32_t colour)
{
    const struct pen pen = {colour, layer_pen(canvas, ZONES).width};
    const int right = canvas->width - 1, bottom = canvas->height - 1;
    for (int i = 0; i < polygon->count; i++) {
        const double *a = polygon->items[i].items;
        const double *b = polygon->items[(i + 1) % polygon->count].items;
        canvas_line(canvas, pen, a[0] * right, a[1] * bottom, b[0] * right, b[1] * bottom);
    }
}

static const double *top_left_corner(const struct schema_zone *zone)
{
    static const double origin[2] = {0, 0};
    const struct polygon *polygon = &zone->shape->polygon;
    const double *corner = polygon->count ? polygon->items[0].items : origin;
    for (int i = 1; i < polygon->count; i++) {
        const double *other = polygon->items[i].items;
        if (other[0] + other[1] < corner[0] + corner[1]) {
            corner = other;
        }
    }
    return corner;
}

// A zone's label is its name, and then the text of each mark that it has. Returns its colour.
static uint32_t describe_zone(const struct annotator *annotator, int zone, char label[LABEL_SIZE])
{
    uint32_t colour = ZONE_COLOUR;
    struct text text = text_over(label, LABEL_SIZE);
    text_add(&text, annotator->schema->zones[zone].name);
    for (int i = 0; i < annotator->marks->count; i++) {
        const struct mark *mark = &annotator->marks->items[i];
        if (mark->shape != MARK_ZONE || mark->zone != zone) {
            continue;
        }
        if (mark->text[0]) {
            text_printf(&text, " %s", mark->text);
        }
        if (mark->colour != 0) {
            colour = mark->colour;
        }
    }
    return colour;
}

// Zones that share a corner are listed one below another.
static void draw_zone_names(const struct annotator *annotator)
{
    const struct canvas *canvas = &annotator->canvas;
    const struct schema *schema = annotator->schema;
    for (int i = 0; i < schema->zone_count; i++) {
        const double *corner = top_left_corner(&schema->zones[i]);
        char name[LABEL_SIZE];
        const uint32_t colour = describe_zone(annotator, i, name);
        const int height = canvas_label_height(canvas);
        const int x = MIN((int)(corner[0] * canvas->width),
                          MAX(canvas->width - canvas_label_width(canvas, name), 0));
        int y = MIN((int)(corner[1] * canvas->height), canvas->height - height);
        for (int j = 0; j < i; j++) {
            const double *other = top_left_corner(&schema->zones[j]);
            if (other[0] == corner[0] && other[1] == corner[1]) {
                y += height;
            }
        }
        canvas_label(canvas, x, y, name, BLACK, colour);
    }
}

static void draw_zones(const struct annotator *annotator)
{
    const struct canvas *canvas = &annotator->canvas;
    const struct schema *schema = annotator->schema;
    for (int i = 0; i < schema->zone_count; i++) {
        const struct zone_shape *shape = schema->zones[i].shape;
        draw_polygon(canvas, &shape->polygon, describe_zone(annotator, i, (char[LABEL_SIZE]){0}));
        for (int j = 0; j < shape->exclude.count; j++) {
            draw_polygon(canvas, &shape->exclude.items[j], EXCLUSION_COLOUR);
        }
    }
    draw_zone_names(annotator);
}

// Labels fill rows from the bottom left, and end before they hide a quarter of the picture.
struct legend {
    const struct canvas *canvas;
    int x, rows;
};

static void add_label(struct legend *legend, const char *label, uint32_t ink, uint32_t plate)
{
    const struct canvas *canvas = legend->canvas;
    const int width = canvas_label_width(canvas, label), gap = 2 * canvas->zoom;
    if (legend->x > 0 && legend->x + gap + width > canvas->width) {
        legend->x = 0;
        legend->rows++;
    }
    const int rise = (legend->rows + 1) * (canvas_label_height(canvas) + gap);
    if (rise <= canvas->height / 4) {
        canvas_label(canvas, legend->x + gap, canvas->height - rise, label, ink, plate);
    }
    legend->x += gap + width;
}

static void add_states(struct legend *legend, const struct annotator *annotator, bool raised)
{
    for (int i = 0; i < annotator->schema->value_count; i++) {
        const struct field *state = annotator->schema->values[i].field;
        if (!field_is_state(state)) {
            continue;
        }
        const enum state value = state_from_value(annotator->values[i]);
        char label[LABEL_SIZE];
        if (raised && value == STATE_ON) {
            snprintf(label, sizeof label, "%s ON", state->name);
            if (state->fault) {
                add_label(legend, label, WHITE, RED);
            } else {
                add_label(legend, label, BLACK, WHITE);
            }
        } else if (!raised && value != STATE_ON) {
            snprintf(label, sizeof label, "%s %s", state->name, value == STATE_OFF ? "off" : "?");
            add_label(legend, label, layers[LEGEND].pen.colour, BLACK);
        }
    }
}

static void draw_legend(const struct annotator *annotator, unsigned shown)
{
    struct legend legend = {.canvas = &annotator->canvas};
    add_states(&legend, annotator, true);
    for (int layer = MOTION; layer >= BLOBS; layer--) {
        const struct findings *findings = &annotator->findings[layer];
        if (shown & 1U << layer) {
            char label[LABEL_SIZE];
            snprintf(label, sizeof label, "%s %zu%s",
                     layer == MOTION ? "tracks" : layers[layer].name, findings->count,
                     findings->kept < findings->count ? " (not all drawn)" : "");
            add_label(&legend, label, layers[layer].pen.colour, BLACK);
        }
    }
    if (shown & OVERLAY_EDGES) {
        add_label(&legend, layers[EDGES].name, layers[EDGES].pen.colour, BLACK);
    }
    add_states(&legend, annotator, false);
}

bool annotator_render(struct annotator *annotator, unsigned overlays, struct annotation *annotation,
                      struct error *error)
{
    const struct canvas *canvas = &annotator->canvas;
    for (int layer = EDGES; layer <= MOTION; layer++) {
        if (!annotator->findings[layer].measured) {
            overlays &= ~(1U << layer);
        }
    }
    const bool detailed = annotator->colour[0];
    size_canvas(annotator, detailed && overlays & PICTURE_FULL_SIZE);
    draw_picture(annotator, detailed && overlays & PICTURE_COLOUR);
    if (overlays & OVERLAY_EDGES) {
        draw_edges(annotator);
    }
    for (int layer = BLOBS; layer <= OBJECTS; layer++) {
        if (overlays & 1U << layer) {
            draw_detections(annotator, layer);
        }
    }
    if (overlays & OVERLAY_MOTION) {
        draw_motion_mask(annotator);
    }
    for (int layer = MOTION; layer <= ANSWERS; layer++) {
        if (!(overlays & 1U << layer)) {
            continue;
        }
        if (layer == ZONES) {
            draw_zones(annotator);
        }
        draw_marks(annotator, layer);
    }
    if (overlays & OVERLAY_LEGEND) {
        draw_legend(annotator, overlays);
    }

    unsigned long size = 0;
    if (tjCompress2(annotator->encoder, canvas->pixels, canvas->width, 0, canvas->height, TJPF_RGB,
                    &annotator->jpeg, &size, TJSAMP_420, JPEG_QUALITY, TJFLAG_NOREALLOC) != 0) {
        return error_set(error, EX_SOFTWARE, "cannot encode the picture: %s",
                         tjGetErrorStr2(annotator->encoder));
    }
    *annotation = (struct annotation){.jpeg = annotator->jpeg, .size = size};
    return true;
}
