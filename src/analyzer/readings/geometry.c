#include "analyzer/readings/geometry.h"

#include "analyzer/readings/dial.h"
#include "analyzer/readings/row_box.h"

// In pixels: the least that can be read.
enum { LEAST_DIGIT_WIDTH = 6, LEAST_DIGIT_HEIGHT = 10, LEAST_DIAL_RADIUS = 8 };

static const struct zone_shape *box_of(const struct reading_settings *reading,
                                       const struct schema *schema)
{
    return schema->zones[schema_find_zone(schema, reading->zone)].shape;
}

void readings_list_patches(const void *values, const struct schema *schema,
                           struct patch_list *patches)
{
    const struct readings_settings *settings = values;
    for (int i = 0; i < settings->readings.count; i++) {
        const struct reading_settings *reading = &settings->readings.items[i];
        if (reading->type == READING_DIAL) {
            patch_list_add(patches, dial_patch(reading));
        } else {
            row_box_list_tiles(box_of(reading, schema), reading->digits, patches);
        }
    }
}

static bool check_one_size(const struct reading_settings *reading, const struct schema *schema,
                           int width, int height, struct error *error)
{
    if (reading->type == READING_DIAL) {
        const double radius = dial_radius(reading, width, height);
        if (radius >= LEAST_DIAL_RADIUS) {
            return true;
        }
        return error_set(error, EX_CONFIG,
                         "the dial \"%s\" is too small to read: its marks are %.1f pixels from its "
                         "centre, and must be %d; move the camera closer, or use a larger picture",
                         reading->name, radius, LEAST_DIAL_RADIUS);
    }
    double size[2];
    row_box_cell_size(box_of(reading, schema), reading->digits, width, height, size);
    if (size[0] >= LEAST_DIGIT_WIDTH && size[1] >= LEAST_DIGIT_HEIGHT) {
        return true;
    }
    return error_set(error, EX_CONFIG,
                     "the box of \"%s\" is too small to read: a digit has %.1f x %.1f pixels, and "
                     "needs %d x %d; move the camera closer, or use a larger picture",
                     reading->name, size[0], size[1], LEAST_DIGIT_WIDTH, LEAST_DIGIT_HEIGHT);
}

bool readings_check_size(const struct analyzer_context *context, int width, int height,
                         struct error *error)
{
    const struct readings_settings *settings = context->settings;
    for (int i = 0; i < settings->readings.count; i++) {
        if (!check_one_size(&settings->readings.items[i], context->schema, width, height, error)) {
            return false;
        }
    }
    return true;
}
