#include "render/picture_mailbox.h"

#include "base/clock.h"
#include "base/log.h"

#include <float.h>

void picture_mailbox_init(struct picture_mailbox *mailbox, int max_side, double least_gap,
                          double longest_gap)
{
    *mailbox = (struct picture_mailbox){.max_side = max_side,
                                        .least_gap = least_gap,
                                        .longest_gap = longest_gap,
                                        .taken_at = -DBL_MAX,
                                        .lock = PTHREAD_MUTEX_INITIALIZER};
}

void picture_mailbox_free(struct picture_mailbox *mailbox)
{
    annotator_close(mailbox->annotator);
    mailbox->annotator = NULL;
    mailbox->captured = false;
}

bool picture_mailbox_plan(struct picture_mailbox *mailbox, const struct schema *schema, int width,
                          int height, struct error *error)
{
    pthread_mutex_lock(&mailbox->lock);
    picture_mailbox_free(mailbox);
    mailbox->annotator =
        annotator_open(schema, width, height, mailbox->max_side, mailbox->detailed, error);
    pthread_mutex_unlock(&mailbox->lock);
    return mailbox->annotator != NULL;
}

bool picture_mailbox_wants_frame(const struct picture_mailbox *mailbox)
{
    const double age = clock_monotonic() - mailbox->taken_at;
    return age >= mailbox->least_gap && (mailbox->wanted || age >= mailbox->longest_gap);
}

bool picture_mailbox_offer(struct picture_mailbox *mailbox, const struct report *report)
{
    if (!picture_mailbox_wants_frame(mailbox) || pthread_mutex_trylock(&mailbox->lock) != 0) {
        return false;
    }
    const bool taken = mailbox->annotator && annotator_capture(mailbox->annotator, report);
    if (taken) {
        mailbox->wanted = false;
        mailbox->captured = true;
        mailbox->annotation.size = 0;
        mailbox->taken_at = clock_monotonic();
    }
    pthread_mutex_unlock(&mailbox->lock);
    return taken;
}

const struct annotation *picture_mailbox_picture(struct picture_mailbox *mailbox, unsigned overlays)
{
    struct annotation *annotation = &mailbox->annotation;
    if (!mailbox->captured) {
        return NULL;
    }
    if (annotation->size == 0 || mailbox->overlays != overlays) {
        struct error error;
        annotation->size = 0;
        mailbox->overlays = overlays;
        if (!annotator_render(mailbox->annotator, overlays, annotation, &error)) {
            log_warning("%s", error.message);
            return NULL;
        }
    }
    return annotation;
}
