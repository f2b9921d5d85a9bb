// The daemon's source, opened again and again if it is a camera or a command.
#pragma once

#include "base/log.h"
#include "daemon/config.h"

struct input {
    struct source_settings settings; // a copy, since an input can outlast a configuration
    struct source_request request;
    bool reopenable;
    struct source *source; // NULL while it is lost
    bool has_layout;
    bool delivered; // a frame, since it was opened
    bool flapping;  // it keeps ending the same way, which the log has said
    double opened_at, retry_at, retry_delay;
    double next_corrupt_warning;
    struct log_repeat repeat;
};

// Opens at once only a source that cannot come later. Free the result with input_close().
struct input *input_open(const struct config *config, int wake_fd, struct error *error);
// Takes NULL.
void input_close(struct input *input);
// Whether input_open() would ask for the same source.
bool input_suits(const struct input *input, const struct config *config);

// As source_read(). A lost source is waited for, then opened.
enum source_status input_read(struct input *input, uint8_t *staging, double deadline,
                              struct frame *frame, struct error *error);
// Closes the source and logs why, once. The next reads wait a while before they open it again.
void input_lose(struct input *input, const char *cause);
