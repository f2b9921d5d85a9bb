// Feeds a source with bytes, as a file or through a pipe, and reads it as the daemon does.
#pragma once

#include "source/source.h"

struct feed {
    struct source_settings settings; // the defaults, until a test changes them
    struct source_request request;   // with no path, it reads what was added
    size_t trickle; // if not 0, what was added comes through a pipe, so many bytes at a time

    struct source *source;
    struct layout layout;
    int layouts; // how often one was announced
    struct frame frame;
    struct error error;

    uint8_t *landing;
    int file, pipe[2];
    off_t sent;
    char path[32];
};

// cmocka's setup and teardown; the state is a struct feed.
int feed_setup(void **state);
int feed_teardown(void **state);
#define FEED_TEST(test) cmocka_unit_test_setup_teardown(test, feed_setup, feed_teardown)

void feed_add(struct feed *feed, const void *bytes, size_t size);
void feed_print(struct feed *feed, const char *format, ...) PRINTF_LIKE(2);
void feed_repeat(struct feed *feed, uint8_t byte, size_t count);
// Forgets what was added, and closes the source.
void feed_clear(struct feed *feed);

// The arguments end with NULL.
void feed_command(struct feed *feed, const char *program, ...);
void feed_describe(struct feed *feed, const char *format, int width, int height);

// Closes the source first, if it is open.
bool feed_open(struct feed *feed);
// Opens a pipe whose other end, which the feed closes, is returned.
int feed_open_pipe(struct feed *feed);
void feed_end_pipe(struct feed *feed);
// Releases the last frame and reads once, as source_read() does.
enum source_status feed_step(struct feed *feed, double deadline);
// Opens the source if need be, and reads past SOURCE_LAYOUT and SOURCE_WAITING.
enum source_status feed_read(struct feed *feed);
// Opens the source, and spells what all its reads return: "FFCE" for two frames, a corrupt one and
// the end, and X for a failure. The text lasts until the next call.
const char *feed_story(struct feed *feed);

// A sample of the last frame, as stored.
double feed_sample(const struct feed *feed, int component, int x, int y);
// Whether the last error's message holds `text`.
bool feed_said(const struct feed *feed, const char *text);
