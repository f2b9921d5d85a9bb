#include "cli/teach/labels.h"

#include "base/encoding.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { COLUMN_PICTURE, COLUMN_NAME, COLUMN_VALUE, COLUMN_COUNT, MAX_CELLS = 64 };

static const char *const headings[COLUMN_COUNT][6] = {
    [COLUMN_PICTURE] = {"file", "picture", "image", "path", "filename"},
    [COLUMN_NAME] = {"zone", "name", "reading"},
    [COLUMN_VALUE] = {"class", "state", "label", "value", "count"},
};
static const char *const column_words[COLUMN_COUNT] = {"the file", "the name or the zone",
                                                       "the value or the class"};
static const char separators[] = ",;\t";

// Cuts the text into cells, in place.
struct csv_reader {
    char *at;
    char separator;
    int line;
};

struct csv_row {
    int line;
    int count; // up to the last cell that is not empty
    const char *cells[MAX_CELLS];
};

// The one that is commonest, outside quotes, in the first row that has any.
static char find_separator(const char *text)
{
    int counts[sizeof separators] = {0}, best = 0;
    bool quoted = false;
    for (; *text && (quoted || counts[best] == 0 || !strchr("\r\n", *text)); text++) {
        if (*text == '"') {
            quoted = !quoted;
        }
        if (quoted) {
            continue;
        }
        const char *found = strchr(separators, *text);
        if (found && ++counts[found - separators] > counts[best]) {
            best = (int)(found - separators);
        }
    }
    return separators[best];
}

// How many bytes of a space, perhaps a no-break one, are next.
static int space_length(const char *at, char separator)
{
    if (strncmp(at, "\u00a0", 2) == 0) {
        return 2;
    }
    if (*at != separator && (*at == ' ' || *at == '\t')) {
        return 1;
    }
    return 0;
}

// Leaves the reader after the character that ended the cell, which goes in `*ending`. NULL if a
// quote is never closed.
static const char *read_cell(struct csv_reader *reader, char *ending)
{
    char *in = reader->at;
    while (space_length(in, reader->separator)) {
        in += space_length(in, reader->separator);
    }
    char *const cell = in;
    char *out = cell, *end = cell;
    bool quoted = *in == '"';
    if (quoted) {
        in++;
    }
    while (*in && (quoted || (*in != reader->separator && *in != '\r' && *in != '\n'))) {
        const int space = space_length(in, reader->separator);
        if (quoted && *in == '"' && *++in != '"') {
            quoted = false;
        } else if (space) {
            memmove(out, in, space);
            if (out > cell) { // leading spaces are dropped
                out += space;
            }
            in += space;
        } else {
            if (*in == '\n') {
                reader->line++;
            }
            *out++ = *in++;
            end = out;
        }
    }
    *ending = *in;
    if (in[0] == '\r' && in[1] == '\n') {
        in += 2;
    } else if (*in != '\0') {
        in++;
    }
    reader->at = in;
    *end = '\0';
    return quoted ? NULL : cell;
}

static bool read_row(struct csv_reader *reader, struct csv_row *row, struct error *error)
{
    *row = (struct csv_row){.line = reader->line};
    char ending = reader->separator;
    for (int i = 0; ending == reader->separator; i++) {
        const char *cell = read_cell(reader, &ending);
        if (!cell) {
            return error_set(error, EX_DATAERR, "line %d: a quote is never closed; close it",
                             row->line);
        }
        if (*cell && i < MAX_CELLS) {
            row->cells[i] = cell;
            row->count = i + 1;
        }
    }
    reader->line++;
    return true;
}

// Whether the row is a header, which may give the columns in any order and among others.
static bool read_header(const struct csv_row *row, int places[COLUMN_COUNT])
{
    int found[COLUMN_COUNT] = {-1, -1, -1};
    for (int column = 0; column < COLUMN_COUNT; column++) {
        for (const char *const *heading = headings[column]; *heading; heading++) {
            for (int i = 0; i < row->count && found[column] < 0; i++) {
                if (row->cells[i] && strcasecmp(row->cells[i], *heading) == 0) {
                    found[column] = i;
                }
            }
        }
        if (found[column] < 0) {
            return false;
        }
    }
    memcpy(places, found, sizeof found);
    return true;
}

