#include "source/stream/command.h"

#include "base/process.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const double grace_seconds = 0.25;

enum {
    SHORTEST_SECRET = 3,  // characters
    FULL_PIPE_READS = 16, // enough to empty a full pipe of 64 KiB
};

void command_name(const struct source_command *words, char *name, size_t size)
{
    // A whole command line may have been typed as the first word.
    snprintf(name, size, "%.*s", (int)strcspn(words->items[0], " \t\n=:"), words->items[0]);
}

int command_spawn(struct running_command *command, char *const arguments[], int input)
{
    int output[2] = {-1, -1};
    int messages[2] = {-1, -1};
    const bool piped = pipe2(output, O_CLOEXEC) == 0 && pipe2(messages, O_CLOEXEC) == 0;
    const int streams[] = {input, output[1], messages[1]};
    command->pid = 0;
    if (piped) {
        command->pid = process_start(arguments[0], arguments, streams, &command->lifeline);
    }
    const int cause = errno;
    close(output[1]);
    close(messages[1]);
    if (command->pid == 0) {
        close(output[0]);
        close(messages[0]);
        errno = cause;
        return -1;
    }
    command->messages = messages[0];
    fcntl(command->messages, F_SETFL, O_NONBLOCK);
    return output[0];
}

int command_start(struct running_command *command, const struct source_command *words,
                  struct error *error)
{
    *command = (struct running_command){.words = words};
    char *arguments[SOURCE_MAX_WORDS + 1] = {0};
    for (int i = 0; i < words->count; i++) {
        arguments[i] = (char *)words->items[i];
    }
    const int output = command_spawn(command, arguments, -1);
    if (output < 0) {
        const char *advice = "install the program, or give its full path";
        if (strchr(words->items[0], ' ')) {
            advice = "there is no shell, so make each word a string of its own in the list";
        }
        error_set(error, EX_NOINPUT, "cannot run source.command: %s; %s", strerror(errno), advice);
    }
    return output;
}

bool command_listen(struct running_command *command)
{
    char bytes[4096];
    const ssize_t count = read(command->messages, bytes, sizeof bytes);
    if (count == 0) {
        close(command->messages);
        command->messages = -1;
    }
    for (ssize_t i = 0; i < count; i++) {
        if (bytes[i] == '\n' || bytes[i] == '\r') {
            command->line_ended = true;
            continue;
        }
        if (command->line_ended) {
            command->line_ended = false;
            command->line_length = 0;
        }
        if (command->line_length < sizeof command->last_line - 1) {
            command->last_line[command->line_length++] = bytes[i];
            command->last_line[command->line_length] = '\0';
        }
    }
    return count > 0;
}

static bool is_in_arguments(const struct source_command *words, const char *text, size_t length)
{
    for (int i = 0; i < words->count; i++) {
        if (memmem(words->items[i], strlen(words->items[i]), text, length)) {
            return true;
        }
    }
    return false;
}

// Whether any run of letters and digits in a word also occurs in an argument. Programs quote,
// escape and split the URLs that they print, so looking for whole arguments is not enough.
static bool may_be_secret(const struct source_command *words, const char *word, size_t length)
{
    size_t run = 0;
    for (size_t i = 0; i <= length; i++) {
        if (i < length && !ispunct((unsigned char)word[i])) {
            run++;
        } else if (run >= SHORTEST_SECRET && is_in_arguments(words, word + i - run, run)) {
            return true;
        } else {
            run = 0;
        }
    }
    return length >= SHORTEST_SECRET && is_in_arguments(words, word, length);
}

static void add_last_line(const struct running_command *command, struct text *text)
{
    for (const char *word = command->last_line; *word; word += strspn(word, " \t")) {
        const size_t length = strcspn(word, " \t");
        text_add(text, " ");
        if (may_be_secret(command->words, word, length)) {
            text_add(text, "***");
        } else {
            text_bytes(text, word, length);
        }
        word += length;
    }
}

siginfo_t command_await(struct running_command *command)
{
    const siginfo_t end = process_await(command->pid, grace_seconds);
    for (int i = 0; i < FULL_PIPE_READS && command_listen(command); i++) {
    }
    command_stop(command);
    return end;
}

bool command_finish(struct running_command *command, struct error *error)
{
    const siginfo_t end = command_await(command);
    if (end.si_pid == 0 || (end.si_code == CLD_EXITED && end.si_status == 0)) {
        return true;
    }
    char said[sizeof error->message];
    struct text text = text_over(said, sizeof said);
    add_last_line(command, &text);
    return error_set(error, EX_IOERR, "source.command ended with %s %d%s%s",
                     end.si_code == CLD_EXITED ? "status" : "signal", end.si_status,
                     text.length > 0 ? ", after saying:" : "", said);
}

void command_stop(struct running_command *command)
{
    if (command->pid == 0) {
        return;
    }
    kill(-command->pid, SIGTERM);
    process_await(command->pid, grace_seconds);
    process_kill(command->pid, command->lifeline);
    close(command->messages);
    command->messages = -1;
    command->pid = 0;
}
