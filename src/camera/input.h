// A camera's source. A live camera or command is opened again and again.
#pragma once

#include "base/log.h"
#include "camera/retry.h"
#include "source/source.h"

#include <time.h>

// A zeroed input is closed.
struct input {
    struct source_request request;
    bool reopenable;
    bool recorded;         // its frames were taken at some earlier time, which is not known
    struct source *source; // NULL while it is lost
    bool has_layout;
    bool delivered; // it has delivered a frame since it was opened
    bool flapping;  // it keeps failing in the same way, which has been logged already
    double opened_at;
    struct timespec password_mtime; // the password file's modification time at that opening
    struct retry retry;
    struct log_repeat repeat;
};

// A reopenable source is opened by the first read. Any other is opened here.
bool input_open(struct input *input, const struct source_request *request, struct error *error);
// If the input is reopenable, a later read opens it again.
void input_close(struct input *input);
// Hands an input over under a new request, as source_update() does, and leaves `from` zeroed.
void input_move(struct input *to, struct input *from, const struct source_request *request);
// As source_read(). A lost source is waited for, then opened.
enum source_status input_read(struct input *input, uint8_t *staging, double deadline,
                              struct frame *frame, struct error *error);
// Before the close of a source that has failed: logs why, once, and puts off the next opening.
void input_note_loss(struct input *input, const struct error *cause);
