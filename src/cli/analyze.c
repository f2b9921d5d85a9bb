#include "base/process.h"
#include "base/url.h"
#include "camera/camera.h"
#include "cli/command.h"
#include "cli/mask_video.h"
#include "cli/pictures.h"
#include "cli/progress.h"
#include "report/message.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// The flags for pictures come first, in the order of their kinds.
enum { FLAG_POINTS = PICTURE_KINDS, FLAG_FRAMES, FLAG_MOTION_MASK };

enum { CORRUPT_FRAMES_NAMED = 5 };

struct analysis {
    const struct config *config;
    bool points, inspects, trimmed;
    uint64_t frame_limit;
    struct camera camera;
    char path[PATH_MAX];       // of the input being measured, with no password
    uint64_t corrupt;          // of its frames
    const struct report *last; // while the pipeline still holds it
    struct mask_video masks;
    struct progress progress;
};

// A bad input spoils only itself; a failure of the device or of the output spoils all.
enum outcome { OUTCOME_GOOD, OUTCOME_BAD_INPUT, OUTCOME_FATAL };

static bool print_report(void *context, struct report *report, struct error *error)
{
    struct analysis *analysis = context;
    analysis->last = report;
    char buffer[4 * KIB];
    struct text text = text_over(buffer, sizeof buffer);
    text.drain = stdout;
    message_report(&text, report, analysis->path, analysis->points);
    text_add(&text, "\n");
    text_flush(&text);
    const struct source_info *source = source_info(analysis->camera.input.source);
    progress_update(&analysis->progress, report->frame + 1, source->frames);
    if (!command_flush(error)) {
        return false;
    }
    if (!analysis->masks.path) {
        return true;
    }
    return mask_video_add(&analysis->masks, report->motion, source->fps, error);
}

static enum outcome assess_input(const struct analysis *analysis, struct error *error)
{
    const uint64_t frames = analysis->camera.frames;
    if (analysis->corrupt > 0) {
        error_set(error, EX_DATAERR, "%s: dropped %" PRIu64 " of %" PRIu64 " frames as corrupt",
                  analysis->path, analysis->corrupt, frames);
        return OUTCOME_BAD_INPUT;
    }
    if (frames == 0) {
        error_set(error, EX_DATAERR, "%s: there is no frame in it", analysis->path);
        return OUTCOME_BAD_INPUT;
    }
    return OUTCOME_GOOD;
}

// After planning, all has been loaded. A single picture is not worth the time.
static void trim_once(struct analysis *analysis)
{
    if (!analysis->trimmed && source_info(analysis->camera.input.source)->frames != 1) {
        process_trim_memory();
        analysis->trimmed = true;
    }
}

static enum outcome analyze_input(struct analysis *analysis, const char *path, struct error *error)
{
    struct camera *camera = &analysis->camera;
    struct source_request request = camera_source_request(&analysis->config->camera, path);
    request.limited = analysis->frame_limit < UINT64_MAX;
    progress_next_input(&analysis->progress);
    url_public(path, analysis->path, sizeof analysis->path);
    analysis->corrupt = 0;
    if (!camera_restart(camera, &request, error)) {
        return OUTCOME_BAD_INPUT;
    }
    enum source_status status = SOURCE_WAITING;
    while (status != SOURCE_END && camera->frames < analysis->frame_limit) {
        if (!camera_step(camera, INFINITY, &status, error)) {
            return OUTCOME_FATAL;
        }
        if (status == SOURCE_FAILED) {
            return OUTCOME_BAD_INPUT;
        }
        if (status == SOURCE_CORRUPT && analysis->corrupt++ < CORRUPT_FRAMES_NAMED) {
            progress_clear(&analysis->progress);
            log_warning("dropped frame %" PRIu64 ": %s", camera->frames - 1, error->message);
        }
        if (status == SOURCE_LAYOUT) {
            const struct layout *layout = &source_info(camera->input.source)->layout;
            if (!layout_equal(layout, &camera->layout)) {
                analysis->last = NULL;
            }
            if (!camera_take_layout(camera, error)) {
                error_prefix(error, "%s", analysis->path);
                return OUTCOME_BAD_INPUT;
            }
            trim_once(analysis);
        }
    }
    if (!camera_finish(camera, error)) {
        return OUTCOME_FATAL;
    }
    return assess_input(analysis, error);
}

