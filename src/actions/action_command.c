#include "actions/action_command.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// It is in memory, so a picture that is only passed on never reaches the card.
#define PICTURE_ENDING ".jpg"
#define PICTURE_TEMPLATE "/dev/shm/camstat-XXXXXX" PICTURE_ENDING

enum { EXIT_CHECK_MS = 20 };

// A command must not find one of these that camstat has merely inherited.
enum { VARIABLE_NAME, VARIABLE_ACTION, VARIABLE_CAPTION, VARIABLE_PICTURE };
static const char *const variable_starts[COMMAND_VARIABLES] = {
    [VARIABLE_NAME] = "CAMSTAT_NAME=",
    [VARIABLE_ACTION] = "CAMSTAT_ACTION=",
    [VARIABLE_CAPTION] = "CAMSTAT_CAPTION=",
    [VARIABLE_PICTURE] = "CAMSTAT_PICTURE=",
};

static bool is_ours(const char *variable)
{
    for (int i = 0; i < COMMAND_VARIABLES; i++) {
        if (strncmp(variable, variable_starts[i], strlen(variable_starts[i])) == 0) {
            return true;
        }
    }
    return false;
}

void action_command_init(struct action_command *command, struct arena *arena)
{
    size_t count = 0;
    while (environ[count]) {
        count++;
    }
    *command = (struct action_command){
        .environment = arena_alloc(arena, (count + COMMAND_VARIABLES + 1) * sizeof(char *)),
    };
    for (size_t i = 0; command->environment && i < count; i++) {
        if (!is_ours(environ[i])) {
            command->environment[command->inherited_count++] = environ[i];
        }
    }
}

// A value of NULL leaves its variable out.
static void set_variables(struct action_command *command,
                          const char *const values[COMMAND_VARIABLES])
{
    char **next = command->environment + command->inherited_count;
    for (int i = 0; i < COMMAND_VARIABLES; i++) {
        if (values[i]) {
            snprintf(command->variables[i], COMMAND_VARIABLE_BYTES, "%s%s", variable_starts[i],
                     values[i]);
            *next++ = command->variables[i];
        }
    }
    *next = NULL;
}

// Returns false, like error_set().
PRINTF_LIKE(2) static bool fail(struct action_command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command->failure, sizeof command->failure, format, arguments);
    va_end(arguments);
    return false;
}

// Reads once, and keeps the last bytes of all that has come. Returns false if there was nothing.
static bool read_complaint(struct action_command *command, int fd)
{
    char bytes[COMMAND_COMPLAINT_BYTES + 4 * KIB];
    const size_t kept = strlen(command->complaint);
    memcpy(bytes, command->complaint, kept);
    const ssize_t count = read(fd, bytes + kept, sizeof bytes - kept);
    if (count <= 0) {
        return false;
    }
    const size_t length = MIN(kept + count, sizeof command->complaint - 1);
    memcpy(command->complaint, bytes + kept + count - length, length);
    command->complaint[length] = '\0';
    return true;
}

// As one line, for the log.
static void tidy_complaint(char *complaint)
{
    size_t length = strlen(complaint);
    while (length > 0 && complaint[length - 1] == '\n') {
        complaint[--length] = '\0';
    }
    for (char *newline; (newline = strchr(complaint, '\n'));) {
        *newline = ' ';
    }
}

static bool await_end(struct action_command *command, pid_t pid, double timeout, int stderr_fd,
                      int stop_fd)
{
    const double deadline = clock_monotonic() + timeout;
    struct pollfd fds[] = {{.fd = stderr_fd, .events = POLLIN}, {.fd = stop_fd, .events = POLLIN}};
    siginfo_t end = {0};
    while (end.si_pid == 0) {
        if (fds[1].revents) {
            return fail(command,
                        "it was killed, because it was still running when the action was stopped");
        }
        if (clock_monotonic() >= deadline) {
            return fail(command, "it was killed after its timeout of %g s", timeout);
        }
        poll(fds, COUNT_OF(fds), EXIT_CHECK_MS);
        end = process_await(pid, 0);
        if (fds[0].revents && !read_complaint(command, stderr_fd)) {
            fds[0].fd = -1;
        }
    }
    if (end.si_code != CLD_EXITED) {
        return fail(command, "it was ended by signal %d", end.si_status);
    }
    if (end.si_status != 0) {
        return fail(command, "it ended with status %d", end.si_status);
    }
    return true;
}

// The end that is read, of a pipe that already holds the whole text. -1 on failure.
static int open_input(const char *text)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return -1;
    }
    const bool written = write(ends[1], text, strlen(text)) >= 0;
    close(ends[1]);
    if (!written) {
        close(ends[0]);
        return -1;
    }
    return ends[0];
}

static bool run_program(struct action_command *command, struct action_settings *action,
                        int input_fd, int stop_fd)
{
    char *arguments[ACTION_MAX_WORDS + 1] = {0};
    for (int i = 0; i < action->command.count; i++) {
        arguments[i] = action->command.items[i];
    }
    int errors[2];
    if (pipe2(errors, O_CLOEXEC) != 0) {
        return fail(command, "it cannot be started: %s", strerror(errno));
    }
    int lifeline;
    const int streams[] = {input_fd, -1, errors[1]};
    const pid_t pid =
        process_start_in(command->environment, arguments[0], arguments, streams, &lifeline);
    const int cause = errno;
    close(errors[1]);
    if (pid == 0) {
        close(errors[0]);
        snprintf(command->complaint, sizeof command->complaint,
                 "check that the daemon's user may run %.200s", arguments[0]);
        return fail(command, "it cannot be started: %s", strerror(cause));
    }
    const bool succeeded = await_end(command, pid, action->timeout, errors[0], stop_fd);
    process_kill(pid, lifeline);
    close(errors[0]);
    tidy_complaint(command->complaint);
    return succeeded;
}

// Fills in the template at `path`. Only this user can read the file.
static bool write_picture(char *path, const struct action_input *input)
{
    const int fd = mkostemps(path, strlen(PICTURE_ENDING), O_CLOEXEC);
    if (fd < 0) {
        return false;
    }
    close(fd);
    if (!file_overwrite(path, input->jpeg, input->jpeg_size)) {
        const int cause = errno;
        unlink(path);
        errno = cause;
        return false;
    }
    return true;
}

bool action_command_run(struct action_command *command, struct action_settings *action,
                        const struct action_input *input, int stop_fd)
{
    command->complaint[0] = '\0';
    const int input_fd = open_input(input->json);
    if (input_fd < 0) {
        return fail(command, "it cannot be started: %s", strerror(errno));
    }
    // An alert with no picture is better than none, so the command runs either way.
    char path[] = PICTURE_TEMPLATE;
    const bool has_picture = input->jpeg_size > 0 && write_picture(path, input);
    const int picture_cause = errno;
    const char *const values[COMMAND_VARIABLES] = {
        [VARIABLE_NAME] = input->camera,
        [VARIABLE_ACTION] = action->name,
        [VARIABLE_CAPTION] = input->caption,
        [VARIABLE_PICTURE] = has_picture ? path : NULL,
    };
    set_variables(command, values);
    const bool succeeded = run_program(command, action, input_fd, stop_fd);
    close(input_fd);
    if (has_picture) {
        unlink(path);
    } else if (succeeded && input->jpeg_size > 0) {
        return fail(command, "it ran without its picture, which cannot be written to /dev/shm: %s",
                    strerror(picture_cause));
    }
    return succeeded;
}
