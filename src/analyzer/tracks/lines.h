// The settings of a line.
#pragma once

#include "base/option.h"
#include "model/zone.h"

enum { MAX_LINES = 16 };

struct line_settings {
    char name[OPTION_NAME_SIZE];
    char title[OPTION_TITLE_SIZE];
    struct vertex from, to;
    char in_name[OPTION_NAME_SIZE], out_name[OPTION_NAME_SIZE]; // "" if not given
    double metres;                                              // 0 if not given
    bool inside;
    int reset_hour; // -1 for never
};

struct line_list {
    int count;
    struct line_settings items[MAX_LINES];
};

// One item of the top-level list `lines`.
extern const struct option_spec line_option;

// Whether some part of it has room on both sides, in a picture of this shape.
bool line_can_be_crossed(const struct line_settings *line, int width, int height);