static bool write_pictures(const struct analysis *analysis, const char *const *paths,
                           struct error *error)
{
    for (int kind = 0; kind < PICTURE_KINDS; kind++) {
        if (paths[kind] && !analysis->last) {
            log_warning("%s was not written, since the last input gave no frame", paths[kind]);
        } else if (paths[kind] && !pictures_write(kind, paths[kind], analysis->last, error)) {
            return false;
        }
    }
    return true;
}

static bool analyze_inputs(struct analysis *analysis, const struct invocation *invocation,
                           struct error *error)
{
    const int count = invocation->operand_count;
    struct error first = {0};
    int bad = 0;
    for (int i = 0; i < count; i++) {
        const enum outcome outcome = analyze_input(analysis, invocation->operands[i], error);
        if (outcome != OUTCOME_GOOD) {
            progress_clear(&analysis->progress);
        }
        if (outcome == OUTCOME_FATAL) {
            return false;
        }
        if (outcome == OUTCOME_BAD_INPUT && bad++ == 0) {
            first = *error;
        }
        if (outcome == OUTCOME_BAD_INPUT && count > 1) {
            log_error("%s", error->message);
        }
    }
    progress_clear(&analysis->progress);
    if (!write_pictures(analysis, invocation->flags, error)) {
        return false;
    }
    *error = first;
    if (bad > 0 && count > 1) {
        return error_set(error, first.code, "%d of %d inputs were bad", bad, count);
    }
    return bad == 0;
}

static bool read_flags(struct analysis *analysis, const struct invocation *invocation,
                       struct error *error)
{
    const char *const *flags = invocation->flags;
    analysis->points = analysis->inspects = flags[FLAG_POINTS];
    if (flags[PICTURE_EDGES] && !analysis->config->camera.pipeline.metrics.edges.common.enabled) {
        return error_set(error, EX_USAGE, "--edges needs edges.enabled = true");
    }
    for (int kind = 0; kind < PICTURE_KINDS; kind++) {
        if (flags[kind]) {
            analysis->inspects = true;
        }
        if (flags[kind] && !pictures_check_path(flags[kind], invocation->operands,
                                                invocation->operand_count, error)) {
            return false;
        }
    }
    const char *masks = analysis->masks.path = flags[FLAG_MOTION_MASK];
    if (masks && !analysis->config->camera.pipeline.metrics.motion.common.enabled) {
        return error_set(error, EX_USAGE, "--motion-mask needs motion.enabled = true");
    }
    if (masks &&
        !pictures_check_path(masks, invocation->operands, invocation->operand_count, error)) {
        return false;
    }
    const char *limit = flags[FLAG_FRAMES];
    if (!limit) {
        analysis->frame_limit = UINT64_MAX;
        return true;
    }
    analysis->frame_limit = strtoull(limit, NULL, 10);
    if (limit[strspn(limit, "0123456789")] || analysis->frame_limit == 0) {
        return error_set(error, EX_USAGE, "--frames takes a whole number from 1, not \"%s\"",
                         limit);
    }
    return true;
}

static bool analyze(const struct invocation *invocation, const struct config *config,
                    struct error *error)
{
    struct analysis analysis = {
        .config = config,
        .progress = progress_make(invocation->operand_count),
    };
    if (!read_flags(&analysis, invocation, error)) {
        return false;
    }
    const struct camera_request request = {&config->camera, &config->schema,
                                           .inspectable = analysis.inspects, .context = &analysis,
                                           .on_report = print_report};
    const bool done = camera_open(&analysis.camera, &request, error) &&
                      analyze_inputs(&analysis, invocation, error);
    camera_close(&analysis.camera);
    mask_video_close(&analysis.masks);
    return done;
}

const struct subcommand analyze_command = {
    .name = "analyze",
    .operands = "INPUT...",
    .help = "Measure every frame of some files, and print one JSON report for each.",
    .min_operands = 1,
    .max_operands = INT_MAX,
    .flags =
        {
            [PICTURE_PLANE] = {"plane", "OUT.pgm", "Write the last frame's filtered plane."},
            [PICTURE_EDGES] = {"edges", "OUT.pgm", "Write the last frame's edge map."},
            [PICTURE_ANNOTATED] = {"annotate", "OUT.jpg", "Draw what was found in the last frame."},
            [FLAG_POINTS] = {"points", NULL, "Add the positions of blobs, keypoints and objects."},
            [FLAG_FRAMES] = {"frames", "N", "Read only the first N frames of each input."},
            [FLAG_MOTION_MASK] = {"motion-mask", "OUT.y4m", "Write what moves in every frame."},
        },
    .run = analyze,
};
