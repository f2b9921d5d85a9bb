#include "support/playback.h"

#include "base/clock.h"

#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 60 };

static void require(bool condition)
{
    if (!condition) {
        perror("feed");
        abort();
    }
}

int playback_setup(void **state)
{
    struct playback *playback = calloc(1, sizeof *playback);
    require(playback != NULL);
    option_table_reset(&source_options, &playback->settings);
    playback->request = (struct source_request){.settings = &playback->settings, .wake_fd = -1};
    playback->file = memfd_create("feed", MFD_CLOEXEC);
    playback->pipe[0] = playback->pipe[1] = -1;
    *state = playback;
    return playback->file < 0;
}

void playback_end_pipe(struct playback *playback)
{
    for (int i = 0; i < 2; i++) {
        if (playback->pipe[i] >= 0) {
            close(playback->pipe[i]);
        }
        playback->pipe[i] = -1;
    }
}

static void close_source(struct playback *playback)
{
    source_close(playback->source);
    free(playback->staging);
    playback_end_pipe(playback);
    playback->source = NULL;
    playback->staging = NULL;
    playback->frame.buffer = -1;
    playback->layouts = 0;
    playback->sent = 0;
}

int playback_teardown(void **state)
{
    struct playback *playback = *state;
    close_source(playback);
    close(playback->file);
    free(playback);
    return 0;
}

void playback_add(struct playback *playback, const void *bytes, size_t size)
{
    require(write(playback->file, bytes, size) == (ssize_t)size);
}

void playback_print(struct playback *playback, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vdprintf(playback->file, format, arguments);
    va_end(arguments);
}

void playback_repeat(struct playback *playback, uint8_t byte, size_t count)
{
    uint8_t bytes[4096];
    memset(bytes, byte, sizeof bytes);
    for (size_t done = 0; done < count; done += sizeof bytes) {
        playback_add(playback, bytes, MIN(sizeof bytes, count - done));
    }
}

void playback_clear(struct playback *playback)
{
    close_source(playback);
    require(ftruncate(playback->file, 0) == 0 && lseek(playback->file, 0, SEEK_SET) == 0);
}

void playback_command(struct playback *playback, const char *program, ...)
{
    struct source_command *command = &playback->settings.command;
    command->count = 0;
    va_list arguments;
    va_start(arguments, program);
    for (const char *word = program; word; word = va_arg(arguments, const char *)) {
        snprintf(command->items[command->count++], sizeof command->items[0], "%s", word);
    }
    va_end(arguments);
}

void playback_describe(struct playback *playback, const char *format, int width, int height)
{
    snprintf(playback->settings.format, sizeof playback->settings.format, "%s", format);
    playback->settings.width = width;
    playback->settings.height = height;
}

static bool open_on(struct playback *playback, int fd)
{
    struct source_request request = playback->request;
    snprintf(playback->path, sizeof playback->path, "/proc/self/fd/%d", fd);
    if (!request.path && playback->settings.command.count == 0) {
        request.path = playback->path;
    }
    playback->source = source_open(&request, &playback->error);
    return playback->source != NULL;
}

int playback_open_pipe(struct playback *playback)
{
    close_source(playback);
    require(pipe(playback->pipe) == 0 && open_on(playback, playback->pipe[0]));
    return playback->pipe[1];
}

bool playback_open(struct playback *playback)
{
    if (playback->trickle > 0) {
        return playback_open_pipe(playback) >= 0;
    }
    close_source(playback);
    return open_on(playback, playback->file);
}

enum source_status playback_step(struct playback *playback, double deadline)
{
    source_release(playback->source, &playback->frame);
    const enum source_status status = source_read(playback->source, playback->staging, deadline,
                                                  &playback->frame, &playback->error);
    if (status == SOURCE_LAYOUT) {
        playback->layout = source_info(playback->source)->layout;
        playback->layouts++;
        // No larger than promised, so that a sanitizer sees any overrun.
        free(playback->staging);
        playback->staging = malloc(playback->layout.bytes);
        require(playback->staging != NULL);
    }
    return status;
}

static void send_some(struct playback *playback)
{
    uint8_t bytes[4096];
    const ssize_t count =
        pread(playback->file, bytes, MIN(playback->trickle, sizeof bytes), playback->sent);
    if (count > 0) {
        require(write(playback->pipe[1], bytes, count) == count);
        playback->sent += count;
    } else {
        playback_end_pipe(playback);
    }
}

enum source_status playback_read(struct playback *playback)
{
    if (!playback->source && !playback_open(playback)) {
        return SOURCE_FAILED;
    }
    const double deadline = clock_monotonic() + PATIENCE_SECONDS;
    enum source_status status;
    do {
        status = playback_step(playback, playback->trickle ? 0 : deadline);
        if (status == SOURCE_WAITING && playback->trickle) {
            send_some(playback);
        }
    } while ((status == SOURCE_LAYOUT || status == SOURCE_WAITING) && clock_monotonic() < deadline);
    return status;
}

const char *playback_story(struct playback *playback)
{
    static const char letters[] = {
        [SOURCE_FRAME] = 'F',   [SOURCE_WAITING] = 'W', [SOURCE_LAYOUT] = 'L',
        [SOURCE_CORRUPT] = 'C', [SOURCE_END] = 'E',     [SOURCE_FAILED] = 'X'};
    static char story[64];
    memset(story, 0, sizeof story);
    close_source(playback);
    size_t length = 0;
    do {
        story[length++] = letters[playback_read(playback)];
    } while (length < sizeof story - 1 && strchr("FC", story[length - 1]));
    return story;
}

double playback_sample(const struct playback *playback, int component, int x, int y)
{
    const struct component *part = &playback->layout.components[component];
    const size_t at = part->offset + (size_t)(y >> part->shift_y) * part->stride +
                      (size_t)(x >> part->shift_x) * part->step;
    require(at < playback->layout.bytes);
    const void *sample = playback->frame.data + at;
    if (playback->layout.sample == SAMPLE_F32) {
        return *(const float *)sample;
    }
    return playback->layout.sample == SAMPLE_U16 ? *(const uint16_t *)sample
                                                 : *(const uint8_t *)sample;
}

bool playback_said(const struct playback *playback, const char *text)
{
    return strstr(playback->error.message, text) != NULL;
}

bool playback_notices_missing_programs(void)
{
    char *arguments[] = {"/no/such/program", NULL};
    pid_t pid = 0;
    if (posix_spawn(&pid, arguments[0], NULL, NULL, arguments, environ) != 0) {
        return true;
    }
    waitpid(pid, NULL, 0);
    return false;
}
