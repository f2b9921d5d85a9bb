#include "cli/clip.h"

#include "base/url.h"

#include <math.h>
#include <string.h>

// The size of the pattern in pixels, unless the configuration gives one.
enum {
    DEFAULT_WIDTH = 1920,
    DEFAULT_HEIGHT = 1080,
};

#define MAX_CLIP_BYTES (128 * MIB)

static bool read_frames(struct clip *clip, struct source *source, struct error *error)
{
    uint8_t *staging = NULL;
    while (clip->count < (int)COUNT_OF(clip->frames)) {
        struct frame frame;
        const enum source_status status = source_read(source, staging, INFINITY, &frame, error);
        if (status == SOURCE_FAILED) {
            return false;
        }
        if (status == SOURCE_END || (status == SOURCE_LAYOUT && clip->count > 0)) {
            break;
        }
        if (status == SOURCE_LAYOUT) {
            clip->info = *source_info(source);
            clip->info.buffer_count = 0;
        } else if (status == SOURCE_FRAME && staging) {
            clip->frames[clip->count++] = memmove(staging, frame.data, clip->info.layout.bytes);
            source_release(source, &frame);
            if (clip->arena.bytes >= MAX_CLIP_BYTES) {
                break;
            }
        } else {
            continue;
        }
        staging = arena_alloc(&clip->arena, clip->info.layout.bytes);
        if (!staging) {
            return error_no_memory(error);
        }
    }
    if (clip->count == 0) {
        return error_set(error, EX_DATAERR, "%s: there is no frame in it", clip->name);
    }
    return true;
}

bool clip_load(struct clip *clip, const struct config *config, const char *path,
               struct error *error)
{
    *clip = (struct clip){0};
    const char *input = path ? path : "pattern";
    url_public(input, clip->name, sizeof clip->name);
    struct source_settings settings = config->camera.source;
    if (!path && !settings.width && !settings.height) {
        settings.width = DEFAULT_WIDTH;
        settings.height = DEFAULT_HEIGHT;
    }
    struct source_request request = camera_source_request(&config->camera, input);
    request.settings = &settings;
    request.limited = true;
    struct source *source = source_open(&request, error);
    const bool loaded = source && read_frames(clip, source, error);
    source_close(source);
    return loaded;
}

void clip_free(struct clip *clip)
{
    arena_free(&clip->arena);
}
