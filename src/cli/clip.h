// The first frames of an input, held in memory so that timing leaves out reading and decoding.
#pragma once

#include "daemon/config.h"

enum { CLIP_MAX_FRAMES = 32 };

struct clip {
    char name[OPTION_PATH_SIZE]; // with no password
    struct source_info info;     // without capture buffers
    const uint8_t *frames[CLIP_MAX_FRAMES];
    int count;
    struct arena arena;
};

// With no `path`, takes the built-in pattern, at 1080p unless the configuration gives a size.
// Call clip_free() whatever the result.
bool clip_load(struct clip *clip, const struct config *config, const char *path,
               struct error *error);
void clip_free(struct clip *clip);
