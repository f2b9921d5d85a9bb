#include "base/log.h"
#include "base/process.h"
#include "base/url.h"
#include "camera/camera.h"
#include "cli/analyze/annotated_video.h"
#include "cli/analyze/inputs.h"
#include "cli/analyze/mask_video.h"
#include "cli/analyze/pictures.h"
#include "cli/analyze/table.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "report/message.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// The flags for pictures come first, in the order of their kinds.
enum { FLAG_POINTS = PICTURE_KINDS, FLAG_FRAMES, FLAG_MOTION_MASK, FLAG_JOIN, FLAG_CSV, FLAG_BY };

enum { CORRUPT_FRAMES_NAMED = 5 }; // how many corrupt frames of an input are logged

// The limits of --by, in seconds.
static const double SHORTEST_SPAN = 0.001;
static const double LONGEST_SPAN = 366 * 24 * 3600;

struct analysis {
    struct config *config;
    struct input_list inputs;
    bool points, inspects, trimmed, joins, as_csv, warned_of_schedules;
    uint64_t frame_limit;
    double span; // seconds that a row covers; 0 for a row per frame
    struct camera camera;
    char path[PATH_MAX];       // of the input being measured, with no password
    uint64_t first_frame;      // the number of its first frame, which is 0 unless inputs are joined
    uint64_t corrupt;          // how many of its frames were corrupt
    const struct report *last; // the latest report, while the pipeline still holds it
    struct report_table table;
    const char *pictures[PICTURE_KINDS]; // the paths to write, or NULL
    struct annotated_video video;
    struct mask_video masks;
    struct progress progress;
};

// After a bad input the other inputs are still analyzed. A failure of the device or of the output
// ends the run.
enum outcome { OUTCOME_GOOD, OUTCOME_BAD_INPUT, OUTCOME_FATAL };

static void print_json(const struct analysis *analysis, const struct report *report)
{
    char buffer[4 * KIB];
    struct text text = text_over(buffer, sizeof buffer);
    text.drain = stdout;
    message_report(&text, report, analysis->path, analysis->points);
    text_add(&text, "\n");
    text_flush(&text);
}

static bool take_report(void *context, struct report *report, struct error *error)
{
    struct analysis *analysis = context;
    analysis->last = report;
    if (analysis->as_csv) {
        table_add(&analysis->table, report, analysis->path);
    } else {
        print_json(analysis, report);
    }
    const struct source_info *source = source_info(analysis->camera.input.source);
    progress_update(&analysis->progress, report->frame + 1 - analysis->first_frame, source->frames);
    if (!command_flush(error)) {
        return false;
    }
    if (analysis->video.writer.path &&
        !annotated_video_add(&analysis->video, report, source->fps, error)) {
        return false;
    }
    if (!analysis->masks.path) {
        return true;
    }
    return mask_video_add(&analysis->masks, report->motion, source->fps, error);
}

