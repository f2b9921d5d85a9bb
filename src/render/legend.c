#include "render/legend.h"

#include "render/layers.h"

#include <stdio.h>

enum { FAULT_COLOUR = 0xe02d3c };

void legend_add(struct legend *legend, const char *label, uint32_t ink, uint32_t plate)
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

static void add_total(struct legend *legend, const struct schema_value *value, double total)
{
    char label[LEGEND_LABEL_BYTES];
    snprintf(label, sizeof label, "%s %s %.0f", schema_subject(value),
             field_spoken_name(value->field), total);
    legend_add(legend, label, CANVAS_WHITE, CANVAS_BLACK);
}

void legend_add_totals(struct legend *legend, const struct schema *schema, const double *values)
{
    for (int i = 0; i < schema->value_count; i++) {
        const struct field *field = schema->values[i].field;
        if (field->kind == VALUE_COUNTER && field->event) {
            add_total(legend, &schema->values[i], values[i]);
        }
    }
    // Room is short, so the kinds come last, and only those that have crossed.
    for (int i = 0; i < schema->value_count; i++) {
        const struct field *field = schema->values[i].field;
        if (field->mover_kind && values[i] > 0) {
            add_total(legend, &schema->values[i], values[i]);
        }
    }
}

void legend_add_raised_states(struct legend *legend, const struct schema *schema,
                              const double *values)
{
    for (int i = 0; i < schema->value_count; i++) {
        const struct field *state = schema->values[i].field;
        if (!field_is_state(state) || values[i] != STATE_ON) {
            continue;
        }
        char label[LEGEND_LABEL_BYTES];
        snprintf(label, sizeof label, "%s ON", state->name);
        if (state->fault) {
            legend_add(legend, label, CANVAS_WHITE, FAULT_COLOUR);
        } else {
            legend_add(legend, label, CANVAS_BLACK, CANVAS_WHITE);
        }
    }
}

void legend_add_quiet_states(struct legend *legend, const struct schema *schema,
                             const double *values)
{
    for (int i = 0; i < schema->value_count; i++) {
        const struct field *state = schema->values[i].field;
        if (!field_is_state(state) || values[i] == STATE_ON) {
            continue;
        }
        char label[LEGEND_LABEL_BYTES];
        snprintf(label, sizeof label, "%s %s", state->name, isnan(values[i]) ? "?" : "off");
        legend_add(legend, label, layer_colour(LAYER_LEGEND), CANVAS_BLACK);
    }
}
