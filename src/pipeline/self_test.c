#include "pipeline/self_test.h"

#include "base/clock.h"
#include "model/motion.h"
#include "pipeline/known_frame.h"
#include "pipeline/stages.h"

enum {
    ANSWERED_FRAMES = 3,
    FEWEST_TIMED_FRAMES = 2,
    MOST_TIMED_FRAMES = 8,
};

// Seconds. A very slow device is not timed for longer than it must be.
static const double TIMING_LIMIT = 0.5;

static void report_progress(void *context, const char *stage, double seconds)
{
    (void)stage;
    (void)seconds;
    const struct pipeline *pipeline = context;
    if (pipeline->request.progress) {
        pipeline->request.progress();
    }
}

static struct frame draw(struct pipeline *pipeline, int number)
{
    uint8_t *staging = pipeline_staging(pipeline);
    known_frame_draw(&pipeline->source_layout, number, staging);
    return (struct frame){.data = staging, .buffer = -1};
}

static const struct report *measure(struct pipeline *pipeline, const struct frame *frame,
                                    bool inspect, const struct gpu_watcher *watcher,
                                    struct error *error)
{
    if (!pipeline_upload(pipeline, frame, error) ||
        !pipeline_start_watched(pipeline, inspect, watcher, error)) {
        return NULL;
    }
    return pipeline_finish(pipeline, error);
}

static bool answer_frames(struct pipeline *pipeline, int count, struct answers *answers,
                          struct error *error)
{
    // Some drivers compile a kernel at its first launch, which may take minutes.
    const struct gpu_watcher watcher = {report_progress, pipeline};
    for (int number = 0; number < count; number++) {
        const struct frame frame = draw(pipeline, number);
        const struct report *report =
            measure(pipeline, &frame, true, number == 0 ? &watcher : NULL, error);
        if (!report) {
            return false;
        }
        const bool last = number == count - 1;
        if (number == 0 || last) {
            answers_add_report(answers, report);
        }
        // As the tracker would say once the background has been learned.
        if (report->motion && !last) {
            report->motion->guide->age = MOTION_LEARNING_FRAMES;
            report->motion->guide->ticks = 1;
        }
    }
    pipeline_rewind(pipeline);
    return true;
}

bool self_test_answer(struct pipeline *pipeline, struct answers *answers, struct error *error)
{
    return answer_frames(pipeline, ANSWERED_FRAMES, answers, error);
}

bool self_test_run(struct pipeline *pipeline, const struct pipeline_request *request,
                   enum plain_effort effort, const struct answers *cpu_answers, struct error *error)
{
    struct answers given = {0};
    if (!answer_frames(pipeline, cpu_answers ? ANSWERED_FRAMES : 1, &given, error)) {
        return false;
    }
    if (!request->settings->opencl.self_test) {
        return true;
    }
    struct answers plain = {0};
    if (!plain_answers_add(&plain, request, effort, error)) {
        return false;
    }
    if (answers_compare(&given, &plain, error) &&
        (!cpu_answers || answers_compare(&given, cpu_answers, error))) {
        return true;
    }
    const struct error difference = *error;
    return error_set(error, EX_UNAVAILABLE,
                     "%s measures a known frame wrongly: %s. Its driver is at fault; upgrade the "
                     "driver, or try another opencl.kernels, opencl.storage or opencl.device",
                     gpu_plan_traits(pipeline->plan)->name, difference.message);
}

bool self_test_time(struct pipeline *pipeline, double enough, double *seconds, struct error *error)
{
    const double deadline = clock_monotonic() + TIMING_LIMIT;
    *seconds = INFINITY;
    for (int number = 0; number < MOST_TIMED_FRAMES; number++) {
        if (*seconds <= enough) {
            break;
        }
        if (number >= FEWEST_TIMED_FRAMES && clock_monotonic() > deadline) {
            break;
        }
        const struct frame frame = draw(pipeline, number);
        const double start = clock_monotonic();
        if (!measure(pipeline, &frame, false, NULL, error)) {
            return false;
        }
        *seconds = fmin(*seconds, clock_monotonic() - start);
    }
    pipeline_rewind(pipeline);
    return true;
}
