// Writes CSV, with commas and a newline after each row. No cell can become a spreadsheet's formula.
#pragma once

#include "base/text.h"

// Start one as `struct csv csv = {.text = &text}`.
struct csv {
    struct text *text;
    bool in_row; // a cell has been written since the last row ended
};

// The text is quoted if it has to be. An apostrophe goes before whatever a spreadsheet would take
// for the start of a formula. NULL gives an empty cell.
void csv_text(struct csv *csv, const char *string);
// As text_json_number() writes it, but a number that is not finite gives an empty cell.
void csv_number(struct csv *csv, double number);
void csv_end_row(struct csv *csv);
