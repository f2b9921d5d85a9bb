#include "base/csv.h"

#include <math.h>
#include <string.h>

// Depending on its language, a spreadsheet may start a new cell after any of these, even within
// quotes.
#define SEPARATORS ",;\t\r\n"
#define FORMULA_STARTS "=+-@"

static void begin_cell(struct csv *csv)
{
    if (csv->in_row) {
        text_bytes(csv->text, ",", 1);
    }
    csv->in_row = true;
}

// A spreadsheet may skip blanks and quotes before it looks for a formula.
static bool starts_formula(const char *string)
{
    const char first = string[strspn(string, " \t\r\n\"")];
    return first != '\0' && strchr(FORMULA_STARTS, first);
}

static void add_quoted(struct text *text, const char *string)
{
    text_add(text, "\"");
    bool may_start_cell = true;
    for (; *string; string++) {
        if (may_start_cell && starts_formula(string)) {
            text_add(text, "'");
        }
        if (*string == '"') {
            text_add(text, "\"");
        }
        text_bytes(text, string, 1);
        may_start_cell = strchr(SEPARATORS, *string) != NULL;
    }
    text_add(text, "\"");
}

void csv_text(struct csv *csv, const char *string)
{
    begin_cell(csv);
    if (!string) {
        return;
    }
    if (strpbrk(string, SEPARATORS "\"") || starts_formula(string)) {
        add_quoted(csv->text, string);
    } else {
        text_add(csv->text, string);
    }
}

void csv_number(struct csv *csv, double number)
{
    begin_cell(csv);
    if (isfinite(number)) {
        text_json_number(csv->text, number);
    }
}

void csv_end_row(struct csv *csv)
{
    text_bytes(csv->text, "\n", 1);
    csv->in_row = false;
}
