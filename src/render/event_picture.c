#include "render/event_picture.h"

#include "render/draw_marks.h"
#include "render/draw_zones.h"
#include "render/frame_scaler.h"
#include "render/legend.h"

// The longest side of each kind of picture, in pixels.
enum {
    HISTORY_SIDE = 320,
    ALERT_SIDE = 1280,
    SNAPSHOT_SIDE = 1920,
};

static const struct {
    int side;
    struct jpeg_style style;
} formats[] = {
    [PICTURE_FOR_HISTORY] = {HISTORY_SIDE,
                             {.quality = 70, HISTORY_PICTURE_BYTES, .progressive = true}},
    [PICTURE_FOR_ALERT] = {ALERT_SIDE, {.quality = 80, ALERT_PICTURE_BYTES}},
    [PICTURE_FOR_SNAPSHOT] = {SNAPSHOT_SIDE, {.quality = 88, SNAPSHOT_PICTURE_BYTES}},
};

bool event_painter_open(struct event_painter *painter, const struct schema *schema, int width,
                        int height, struct arena *arena)
{
    const int widest = MIN(width, SNAPSHOT_SIDE);
    const int tallest = MIN(height, SNAPSHOT_SIDE);
    *painter = (struct event_painter){
        .canvas.pixels = arena_reserve(arena, (size_t)widest * tallest * 3),
        .chosen = arena_reserve(arena, sizeof(struct marks)),
        .involved = arena_reserve(arena, schema->value_count * sizeof(bool)),
    };
    return jpeg_writer_open(&painter->writer, widest, tallest, arena) && !arena->failed;
}

void event_painter_close(struct event_painter *painter)
{
    jpeg_writer_close(&painter->writer);
}

// A reduction by a whole factor keeps fine lines even. The history's pictures are too small for
// that to show, and take all the size that they may.
static void size_canvas(struct canvas *canvas, const struct framing *framing,
                        enum picture_purpose purpose)
{
    const int longest = MAX(framing->width, framing->height);
    int side = MIN(longest, formats[purpose].side);
    if (purpose != PICTURE_FOR_HISTORY) {
        side = longest / divide_up(longest, side);
    }
    canvas_set_size(canvas, divide_up(framing->width * side, longest),
                    divide_up(framing->height * side, longest));
}

static void draw_layers(const struct canvas *canvas, const struct schema *schema,
                        const struct marks *marks, enum zone_choice zones)
{
    for (int layer = LAYER_MOTION; layer <= LAYER_ANSWERS; layer++) {
        if (layer == LAYER_ZONES) {
            draw_zones(canvas, schema, marks, zones);
        }
        draw_marks(canvas, marks, layer);
    }
}

bool event_painter_paint(struct event_painter *painter, const struct moment *moment,
                         enum picture_purpose purpose, const struct event_focus *focus,
                         struct error *error)
{
    struct canvas *canvas = &painter->canvas;
    size_canvas(canvas, &moment->framing, purpose);
    frame_scale(moment->data, &moment->layout, &moment->framing, canvas);
    struct legend legend = {.canvas = canvas};
    if (purpose == PICTURE_FOR_SNAPSHOT) {
        draw_marks(canvas, moment->objects, LAYER_ANSWERS);
        draw_layers(canvas, moment->schema, moment->marks, ALL_ZONES);
        legend_add_raised_states(&legend, moment->schema, moment->values);
    } else {
        event_marks_choose(focus, moment, painter->involved, painter->chosen);
        draw_layers(canvas, moment->schema, painter->chosen, MARKED_ZONES);
    }
    // The history shows an event's words beside its picture, but an alert's may be seen alone.
    if (purpose == PICTURE_FOR_ALERT && focus->caption[0]) {
        legend_add(&legend, focus->caption, CANVAS_WHITE, CANVAS_BLACK);
    }
    return jpeg_writer_encode(&painter->writer, canvas, formats[purpose].style, error);
}
