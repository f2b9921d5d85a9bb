#include "camera/input.h"

#include "base/clock.h"
#include "base/url.h"

#include <sys/stat.h>

// Seconds. A command or connection that fails again within this time of opening is not logged
// again.
static const double SETTLING_TIME = 10;
// Seconds between checks of the password file, while waiting to retry a refused login.
static const double PASSWORD_CHECK_PERIOD = 1;

bool input_open(struct input *input, const struct source_request *request, struct error *error)
{
    *input = (struct input){
        .request = *request,
        .reopenable = request->realtime && source_is_reopenable(request),
        .recorded = !request->realtime && !source_is_reopenable(request),
    };
    if (input->reopenable) {
        return true;
    }
    input->source = source_open(request, error);
    return input->source;
}

void input_close(struct input *input)
{
    source_close(input->source);
    input->source = NULL;
    input->has_layout = false;
    input->delivered = false;
}

void input_move(struct input *to, struct input *from, const struct source_request *request)
{
    *to = *from;
    *from = (struct input){0};
    to->request = *request;
    // Retry at once: before reloading, the user may have fixed the login on the camera.
    to->retry.at = 0;
    if (to->source) {
        source_update(to->source, request);
    }
}

// All zero if there is no such file.
static struct timespec password_mtime(const struct input *input)
{
    struct stat status = {0};
    stat(input->request.settings->password_file, &status);
    return status.st_mtim;
}

// Returns whether it is time to open the source. A new password is worth trying at once.
static bool await_retry(const struct input *input, double deadline)
{
    if (clock_monotonic() >= input->retry.at) {
        return true;
    }
    if (input->retry.pace == RETRY_LOGIN) {
        const struct timespec written = password_mtime(input);
        if (written.tv_sec != input->password_mtime.tv_sec ||
            written.tv_nsec != input->password_mtime.tv_nsec) {
            return true;
        }
        deadline = MIN(deadline, clock_monotonic() + PASSWORD_CHECK_PERIOD);
    }
    clock_sleep(input->request.wake_fd, MIN(deadline, input->retry.at));
    return false;
}

enum source_status input_read(struct input *input, uint8_t *staging, double deadline,
                              struct frame *frame, struct error *error)
{
    if (!input->source && !await_retry(input, deadline)) {
        return SOURCE_WAITING;
    }
    if (!input->source) {
        input->opened_at = clock_monotonic();
        input->password_mtime = password_mtime(input);
        input->source = source_open(&input->request, error);
        return input->source ? SOURCE_WAITING : SOURCE_FAILED;
    }
    const enum source_status status = source_read(input->source, staging, deadline, frame, error);
    if (status == SOURCE_LAYOUT) {
        input->has_layout = true;
    } else if (status == SOURCE_FRAME) {
        input->delivered = true;
    }
    return status;
}

static enum retry_pace pace_after(const struct input *input, const struct error *cause)
{
    const struct source_settings *settings = input->request.settings;
    if (settings->command.count > 0) {
        return RETRY_CONNECTION;
    }
    if (!url_is(settings->path)) {
        return RETRY_DEVICE;
    }
    return cause->code == EX_NOPERM ? RETRY_LOGIN : RETRY_CONNECTION;
}

void input_note_loss(struct input *input, const struct error *cause)
{
    const enum retry_pace pace = pace_after(input, cause);
    retry_put_off(&input->retry, pace, input->opened_at, input->delivered);

    const bool settled =
        pace == RETRY_DEVICE || clock_monotonic() > input->opened_at + SETTLING_TIME;
    if (input->delivered && settled) {
        input->repeat = (struct log_repeat){0};
    }
    const struct log_repeat before = input->repeat;
    if (pace == RETRY_LOGIN) {
        log_warning_once(&input->repeat,
                         "the camera is offline: %s. So that it does not lock the account, the "
                         "next try is in %.0f s, or at a reload or a change of the password file",
                         cause->message, input->retry.delay);
    } else {
        log_warning_once(&input->repeat, "the camera is offline, and will be tried again: %s",
                         cause->message);
    }
    input->flapping = input->has_layout && input->repeat.last == before.last;
}
