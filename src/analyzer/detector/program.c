#include "analyzer/detector/program.h"

#include "base/clock.h"
#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

// Seconds for which a program that has closed a pipe is given to end, so that we can say how.
static const double ENDING_SECONDS = 0.25;

bool program_start(struct detector_program *program, const struct detector_command *command,
                   struct error *error)
{
    char *arguments[DETECTOR_MAX_WORDS + 1] = {0};
    for (int i = 0; i < command->count; i++) {
        arguments[i] = (char *)command->items[i];
    }
    int input[2] = {-1, -1};
    int output[2] = {-1, -1};
    program->pid = 0;
    if (pipe2(input, O_CLOEXEC) == 0 && pipe2(output, O_CLOEXEC) == 0) {
        const int streams[] = {input[0], output[1], STDERR_FILENO};
        program->pid = process_start(arguments[0], arguments, streams, &program->lifeline);
    }
    const int cause = errno;
    close(input[0]);
    close(output[1]);
    if (program->pid == 0) {
        close(input[1]);
        close(output[0]);
        return error_set(error, EX_NOINPUT,
                         "cannot be run: %s; install the program of detector.command, or give its "
                         "full path",
                         strerror(cause));
    }
    program->input = input[1];
    program->output = output[0];
    fcntl(program->input, F_SETFL, O_NONBLOCK);
    return true;
}

void program_stop(struct detector_program *program)
{
    if (program->pid == 0) {
        return;
    }
    // The end of its input lets it give an accelerator back in good order.
    close(program->input);
    process_await(program->pid, ENDING_SECONDS);
    process_kill(program->pid, program->lifeline);
    close(program->output);
    program->pid = 0;
}

static bool explain_end(const struct detector_program *program, struct error *error)
{
    const siginfo_t end = process_await(program->pid, ENDING_SECONDS);
    if (end.si_pid == 0) {
        return error_set(error, EX_IOERR, "closed its stdin or stdout");
    }
    if (end.si_code == CLD_EXITED) {
        return error_set(error, EX_IOERR, "ended with status %d", end.si_status);
    }
    return error_set(error, EX_IOERR, "was ended by signal %d", end.si_status);
}

static bool refuse_extra_output(struct error *error)
{
    return error_set(error, EX_PROTOCOL,
                     "wrote more than one line for each picture; its other messages belong on "
                     "stderr");
}

bool program_watch(struct detector_program *program, int wake_fd, struct error *error)
{
    struct pollfd fds[] = {{.fd = program->output, .events = POLLIN},
                           {.fd = wake_fd, .events = POLLIN}};
    poll(fds, COUNT_OF(fds), -1);
    if (fds[0].revents & POLLIN) {
        return refuse_extra_output(error);
    }
    if (fds[0].revents) {
        return explain_end(program, error);
    }
    return true;
}

static bool has_answered(const struct detector_program *program)
{
    return program->length > 0 && program->line[program->length - 1] == '\n';
}

static bool read_some(struct detector_program *program, struct error *error)
{
    if (has_answered(program)) {
        return program_watch(program, -1, error);
    }
    if (program->length == LONGEST_ANSWER) {
        return error_set(error, EX_PROTOCOL, "wrote a line of more than %d bytes", LONGEST_ANSWER);
    }
    char *end = program->line + program->length;
    const ssize_t count = read(program->output, end, LONGEST_ANSWER - program->length);
    if (count <= 0) {
        return explain_end(program, error);
    }
    program->length += count;
    if (memchr(end, '\n', count - 1)) {
        return refuse_extra_output(error);
    }
    return true;
}

bool program_ask(struct detector_program *program, const uint8_t *picture, size_t size,
                 double seconds, int cancel_fd, struct error *error)
{
    const double deadline = clock_monotonic() + seconds;
    program->length = 0;
    for (size_t sent = 0; sent < size || !has_answered(program);) {
        struct pollfd fds[] = {
            {.fd = program->output, .events = POLLIN},
            {.fd = sent < size ? program->input : -1, .events = POLLOUT},
            {.fd = cancel_fd, .events = POLLIN},
        };
        poll(fds, COUNT_OF(fds), clock_poll_timeout(deadline));
        if (fds[2].revents || clock_monotonic() >= deadline) {
            return error_set(error, EX_TEMPFAIL, "gave no answer in %.0f s", seconds);
        }
        if (fds[0].revents && !read_some(program, error)) {
            return false;
        }
        if (fds[1].revents) {
            const ssize_t count = write(program->input, picture + sent, size - sent);
            if (count < 0 && errno != EAGAIN) {
                return explain_end(program, error);
            }
            sent += MAX(count, 0);
        }
    }
    return true;
}
