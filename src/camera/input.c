#include "camera/input.h"

#include "base/clock.h"
#include "base/url.h"

// All in seconds. Looking for a camera costs next to nothing; starting a command may cost a lot,
// and a network camera may lock out those who try too often.
static const struct pace {
    double shortest, longest; // from one opening to the next
    double settled;           // a source that is lost sooner after opening does not fill the log
} camera_pace = {0.1, 2, 0}, command_pace = {1, 10, 10};

bool input_open(struct input *input, const struct source_request *request, struct error *error)
{
    *input =
        (struct input){*request, .reopenable = request->realtime && source_is_reopenable(request)};
    return input->reopenable || (input->source = source_open(request, error));
}

void input_close(struct input *input)
{
    source_close(input->source);
    input->source = NULL;
    input->has_layout = input->delivered = false;
}

void input_move(struct input *to, struct input *from, const struct source_request *request)
{
    *to = *from;
    *from = (struct input){0};
    to->request = *request;
    if (to->source) {
        source_update(to->source, request);
    }
}

enum source_status input_read(struct input *input, uint8_t *staging, double deadline,
                              struct frame *frame, struct error *error)
{
    if (!input->source && clock_monotonic() < input->retry_at) {
        clock_sleep(input->request.wake_fd, MIN(deadline, input->retry_at));
        return SOURCE_WAITING;
    }
    if (!input->source) {
        input->opened_at = clock_monotonic();
        input->source = source_open(&input->request, error);
        return input->source ? SOURCE_WAITING : SOURCE_FAILED;
    }
    const enum source_status status = source_read(input->source, staging, deadline, frame, error);
    input->has_layout |= status == SOURCE_LAYOUT;
    input->delivered |= status == SOURCE_FRAME;
    if (status == SOURCE_FRAME && input->request.realtime) {
        frame->time = clock_monotonic(); // not a file's own, which starts again when a command does
    }
    return status;
}

void input_note_loss(struct input *input, const char *cause)
{
    const struct source_settings *settings = input->request.settings;
    const struct pace *pace =
        settings->command.count > 0 || url_is(settings->path) ? &command_pace : &camera_pace;
    if (input->delivered && clock_monotonic() - input->opened_at > pace->settled) {
        input->repeat = (struct log_repeat){0};
    }
    const struct log_repeat before = input->repeat;
    log_warning_once(&input->repeat, "the camera is offline, and will be tried again: %s", cause);
    input->flapping = input->has_layout && input->repeat.last == before.last;
    input->retry_delay =
        CLAMP(input->delivered ? 0 : 2 * input->retry_delay, pace->shortest, pace->longest);
    input->retry_at = input->opened_at + input->retry_delay;
}
