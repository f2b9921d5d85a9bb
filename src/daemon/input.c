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

struct input *input_open(const struct config *config, int wake_fd, struct error *error)
{
    struct input *input = calloc(1, sizeof *input);
    if (!input) {
        error_set(error, EX_OSERR, "memory is short");
        return NULL;
    }
    memcpy(&input->settings, &config->source, sizeof input->settings);
    input->request = (struct source_request){
        .settings = &input->settings,
        .realtime = true,
        .colour = pipeline_needs_colour(&config->pipeline),
        .export_buffers = config->pipeline.opencl.zero_copy,
        .wake_fd = wake_fd,
    };
    input->reopenable = source_is_reopenable(&input->request);
    if (!input->reopenable) {
        input->source = source_open(&input->request, error);
        if (!input->source) {
            free(input);
            return NULL;
        }
    }
    return input;
}

void input_close(struct input *input)
{
    if (input) {
        source_close(input->source);
        free(input);
    }
}

bool input_suits(const struct input *input, const struct config *config)
{
    return config_same(&input->settings, &config->source, sizeof input->settings) &&
           input->request.colour == pipeline_needs_colour(&config->pipeline) &&
           input->request.export_buffers == config->pipeline.opencl.zero_copy;
}

enum source_status input_read(struct input *input, uint8_t *staging, double deadline,
                              struct frame *frame, struct error *error)
{
    if (!input->source && clock_monotonic() < input->retry_at) {
        struct pollfd wake = {.fd = input->request.wake_fd, .events = POLLIN};
        poll(&wake, 1, clock_poll_timeout(MIN(deadline, input->retry_at)));
        return SOURCE_WAITING;
    }
    if (!input->source) {
        input->opened_at = clock_monotonic();
        input->source = source_open(&input->request, error);
        return input->source ? SOURCE_WAITING : SOURCE_FAILED;
    }
    const enum source_status status =
        source_read(input->source, input->has_layout ? staging : NULL, deadline, frame, error);
    if (status == SOURCE_LAYOUT) {
        input->has_layout = true;
    } else if (status == SOURCE_FRAME) {
        input->delivered = true;
    } else if (status == SOURCE_CORRUPT && clock_monotonic() >= input->next_corrupt_warning) {
        input->next_corrupt_warning = clock_monotonic() + CORRUPT_WARNING_INTERVAL;
        log_warning("dropped a frame: %s", error->message);
    }
    return status;
}

void input_lose(struct input *input, const char *cause)
{
    const struct pace *pace = input->settings.command.count > 0 ? &command_pace : &camera_pace;
    if (input->delivered && clock_monotonic() - input->opened_at > pace->settled) {
        input->repeat = (struct log_repeat){0};
    }
    const struct log_repeat before = input->repeat;
    log_warning_once(&input->repeat, "the camera is offline, and will be tried again: %s", cause);
    input->flapping = input->has_layout && input->repeat.last == before.last;

    input->retry_delay =
        CLAMP(input->delivered ? 0 : 2 * input->retry_delay, pace->shortest, pace->longest);
    input->retry_at = input->opened_at + input->retry_delay;
    source_close(input->source);
    input->source = NULL;
    input->has_layout = input->delivered = false;
}