// The line of the first header, if cells are cut at this separator; or 0.
static int find_header(const char *text, char separator)
{
    char *copy = strdup(text);
    struct csv_reader reader = {copy, separator, .line = 1};
    struct csv_row row;
    int line = 0;
    while (copy && line == 0 && *reader.at && read_row(&reader, &row, &(struct error){0})) {
        if (read_header(&row, (int[COLUMN_COUNT]){0})) {
            line = row.line;
        }
    }
    free(copy);
    return line;
}

// Whether a row above the first header is a title or a note. It may also be the row of a file with
// no header that was joined to this one, and then it starts with a name such as "monday.jpg".
static bool is_title(const struct csv_row *row)
{
    if (row->count == 1 || !row->cells[COLUMN_PICTURE]) {
        return true;
    }
    const char *dot = strrchr(row->cells[COLUMN_PICTURE], '.');
    return !dot || !isalpha((unsigned char)dot[1]);
}

static bool add_label(struct labels *labels, const struct csv_row *row,
                      const int places[COLUMN_COUNT], struct error *error)
{
    for (int column = 0; column < COLUMN_COUNT; column++) {
        if (!row->cells[places[column]]) {
            return error_set(error, EX_DATAERR, "line %d: %s is missing; a row is file,name,value",
                             row->line, column_words[column]);
        }
    }
    // The list doubles whenever its length reaches a power of two.
    if ((labels->count & (labels->count - 1)) == 0) {
        struct label *items = reallocarray(labels->items, 2 * labels->count + 1, sizeof *items);
        if (!items) {
            return error_no_memory(error);
        }
        labels->items = items;
    }
    labels->items[labels->count++] =
        (struct label){row->line, row->cells[places[COLUMN_PICTURE]],
                       row->cells[places[COLUMN_NAME]], row->cells[places[COLUMN_VALUE]]};
    return true;
}

bool labels_parse(struct labels *labels, const char *bytes, size_t size, struct error *error)
{
    *labels = (struct labels){.text = encoding_to_utf8(bytes, size)};
    if (!labels->text) {
        return error_set(error, EX_DATAERR, "line 1: this is not plain text; save it as CSV");
    }
    struct csv_reader reader = {labels->text, find_separator(labels->text), .line = 1};
    // A title may hold any character, so a header knows better which one separates the cells.
    int header_line = 0;
    for (const char *separator = separators; *separator && header_line == 0; separator++) {
        header_line = find_header(labels->text, *separator);
        if (header_line > 0) {
            reader.separator = *separator;
        }
    }
    int places[COLUMN_COUNT] = {COLUMN_PICTURE, COLUMN_NAME, COLUMN_VALUE};
    bool has_header = false;
    for (struct csv_row row; *reader.at;) {
        const bool names_separator = reader.line == 1 && strncasecmp(reader.at, "sep=", 4) == 0;
        if (!read_row(&reader, &row, error)) {
            return false;
        }
        if (row.count == 0 || names_separator || (row.line < header_line && is_title(&row))) {
            continue;
        }
        if (read_header(&row, places)) { // anywhere, since files that were joined have one each
            has_header = true;
        } else if (!has_header && row.count > COLUMN_COUNT) {
            return error_set(error, EX_DATAERR,
                             "line %d: there are %d cells; a row is file,name,value, with quotes "
                             "around a name that has a \"%c\"",
                             row.line, row.count, reader.separator);
        } else if (!add_label(labels, &row, places, error)) {
            return false;
        }
    }
    if (labels->count == 0) {
        return error_set(error, EX_DATAERR, "line %d: there are no rows; a row is file,name,value",
                         reader.line);
    }
    return true;
}

void labels_free(struct labels *labels)
{
    free(labels->items);
    free(labels->text);
}
