#include "base/log.h"
#include "cli/command.h"
#include "cli/pictures.h"
#include "cli/progress.h"
#include "daemon/planning.h"
#include "report/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// The flags for pictures come first, in the order of their kinds.
enum { FLAG_POINTS = PICTURE_KINDS, FLAG_FRAMES };

enum { CORRUPT_FRAMES_NAMED = 5 };

// What lasts from one input to the next.
struct analysis {
    const struct config *config;
    bool points, inspects;
    uint64_t frame_limit;
    struct gpu *gpu;
    struct pipeline *pipeline;
    struct layout layout;
    const struct report *last; // while the pipeline still holds it
    struct progress progress;
};

struct analyzed_input {
    const char *path;
    struct source *source;
    struct analyzers *analyzers;
    bool has_layout;
    uint64_t frames, corrupt; // read so far; the first count includes the second
    bool under_way;
    struct frame frame; // the one under way, and its place in the input
    uint64_t number;
};

// A bad input spoils only itself; a failure of the device or of the output spoils all.
enum outcome { OUTCOME_GOOD, OUTCOME_BAD_INPUT, OUTCOME_FATAL };

static bool prepare(struct analysis *analysis, struct analyzed_input *input, struct error *error)
{
    const struct source_info *info = source_info(input->source);
    if (input->has_layout) {
        analyzers_interrupt(input->analyzers);
    }
    input->has_layout = true;
    if (analysis->pipeline && layout_equal(&analysis->layout, &info->layout)) {
        pipeline_use_buffers(analysis->pipeline, info->buffers, info->buffer_count);
        pipeline_rewind(analysis->pipeline);
        return true;
    }
    analysis->last = NULL;
    analysis->layout = info->layout;
    pipeline_free(analysis->pipeline);
    analysis->pipeline =
        planning_plan(analysis->gpu, analysis->config, info, analysis->inspects, error);
    return analysis->pipeline;
}

static bool finish_frame(struct analysis *analysis, struct analyzed_input *input,
                         struct error *error)
{
    struct report *report = pipeline_finish(analysis->pipeline, error);
    input->under_way = false;
    source_release(input->source, &input->frame);
    if (!report) {
        return false;
    }
    report->frame = input->number;
    report->time = input->frame.time;
    analyzers_frame(input->analyzers, report);
    analysis->last = report;

    char buffer[4 * KIB];
    struct text text = text_over(buffer, sizeof buffer);
    text.drain = stdout;
    json_report(&text, report, input->path, analysis->points);
    text_add(&text, "\n");
    text_flush(&text);
    progress_update(&analysis->progress, input->number + 1, source_info(input->source)->frames);
    return true;
}

static bool start_frame(struct analysis *analysis, struct analyzed_input *input,
                        const struct frame *frame, struct error *error)
{
    input->frame = *frame;
    input->number = input->frames++;
    input->under_way = pipeline_start(analysis->pipeline, analysis->inspects, error);
    return input->under_way;
}

static void drop_frame(struct analysis *analysis, struct analyzed_input *input,
                       const struct error *cause)
{
    if (input->corrupt++ < CORRUPT_FRAMES_NAMED) {
        progress_clear(&analysis->progress);
        log_warning("dropped frame %" PRIu64 ": %s", input->frames, cause->message);
    }
    input->frames++;
}

static enum outcome judge_input(const struct analyzed_input *input, struct error *error)
{
    if (input->corrupt > 0) {
        error_set(error, EX_DATAERR, "%s: dropped %" PRIu64 " of %" PRIu64 " frames as corrupt",
                  input->path, input->corrupt, input->frames);
    } else if (input->frames == 0) {
        error_set(error, EX_DATAERR, "%s: there is no frame in it", input->path);
    }
    return input->corrupt > 0 || input->frames == 0 ? OUTCOME_BAD_INPUT : OUTCOME_GOOD;
}

