// Hands frames from the frame loop to another thread, on request. While nobody asks, no frame is
// inspected or copied; while a picture is being drawn, the frame loop passes by and does not wait.
#pragma once

#include "render/annotate.h"

#include <pthread.h>
#include <stdatomic.h>

struct picture_mailbox {
    int max_side;
    bool detailed;                 // as for annotator_open(); it may be set before the plan
    double least_gap, longest_gap; // seconds between frames taken; the longest may be INFINITY
    atomic_bool wanted;            // any thread may set it
    double taken_at;               // the frame loop's own

    pthread_mutex_t lock; // over the rest
    struct annotator *annotator;
    bool captured;
    struct annotation annotation; // empty until the capture has been drawn, with `overlays`
    unsigned overlays;
};

void picture_mailbox_init(struct picture_mailbox *mailbox, int max_side, double least_gap,
                          double longest_gap);
void picture_mailbox_free(struct picture_mailbox *mailbox);

// From the frame loop. Only picture_mailbox_plan() may wait or allocate.
bool picture_mailbox_plan(struct picture_mailbox *mailbox, const struct schema *schema, int width,
                          int height, struct error *error);
bool picture_mailbox_wants_frame(const struct picture_mailbox *mailbox);
// True if the frame was taken.
bool picture_mailbox_offer(struct picture_mailbox *mailbox, const struct report *report);

// Needs the lock for as long as the picture is used. NULL if there is none.
const struct annotation *picture_mailbox_picture(struct picture_mailbox *mailbox,
                                                 unsigned overlays);
