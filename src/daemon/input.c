#include "daemon/input.h"

#include "base/clock.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

// All in seconds. Looking for a camera costs next to nothing; starting a command may cost a lot.
static const struct pace {
    double shortest, longest; // from one opening to the next
    double settled;           // a source that is lost sooner after opening does not fill the log
} camera_pace = {0.1, 2, 0}, command_pace = {1, 10, 10};

static const double CORRUPT_WARNING_INTERVAL = 60;

struct feed *feed_open(const struct config *config, int wake_fd, struct error *error)
{
    struct feed *feed = calloc(1, sizeof *feed);
    if (!feed) {
        error_set(error, EX_OSERR, "memory is short");
        return NULL;
    }
    memcpy(&feed->settings, &config->source, sizeof feed->settings);
    feed->request = (struct source_request){
        .settings = &feed->settings,
        .realtime = true,
        .colour = pipeline_needs_colour(&config->pipeline),
        .export_buffers = config->pipeline.opencl.zero_copy,
        .wake_fd = wake_fd,
    };
    feed->reopenable = source_is_reopenable(&feed->request);
    if (!feed->reopenable) {
        feed->source = source_open(&feed->request, error);
        if (!feed->source) {
            free(feed);
            return NULL;
        }
    }
    return feed;
}

void feed_close(struct feed *feed)
{
    if (feed) {
        source_close(feed->source);
        free(feed);
    }
}

bool feed_suits(const struct feed *feed, const struct config *config)
{
    return config_same(&feed->settings, &config->source, sizeof feed->settings) &&
           feed->request.colour == pipeline_needs_colour(&config->pipeline) &&
           feed->request.export_buffers == config->pipeline.opencl.zero_copy;
}

enum source_status feed_read(struct feed *feed, uint8_t *landing, double deadline,
                             struct frame *frame, struct error *error)
{
    if (!feed->source && clock_monotonic() < feed->retry_at) {
        struct pollfd wake = {.fd = feed->request.wake_fd, .events = POLLIN};
        poll(&wake, 1, clock_poll_timeout(MIN(deadline, feed->retry_at)));
        return SOURCE_WAITING;
    }
    if (!feed->source) {
        feed->opened_at = clock_monotonic();
        feed->source = source_open(&feed->request, error);
        return feed->source ? SOURCE_WAITING : SOURCE_FAILED;
    }
    const enum source_status status =
        source_read(feed->source, feed->has_layout ? landing : NULL, deadline, frame, error);
    if (status == SOURCE_LAYOUT) {
        feed->has_layout = true;
    } else if (status == SOURCE_FRAME) {
        feed->delivered = true;
    } else if (status == SOURCE_CORRUPT && clock_monotonic() >= feed->next_corrupt_warning) {
        feed->next_corrupt_warning = clock_monotonic() + CORRUPT_WARNING_INTERVAL;
        log_warning("dropped a frame: %s", error->message);
    }
    return status;
}

void feed_lose(struct feed *feed, const char *cause)
{
    const struct pace *pace = feed->settings.command.count > 0 ? &command_pace : &camera_pace;
    if (feed->delivered && clock_monotonic() - feed->opened_at > pace->settled) {
        feed->repeat = (struct log_repeat){0};
    }
    const struct log_repeat before = feed->repeat;
    log_warning_once(&feed->repeat, "the camera is offline, and will be tried again: %s", cause);
    feed->flapping = feed->has_layout && feed->repeat.last == before.last;

    feed->retry_delay =
        CLAMP(feed->delivered ? 0 : 2 * feed->retry_delay, pace->shortest, pace->longest);
    feed->retry_at = feed->opened_at + feed->retry_delay;
    source_close(feed->source);
    feed->source = NULL;
    feed->has_layout = feed->delivered = false;
}
