// Hands frames from the frame loop to a viewer's thread, on request. While nobody asks, no frame is
// inspected or copied; while a picture is being drawn, the frame loop passes by and does not wait.
#pragma once

#include "render/annotate.h"

#include <pthread.h>
#include <stdatomic.h>

struct viewfinder {
    atomic_bool wanted;
    double next_capture; // the frame loop's own

    pthread_mutex_t lock; // over the rest
    struct annotator *annotator;
    bool captured;
    struct annotation annotation; // empty until the capture has been drawn, with `overlays`
    unsigned overlays;
};

#define VIEWFINDER_INITIALIZER                                                                     \
    {                                                                                              \
        .lock = PTHREAD_MUTEX_INITIALIZER                                                          \
    }

void viewfinder_free(struct viewfinder *viewfinder);

// From the frame loop. Only viewfinder_plan() may wait or allocate.
bool viewfinder_plan(struct viewfinder *viewfinder, const struct schema *schema, int width,
                     int height, struct error *error);
bool viewfinder_wants_frame(const struct viewfinder *viewfinder);
// True if the frame was taken.
bool viewfinder_offer(struct viewfinder *viewfinder, const struct report *report);

// Needs the lock for as long as the picture is used. NULL if there is none.
const struct annotation *viewfinder_picture(struct viewfinder *viewfinder, unsigned overlays);
