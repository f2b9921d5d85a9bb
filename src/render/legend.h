// Labels that fill rows from a picture's bottom left, and end before they hide a quarter of it.
#pragma once

#include "model/report.h"
#include "render/canvas.h"

enum { LEGEND_LABEL_BYTES = 144 };

// It starts with only its canvas.
struct legend {
    const struct canvas *canvas;
    int x, rows;
};

void legend_add(struct legend *legend, const char *label, uint32_t ink, uint32_t plate);
// Adds each counter whose steps are events, as in "door in 9", and then its kinds: "door car in 2".
void legend_add_totals(struct legend *legend, const struct schema *schema, const double *values);
// The first adds the states that are on, and the second all others.
void legend_add_raised_states(struct legend *legend, const struct schema *schema,
                              const double *values);
void legend_add_quiet_states(struct legend *legend, const struct schema *schema,
                             const double *values);