static enum outcome assess_input(const struct analysis *analysis, struct error *error)
{
    const uint64_t frames = analysis->camera.frames - analysis->first_frame;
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

// Gives unused memory back once, after planning has loaded everything. For a single picture that is
// not worth the time.
static void trim_once(struct analysis *analysis)
{
    if (!analysis->trimmed && source_info(analysis->camera.input.source)->frames != 1) {
        process_trim_memory();
        analysis->trimmed = true;
    }
}

static bool open_input(struct analysis *analysis, const char *path, struct error *error)
{
    struct camera *camera = &analysis->camera;
    struct source_request request = camera_source_request(&analysis->config->camera, path);
    request.limited = analysis->frame_limit < UINT64_MAX;
    progress_next_input(&analysis->progress);
    url_public(path, analysis->path, sizeof analysis->path);
    analysis->corrupt = 0;
    if (analysis->joins && camera->frames > 0) {
        analysis->first_frame = camera->frames;
        return camera_continue(camera, &request, error);
    }
    return camera_restart(camera, &request, error);
}

static void warn_of_schedules(struct analysis *analysis)
{
    if (!analysis->camera.input.recorded || analysis->warned_of_schedules) {
        return;
    }
    analysis->warned_of_schedules = true;
    const struct rule_list *rules = &analysis->config->camera.analyzers.rules.rules;
    for (int i = 0; i < rules->count; i++) {
        if (rules->items[i].during.count > 0) {
            log_warning("the rule \"%s\" is unknown, since a recording has no time of day; to "
                        "judge it at all times, remove its `during`",
                        rules->items[i].name);
        }
    }
}

static enum outcome analyze_input(struct analysis *analysis, const char *path, struct error *error)
{
    struct camera *camera = &analysis->camera;
    if (!open_input(analysis, path, error)) {
        return OUTCOME_BAD_INPUT;
    }
    warn_of_schedules(analysis);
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

static bool write_pictures(const struct analysis *analysis, struct error *error)
{
    const char *const *paths = analysis->pictures;
    for (int kind = 0; kind < PICTURE_KINDS; kind++) {
        if (paths[kind] && !analysis->last) {
            log_warning("%s was not written, since the last input gave no frame", paths[kind]);
        } else if (paths[kind] && !pictures_write(kind, paths[kind], analysis->last, error)) {
            return false;
        }
    }
    return true;
}

static bool analyze_inputs(struct analysis *analysis, struct error *error)
{
    const int count = analysis->inputs.count;
    struct error first = {0};
    int bad = 0;
    for (int i = 0; i < count; i++) {
        if (analysis->joins && analysis->camera.frames >= analysis->frame_limit) {
            break;
        }
        char *const *path = &analysis->inputs.paths[i];
        if (analysis->joins) {
            analysis->camera.later_parts = (struct later_parts){path + 1, count - i - 1};
        }
        const enum outcome outcome = analyze_input(analysis, *path, error);
        if (!analysis->joins) {
            table_end_recording(&analysis->table);
            annotated_video_end_recording(&analysis->video);
        }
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
    table_end_recording(&analysis->table);
    if (!annotated_video_finish(&analysis->video, error) || !write_pictures(analysis, error)) {
        return false;
    }
    *error = first;
    if (bad > 0 && count > 1) {
        return error_set(error, first.code, "%d of %d inputs were bad", bad, count);
    }
    return bad == 0;
}

// The name after --annotate says whether it is a picture or a video.
static bool choose_annotation(struct analysis *analysis, struct error *error)
{
    const char *path = analysis->pictures[PICTURE_ANNOTATED];
    const enum media_kind kind = path ? media_kind_of(path) : MEDIA_OTHER;
    if (kind == MEDIA_PICTURE) {
        return error_set(error, EX_USAGE,
                         "--annotate writes a JPEG or a video; end %s in .jpg or .mp4", path);
    }
    if (kind == MEDIA_VIDEO) {
        analysis->video.writer.path = path;
        analysis->pictures[PICTURE_ANNOTATED] = NULL;
    }
    if (kind == MEDIA_VIDEO) {
        analysis->config->camera.pipeline.keeps_frames = true;
    }
    return true;
}

static bool read_output_flags(struct analysis *analysis, const char *const *flags,
                              struct error *error)
{
    const struct metric_settings *metrics = &analysis->config->camera.pipeline.metrics;
    if (flags[PICTURE_EDGES] && !metrics->edges.common.enabled) {
        return error_set(error, EX_USAGE, "--edges needs edges.enabled = true");
    }
    if (flags[FLAG_MOTION_MASK] && !metrics->motion.common.enabled) {
        return error_set(error, EX_USAGE, "--motion-mask needs motion.enabled = true");
    }
    for (int kind = 0; kind < PICTURE_KINDS; kind++) {
        if (!flags[kind]) {
            continue;
        }
        analysis->inspects = true;
        analysis->pictures[kind] = flags[kind];
        if (!pictures_check_path(flags[kind], &analysis->inputs, error)) {
            return false;
        }
    }
    analysis->masks.path = flags[FLAG_MOTION_MASK];
    if (analysis->masks.path) {
        return pictures_check_path(analysis->masks.path, &analysis->inputs, error);
    }
    return true;
}

static bool read_frame_limit(struct analysis *analysis, const char *limit, struct error *error)
{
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

static bool read_flags(struct analysis *analysis, const char *const *flags, struct error *error)
{
    analysis->points = analysis->inspects = flags[FLAG_POINTS];
    analysis->joins = flags[FLAG_JOIN];
    analysis->as_csv = flags[FLAG_CSV] || flags[FLAG_BY];
    if (analysis->as_csv && analysis->points) {
        return error_set(error, EX_USAGE,
                         "CSV has no place for --points; leave out --points, or --csv and --by");
    }
    if (flags[FLAG_BY] && !command_parse_seconds("--by", flags[FLAG_BY], SHORTEST_SPAN,
                                                 LONGEST_SPAN, &analysis->span, error)) {
        return false;
    }
    return read_frame_limit(analysis, flags[FLAG_FRAMES], error) &&
           read_output_flags(analysis, flags, error) && choose_annotation(analysis, error);
}

// Without --join, something that is crossing the picture where a recording was split into files is
// not counted.
static void advise_joining(const struct analysis *analysis)
{
    int videos = 0;
    for (int i = 0; i < analysis->inputs.count; i++) {
        if (media_kind_of(analysis->inputs.paths[i]) == MEDIA_VIDEO) {
            videos++;
        }
    }
    const bool follows_movers = analysis->config->camera.pipeline.metrics.motion.common.enabled;
    if (videos > 1 && follows_movers && !analysis->joins) {
        log_warning("each of these %d videos is counted afresh; if they are parts of one "
                    "recording, add --join",
                    videos);
    }
}

static bool run_analysis(struct analysis *analysis, const struct invocation *invocation,
                         struct error *error)
{
    const struct config *config = analysis->config;
    if (!input_list_make(&analysis->inputs, invocation->operands, invocation->operand_count,
                         error) ||
        !read_flags(analysis, invocation->flags, error)) {
        return false;
    }
    if (!table_open(&analysis->table, &config->schema, analysis->span)) {
        return error_no_memory(error);
    }
    advise_joining(analysis);
    analysis->progress = progress_make(analysis->inputs.count);
    const struct camera_request request = {&config->camera, &config->schema,
                                           .inspectable = analysis->inspects, .context = analysis,
                                           .on_report = take_report};
    return camera_open(&analysis->camera, &request, error) && analyze_inputs(analysis, error);
}

static bool analyze(const struct invocation *invocation, const struct config *config,
                    struct error *error)
{
    (void)config;
    struct analysis analysis = {.config = config_load(&invocation->origin, error)};
    if (!analysis.config) {
        return false;
    }
    const bool done = run_analysis(&analysis, invocation, error);
    camera_close(&analysis.camera);
    // After a failure, the frames so far still make a video that plays.
    annotated_video_finish(&analysis.video, &(struct error){0});
    mask_video_close(&analysis.masks);
    table_close(&analysis.table);
    input_list_free(&analysis.inputs);
    config_free(analysis.config);
    return done;
}

// It loads its own configuration, since its flags say whether frames are kept for drawing on.
const struct subcommand analyze_command = {
    .name = "analyze",
    .operands = "INPUT...",
    .help = "Measure every frame of some files or folders, and print a report for each.",
    .min_operands = 1,
    .max_operands = INT_MAX,
    .loads_own_config = true,
    .flags =
        {
            [PICTURE_PLANE] = {"plane", "OUT.pgm",
                               "Write the last frame as it is measured, after the filters."},
            [PICTURE_EDGES] = {"edges", "OUT.pgm", "Write the last frame's edge map."},
            [PICTURE_ANNOTATED] =
                {"annotate", "OUT.jpg",
                 "Draw what was found in the last frame, or with OUT.mp4 in every frame."},
            [FLAG_POINTS] = {"points", NULL, "Add the positions of blobs, keypoints and objects."},
            [FLAG_FRAMES] = {"frames", "N", "Read only the first N frames of each input."},
            [FLAG_MOTION_MASK] = {"motion-mask", "OUT.y4m",
                                  "Write a video of what moves in each frame."},
            [FLAG_JOIN] = {"join", NULL, "Read the inputs as the parts of one recording."},
            [FLAG_CSV] = {"csv", NULL, "Print CSV instead of JSON."},
            [FLAG_BY] = {"by", "SECONDS",
                         "Print CSV, with one row for each interval of this length."},
        },
    .run = analyze,
};