// Frame N + 1 is read and uploaded while the kernels run on frame N, but only if it is there
// already: an idle pipe must not hold back N's report.
static enum outcome measure_input(struct analysis *analysis, struct analyzed_input *input,
                                  struct error *error)
{
    for (;;) {
        struct frame frame;
        enum source_status status = SOURCE_END;
        if (input->frames < analysis->frame_limit) {
            uint8_t *staging = input->has_layout ? pipeline_staging(analysis->pipeline) : NULL;
            status =
                source_read(input->source, staging, input->under_way ? 0 : INFINITY, &frame, error);
        }
        if ((status == SOURCE_FRAME && !pipeline_upload(analysis->pipeline, &frame, error)) ||
            (input->under_way && !finish_frame(analysis, input, error)) ||
            (status == SOURCE_FRAME && !start_frame(analysis, input, &frame, error)) ||
            !command_flush(error)) {
            return OUTCOME_FATAL;
        }
        if (status == SOURCE_LAYOUT && !prepare(analysis, input, error)) {
            error_prefix(error, "%s", input->path);
            return OUTCOME_BAD_INPUT;
        }
        if (status == SOURCE_CORRUPT) {
            drop_frame(analysis, input, error);
        } else if (status == SOURCE_FAILED) {
            return OUTCOME_BAD_INPUT;
        } else if (status == SOURCE_END) {
            return judge_input(input, error);
        }
    }
}

static enum outcome analyze_input(struct analysis *analysis, const char *path, struct error *error)
{
    const struct config *config = analysis->config;
    const struct source_request request = {
        .settings = &config->source,
        .path = path,
        .colour = pipeline_needs_colour(&config->pipeline),
        .export_buffers = config->pipeline.opencl.zero_copy,
        .wake_fd = -1,
    };
    progress_next_input(&analysis->progress);
    struct analyzed_input input = {.path = path, .source = source_open(&request, error)};
    if (!input.source) {
        return OUTCOME_BAD_INPUT;
    }
    input.analyzers = analyzers_open(&config->analyzers, &config->schema, NULL, error);
    const enum outcome outcome =
        input.analyzers ? measure_input(analysis, &input, error) : OUTCOME_FATAL;
    if (outcome == OUTCOME_FATAL) {
        // A frame may still be under way, in memory that the source is about to unmap.
        pipeline_free(analysis->pipeline);
        analysis->pipeline = NULL;
    } else if (analysis->pipeline) {
        pipeline_use_buffers(analysis->pipeline, NULL, 0);
    }
    analyzers_close(input.analyzers);
    source_close(input.source);
    return outcome;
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
    return bad == 0 ||
           (count > 1 && error_set(error, first.code, "%d of %d inputs were bad", bad, count));
}

static bool read_flags(struct analysis *analysis, const struct invocation *invocation,
                       struct error *error)
{
    const char *const *flags = invocation->flags;
    analysis->points = analysis->inspects = flags[FLAG_POINTS];
    if (flags[PICTURE_EDGES] && !analysis->config->pipeline.metrics.edges.common.enabled) {
        return error_set(error, EX_USAGE, "--edges needs edges.enabled = true");
    }
    for (int kind = 0; kind < PICTURE_KINDS; kind++) {
        analysis->inspects |= flags[kind] != NULL;
        if (flags[kind] && !pictures_check_path(flags[kind], invocation->operands,
                                                invocation->operand_count, error)) {
            return false;
        }
    }
    const char *limit = flags[FLAG_FRAMES];
    analysis->frame_limit = limit ? strtoull(limit, NULL, 10) : UINT64_MAX;
    if (limit && (limit[strspn(limit, "0123456789")] || analysis->frame_limit == 0)) {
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
    analysis.gpu = gpu_open(&config->pipeline.opencl, error);
    const bool done = analysis.gpu && analyze_inputs(&analysis, invocation, error);
    pipeline_free(analysis.pipeline);
    gpu_close(analysis.gpu);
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
        },
    .run = analyze,
};
