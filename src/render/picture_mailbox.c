#include "render/picture_mailbox.h"

#include "base/clock.h"
#include "base/log.h"

// These bound what viewers can cost a small board, however many there are.
enum { MAX_SIDE = 1280, MAX_PICTURES_PER_SECOND = 10 };

void viewfinder_free(struct viewfinder *viewfinder)
{
    annotator_close(viewfinder->annotator);
    viewfinder->annotator = NULL;
    viewfinder->captured = false;
}

bool viewfinder_plan(struct viewfinder *viewfinder, const struct schema *schema, int width,
                     int height, struct error *error)
{
    pthread_mutex_lock(&viewfinder->lock);
    viewfinder_free(viewfinder);
    viewfinder->annotator = annotator_open(schema, width, height, MAX_SIDE, error);
    pthread_mutex_unlock(&viewfinder->lock);
    return viewfinder->annotator != NULL;
}

bool viewfinder_wants_frame(const struct viewfinder *viewfinder)
{
    return viewfinder->wanted && clock_monotonic() >= viewfinder->next_capture;
}

bool viewfinder_offer(struct viewfinder *viewfinder, const struct report *report)
{
    if (!viewfinder_wants_frame(viewfinder) || pthread_mutex_trylock(&viewfinder->lock) != 0) {
        return false;
    }
    const bool taken = viewfinder->annotator && annotator_capture(viewfinder->annotator, report);
    if (taken) {
        viewfinder->wanted = false;
        viewfinder->captured = true;
        viewfinder->annotation.size = 0;
        viewfinder->next_capture = clock_monotonic() + 1.0 / MAX_PICTURES_PER_SECOND;
    }
    pthread_mutex_unlock(&viewfinder->lock);
    return taken;
}

const struct annotation *viewfinder_picture(struct viewfinder *viewfinder, unsigned overlays)
{
    struct annotation *annotation = &viewfinder->annotation;
    if (!viewfinder->captured) {
        return NULL;
    }
    if (annotation->size == 0 || viewfinder->overlays != overlays) {
        struct error error;
        annotation->size = 0;
        viewfinder->overlays = overlays;
        if (!annotator_render(viewfinder->annotator, overlays, annotation, &error)) {
            log_warning("%s", error.message);
            return NULL;
        }
    }
    return annotation;
}
