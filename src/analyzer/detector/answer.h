// A detector's answer: a line of JSON with what it has found in one picture.
#pragma once

#include "base/error.h"
#include "model/motion.h"

enum { MAX_DETECTIONS = 256, MAX_LABELS = 2 * MAX_KINDS };

// The labels that are wanted. An underscore in one also stands for a space, as in "teddy bear".
struct label_list {
    int count;
    char items[MAX_LABELS][KIND_NAME_SIZE];
};

struct found_box {
    int label; // an index into the labels
    float score;
    struct box box; // in 0..1, with some area
};

struct detections {
    double time; // of the picture
    int count;
    struct found_box items[MAX_DETECTIONS]; // the highest score first
};

// Leaves out other labels, and the lowest scores if there are too many. The error's message can
// follow "the detector ". It does not set the time.
bool answer_parse(const char *line, size_t length, const struct label_list *labels,
                  struct detections *detections, struct error *error);
// The index of a label, or -1.
int label_list_find(const struct label_list *labels, const char *name);
