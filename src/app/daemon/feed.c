#include "app/daemon/feed.h"

#include "base/clock.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

// In seconds. Looking for a camera costs next to nothing; starting a command may cost a lot.
static const double FIRST_RETRY = 0.1;
static const double LONGEST_CAMERA_RETRY = 2;
static const double LONGEST_COMMAND_RETRY = 10;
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
        feed->source = source_open(&feed->request, error);
        return feed->source ? SOURCE_WAITING : SOURCE_FAILED;
    }
    const enum source_status status =
        source_read(feed->source, feed->has_layout ? landing : NULL, deadline, frame, error);
    if (status == SOURCE_LAYOUT) {
        feed->has_layout = true;
    } else if (status == SOURCE_FRAME) {
        feed->retry_delay = 0;
        feed->repeat = (struct log_repeat){0};
    } else if (status == SOURCE_CORRUPT && clock_monotonic() >= feed->next_corrupt_warning) {
        feed->next_corrupt_warning = clock_monotonic() + CORRUPT_WARNING_INTERVAL;
        log_warning("dropped a frame: %s", error->message);
    }
    return status;
}

void feed_lose(struct feed *feed, const char *cause)
{
    log_warning_once(&feed->repeat, "the camera is offline, and will be tried again: %s", cause);
    source_close(feed->source);
    feed->source = NULL;
    feed->has_layout = false;
    const double longest =
        feed->settings.command.count > 0 ? LONGEST_COMMAND_RETRY : LONGEST_CAMERA_RETRY;
    feed->retry_delay = CLAMP(2 * feed->retry_delay, FIRST_RETRY, longest);
    feed->retry_at = clock_monotonic() + feed->retry_delay;
}
