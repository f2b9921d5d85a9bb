// One digit's part of a row, as the networks take it.
#pragma once

#include "analyzer/readings/row_box.h"

// These match training/cells.py.
enum {
    CELL_WIDTH = 24,
    CELL_HEIGHT = 32,
    CELL_PIXELS = CELL_WIDTH * CELL_HEIGHT,
    CELL_CHANNELS = 3,
};

// A row's tiles, side by side.
struct row_picture {
    int width;
    float luma[TILE_SIDE * MAX_ROW_TILES * TILE_SIDE];
};

// In the pixels of a row's picture.
struct cell_outline {
    float x, y; // of its middle
    float width, height;
    float slant; // how much further right its top is than its bottom
};

struct row_cell {
    float levels[CELL_HEIGHT][CELL_WIDTH];
    float mean, deviation;
    // What is left of the levels without their broad shading: strokes, but few reflections.
    float detail[CELL_HEIGHT][CELL_WIDTH];
    float detail_strength;
};

void row_picture_fill(struct row_picture *picture, const struct patch_slot *tiles, int count);
void cell_cut(struct row_cell *cell, const struct row_picture *picture,
              struct cell_outline outline);
// The cell's detail is shown against `row_detail`, if that is stronger than its own.
void cell_write_inputs(const struct row_cell *cell, float row_detail,
                       int16_t inputs[CELL_PIXELS * CELL_CHANNELS]);
