// Feeds a source with bytes, as a file or through a pipe, and reads it as the daemon does.
#pragma once

#include "source/source.h"

struct playback {
    struct source_settings settings; // the defaults, until a test changes them
    struct source_request request;   // with no path, it reads what was added
    size_t trickle; // if not 0, what was added comes through a pipe, so many bytes at a time

    struct source *source;
    struct layout layout;
    int layouts; // how often one was announced
    struct frame frame;
    struct error error;

    uint8_t *staging;
    int file, pipe[2];
    off_t sent;
    char path[32];
};

// cmocka's setup and teardown; the state is a struct playback.
int playback_setup(void **state);
int playback_teardown(void **state);
#define PLAYBACK_TEST(test) cmocka_unit_test_setup_teardown(test, playback_setup, playback_teardown)

void playback_add(struct playback *playback, const void *bytes, size_t size);
void playback_print(struct playback *playback, const char *format, ...) PRINTF_LIKE(2);
void playback_repeat(struct playback *playback, uint8_t byte, size_t count);
// Forgets what was added, and closes the source.
void playback_clear(struct playback *playback);

// The arguments end with NULL.
void playback_command(struct playback *playback, const char *program, ...);
void playback_describe(struct playback *playback, const char *format, int width, int height);

// Closes the source first, if it is open.
bool playback_open(struct playback *playback);
// Opens a pipe whose other end, which the playback closes, is returned.
int playback_open_pipe(struct playback *playback);
void playback_end_pipe(struct playback *playback);
// Releases the last frame and reads once, as source_read() does.
enum source_status playback_step(struct playback *playback, double deadline);
// Opens the source if need be, and reads past SOURCE_LAYOUT and SOURCE_WAITING.
enum source_status playback_read(struct playback *playback);
// Opens the source, and spells what all its reads return: "FFCE" for two frames, a corrupt one and
// the end, and X for a failure. The text lasts until the next call.
const char *playback_story(struct playback *playback);

// A sample of the last frame, as stored.
double playback_sample(const struct playback *playback, int component, int x, int y);
// Whether the last error's message holds `text`.
bool playback_said(const struct playback *playback, const char *text);

// Whether a source learns at once that a program is missing. Under qemu-user it does not: the child
// is made all the same, and then ends with status 127.
bool playback_notices_missing_programs(void);
