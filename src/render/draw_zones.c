#include "render/draw_zones.h"

#include "base/text.h"
#include "render/layers.h"

enum { EXCLUSION_COLOUR = 0xff8080 };
enum { LABEL_BYTES = 144 };
enum { LEAST_LABELS_HIGH = 4 }; // the height of a zone that has its label inside

struct zone_look {
    bool marked;
    uint32_t colour;
    char label[LABEL_BYTES]; // the zone's name, and then the text of each mark that it has
};

static struct zone_look find_look(const struct schema *schema, const struct marks *marks, int zone)
{
    struct zone_look look = {.colour = layer_colour(LAYER_ZONES)};
    struct text label = text_over(look.label, sizeof look.label);
    text_add(&label, schema->zones[zone].name);
    for (int i = 0; i < marks->count; i++) {
        const struct mark *mark = &marks->items[i];
        if (mark->shape != MARK_ZONE || mark->zone != zone) {
            continue;
        }
        look.marked = true;
        if (mark->text[0]) {
            text_printf(&label, " %s", mark->text);
        }
        if (mark->colour != 0) {
            look.colour = mark->colour;
        }
    }
    return look;
}

static void draw_polygon(const struct canvas *canvas, const struct polygon *polygon,
                         uint32_t colour)
{
    const struct pen pen = {colour, layer_pen(canvas, LAYER_ZONES).width};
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

static void draw_outline(const struct canvas *canvas, const struct zone_shape *shape,
                         uint32_t colour)
{
    draw_polygon(canvas, &shape->polygon, colour);
    for (int i = 0; i < shape->exclude.count; i++) {
        draw_polygon(canvas, &shape->exclude.items[i], EXCLUSION_COLOUR);
    }
}

// As a share of the picture's height.
static double extent_below(const struct schema_zone *zone, const double *corner)
{
    const struct polygon *polygon = &zone->shape->polygon;
    double bottom = polygon->count ? 0 : 1;
    for (int i = 0; i < polygon->count; i++) {
        bottom = MAX(bottom, polygon->items[i].items[1]);
    }
    return bottom - corner[1];
}

// A label is inside its zone's corner, but above a zone so low that it would hide what is watched,
// such as a row of digits. Zones that share a corner are listed one below another.
static void draw_label(const struct canvas *canvas, const struct schema *schema, int zone,
                       const struct zone_look *look)
{
    const double *corner = top_left_corner(&schema->zones[zone]);
    const int height = canvas_label_height(canvas);
    const int rightmost = MAX(canvas->width - canvas_label_width(canvas, look->label), 0);
    const int x = MIN((int)(corner[0] * canvas->width), rightmost);
    int y = MIN((int)(corner[1] * canvas->height), canvas->height - height);
    const double room = extent_below(&schema->zones[zone], corner) * canvas->height;
    if (room < LEAST_LABELS_HIGH * height && y >= height) {
        y -= height;
    }
    for (int earlier = 0; earlier < zone; earlier++) {
        const double *other = top_left_corner(&schema->zones[earlier]);
        if (other[0] == corner[0] && other[1] == corner[1]) {
            y += height;
        }
    }
    canvas_label(canvas, x, y, look->label, CANVAS_BLACK, look->colour);
}

void draw_zones(const struct canvas *canvas, const struct schema *schema, const struct marks *marks,
                enum zone_choice choice)
{
    for (int zone = 0; zone < schema->zone_count; zone++) {
        const struct zone_look look = find_look(schema, marks, zone);
        if (look.marked || choice == ALL_ZONES) {
            draw_outline(canvas, schema->zones[zone].shape, look.colour);
        }
    }
    // The labels come last, so that no outline runs through one.
    for (int zone = 0; zone < schema->zone_count; zone++) {
        const struct zone_look look = find_look(schema, marks, zone);
        if (look.marked || choice == ALL_ZONES) {
            draw_label(canvas, schema, zone, &look);
        }
    }
}
