// Runs a detector beside the frame loop: docs/reference/detector.md has its protocol. A thread
// reduces each picture, talks to the program, and starts it again whenever it fails. Only the frame
// loop may make these calls.
#pragma once

#include "analyzer/detector/answer.h"
#include "analyzer/detector/settings.h"
#include "model/report.h"

struct detector;

struct detector_request {
    const struct detector_settings *settings; // these two must outlive the detector
    const struct label_list *labels;
    bool waits; // for each answer, as is right for a recording
};

// The program does not start until the first frame.
struct detector *detector_open(const struct detector_request *request, struct error *error);
// Takes NULL.
void detector_close(struct detector *detector);

// For each frame; its source must have been kept. The program gets it if it is `wanted` and due,
// and the program is free. One that has failed also gets frames that are not wanted, until it has
// answered. Returns an answer that has come in time, which is valid until the next call, or NULL.
// It allocates only for a frame that is larger than any before.
const struct detections *detector_feed(struct detector *detector, const struct report *report,
                                       bool wanted);
// Whether it has failed and not answered since, or is too slow to count with.
bool detector_is_down(const struct detector *detector);
