#include "support/playback.h"

#include "base/clock.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 60 };

static void require(bool condition)
{
    if (!condition) {
        perror("feed");
        abort();
    }
}

int feed_setup(void **state)
{
    struct feed *feed = calloc(1, sizeof *feed);
    require(feed != NULL);
    option_table_reset(&source_options, &feed->settings);
    feed->request = (struct source_request){.settings = &feed->settings, .wake_fd = -1};
    feed->file = memfd_create("feed", MFD_CLOEXEC);
    feed->pipe[0] = feed->pipe[1] = -1;
    *state = feed;
    return feed->file < 0;
}

void feed_end_pipe(struct feed *feed)
{
    for (int i = 0; i < 2; i++) {
        if (feed->pipe[i] >= 0) {
            close(feed->pipe[i]);
        }
        feed->pipe[i] = -1;
    }
}

static void close_source(struct feed *feed)
{
    source_close(feed->source);
    free(feed->landing);
    feed_end_pipe(feed);
    feed->source = NULL;
    feed->landing = NULL;
    feed->frame.buffer = -1;
    feed->layouts = 0;
    feed->sent = 0;
}

int feed_teardown(void **state)
{
    struct feed *feed = *state;
    close_source(feed);
    close(feed->file);
    free(feed);
    return 0;
}

void feed_add(struct feed *feed, const void *bytes, size_t size)
{
    require(write(feed->file, bytes, size) == (ssize_t)size);
}

void feed_print(struct feed *feed, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vdprintf(feed->file, format, arguments);
    va_end(arguments);
}

void feed_repeat(struct feed *feed, uint8_t byte, size_t count)
{
    uint8_t bytes[4096];
    memset(bytes, byte, sizeof bytes);
    for (size_t done = 0; done < count; done += sizeof bytes) {
        feed_add(feed, bytes, MIN(sizeof bytes, count - done));
    }
}

void feed_clear(struct feed *feed)
{
    close_source(feed);
    require(ftruncate(feed->file, 0) == 0 && lseek(feed->file, 0, SEEK_SET) == 0);
}

void feed_command(struct feed *feed, const char *program, ...)
{
    struct source_command *command = &feed->settings.command;
    command->count = 0;
    va_list arguments;
    va_start(arguments, program);
    for (const char *word = program; word; word = va_arg(arguments, const char *)) {
        snprintf(command->items[command->count++], sizeof command->items[0], "%s", word);
    }
    va_end(arguments);
}

void feed_describe(struct feed *feed, const char *format, int width, int height)
{
    snprintf(feed->settings.format, sizeof feed->settings.format, "%s", format);
    feed->settings.width = width;
    feed->settings.height = height;
}

static bool open_on(struct feed *feed, int fd)
{
    struct source_request request = feed->request;
    snprintf(feed->path, sizeof feed->path, "/proc/self/fd/%d", fd);
    if (!request.path && feed->settings.command.count == 0) {
        request.path = feed->path;
    }
    feed->source = source_open(&request, &feed->error);
    return feed->source != NULL;
}

int feed_open_pipe(struct feed *feed)
{
    close_source(feed);
    require(pipe(feed->pipe) == 0 && open_on(feed, feed->pipe[0]));
    return feed->pipe[1];
}

bool feed_open(struct feed *feed)
{
    if (feed->trickle > 0) {
        return feed_open_pipe(feed) >= 0;
    }
    close_source(feed);
    return open_on(feed, feed->file);
}

enum source_status feed_step(struct feed *feed, double deadline)
{
    source_release(feed->source, &feed->frame);
    const enum source_status status =
        source_read(feed->source, feed->landing, deadline, &feed->frame, &feed->error);
    if (status == SOURCE_LAYOUT) {
        feed->layout = source_info(feed->source)->layout;
        feed->layouts++;
        // No larger than promised, so that a sanitizer sees any overrun.
        free(feed->landing);
        feed->landing = malloc(feed->layout.bytes);
        require(feed->landing != NULL);
    }
    return status;
}

static void send_some(struct feed *feed)
{
    uint8_t bytes[4096];
    const ssize_t count = pread(feed->file, bytes, MIN(feed->trickle, sizeof bytes), feed->sent);
    if (count > 0) {
        require(write(feed->pipe[1], bytes, count) == count);
        feed->sent += count;
    } else {
        feed_end_pipe(feed);
    }
}

enum source_status feed_read(struct feed *feed)
{
    if (!feed->source && !feed_open(feed)) {
        return SOURCE_FAILED;
    }
    const double deadline = clock_monotonic() + PATIENCE_SECONDS;
    enum source_status status;
    do {
        status = feed_step(feed, feed->trickle ? 0 : deadline);
        if (status == SOURCE_WAITING && feed->trickle) {
            send_some(feed);
        }
    } while ((status == SOURCE_LAYOUT || status == SOURCE_WAITING) && clock_monotonic() < deadline);
    return status;
}

const char *feed_story(struct feed *feed)
{
    static const char letters[] = {
        [SOURCE_FRAME] = 'F',   [SOURCE_WAITING] = 'W', [SOURCE_LAYOUT] = 'L',
        [SOURCE_CORRUPT] = 'C', [SOURCE_END] = 'E',     [SOURCE_FAILED] = 'X'};
    static char story[64];
    memset(story, 0, sizeof story);
    close_source(feed);
    size_t length = 0;
    do {
        story[length++] = letters[feed_read(feed)];
    } while (length < sizeof story - 1 && strchr("FC", story[length - 1]));
    return story;
}

double feed_sample(const struct feed *feed, int component, int x, int y)
{
    const struct component *part = &feed->layout.components[component];
    const size_t at = part->offset + (size_t)(y >> part->shift_y) * part->stride +
                      (size_t)(x >> part->shift_x) * part->step;
    require(at < feed->layout.bytes);
    const void *sample = feed->frame.data + at;
    if (feed->layout.sample == SAMPLE_F32) {
        return *(const float *)sample;
    }
    return feed->layout.sample == SAMPLE_U16 ? *(const uint16_t *)sample : *(const uint8_t *)sample;
}

bool feed_said(const struct feed *feed, const char *text)
{
    return strstr(feed->error.message, text) != NULL;
}
