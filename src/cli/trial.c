#include "cli/trial.h"

#include "base/clock.h"
#include "base/hash.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MIN_FRAMES = 3, MAX_SAMPLES = 4096, FINGERPRINT_FRAMES = 4, FRAMES_A_SECOND = 30 };

void trial_open(struct trial *trial, const struct config *config,
                const struct pipeline_settings *settings, const struct clip *clip, double seconds)
{
    *trial = (struct trial){.clip = clip, .seconds = seconds};
    struct error *error = &trial->error;
    const struct pipeline_request request = {
        .settings = settings, .schema = &config->schema, .layout = clip->info.layout};
    trial->gpu = gpu_open(&settings->opencl, error);
    trial->pipeline = trial->gpu ? pipeline_plan(trial->gpu, &request, error) : NULL;
    trial->analyzers =
        trial->pipeline ? analyzers_open(&config->analyzers, &config->schema, NULL, error) : NULL;
    trial->failed = !trial->analyzers || !pipeline_warm(trial->pipeline, error);
}

bool trial_close(struct trial *trial, struct error *error)
{
    analyzers_close(trial->analyzers);
    pipeline_free(trial->pipeline);
    gpu_close(trial->gpu);
    if (trial->failed) {
        *error = trial->error;
    }
    return !trial->failed;
}

static const uint8_t *next_frame(const struct trial *trial)
{
    return trial->clip->frames[trial->frames % trial->clip->count];
}

static const uint8_t *stage_next_frame(const struct trial *trial)
{
    return memcpy(pipeline_staging(trial->pipeline), next_frame(trial),
                  trial->clip->info.layout.bytes);
}

static void upload(struct trial *trial, const uint8_t *data)
{
    const struct frame frame = {data, -1, (double)trial->frames++ / FRAMES_A_SECOND};
    trial->failed = trial->failed || !pipeline_upload(trial->pipeline, &frame, &trial->error);
}

static void start(struct trial *trial, const struct gpu_watcher *watcher)
{
    trial->failed =
        trial->failed || !pipeline_start_watched(trial->pipeline, false, watcher, &trial->error);
}

static const struct report *finish(struct trial *trial)
{
    struct report *report = trial->failed ? NULL : pipeline_finish(trial->pipeline, &trial->error);
    trial->failed = !report;
    if (report) {
        analyzers_frame(trial->analyzers, report);
    }
    return report;
}

static const struct report *measure(struct trial *trial, const uint8_t *data,
                                    const struct gpu_watcher *watcher)
{
    upload(trial, data);
    start(trial, watcher);
    return finish(trial);
}

static bool goes_on(const struct trial *trial, double started, int frames)
{
    return !trial->failed && (frames < MIN_FRAMES || clock_monotonic() < started + trial->seconds);
}

uint64_t trial_fingerprint(struct trial *trial)
{
    uint64_t hash = HASH_START;
    for (int n = 0; n < FINGERPRINT_FRAMES && !trial->failed; n++) {
        const struct report *report = measure(trial, next_frame(trial), NULL);
        if (report) {
            hash = hash_bytes(hash, report->values, report->schema->value_count * sizeof(double));
        }
    }
    return hash;
}

static int compare_seconds(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double trial_latency(struct trial *trial, enum trial_origin origin)
{
    double samples[MAX_SAMPLES];
    int count = 0;
    for (const double started = clock_monotonic();
         count < MAX_SAMPLES && goes_on(trial, started, count);) {
        const uint8_t *data = origin == FROM_STAGING ? stage_next_frame(trial) : next_frame(trial);
        const double before = clock_monotonic();
        measure(trial, data, NULL);
        samples[count++] = clock_monotonic() - before;
    }
    qsort(samples, count, sizeof samples[0], compare_seconds);
    return count ? samples[count / 2] : NAN;
}

double trial_rate(struct trial *trial, enum trial_origin origin)
{
    // Filling a staging buffer is the source's work, so both are filled beforehand and then sent in
    // turn.
    for (int n = 0; n < 2 && !trial->failed; n++) {
        measure(trial, stage_next_frame(trial), NULL);
    }
    const double started = clock_monotonic();
    int count = 0;
    for (; goes_on(trial, started, count); count++) {
        upload(trial,
               origin == FROM_STAGING ? pipeline_staging(trial->pipeline) : next_frame(trial));
        if (count > 0) {
            finish(trial);
        }
        start(trial, NULL);
    }
    finish(trial);
    return count / (clock_monotonic() - started);
}

static void add_time(void *context, const char *stage, double seconds)
{
    struct stage_times *times = context;
    int i = 0;
    while (i < times->count && strcmp(times->names[i], stage) != 0) {
        i++;
    }
    if (i < TRIAL_MAX_STAGES) {
        times->count = MAX(times->count, i + 1);
        times->names[i] = stage;
        times->seconds[i] += seconds;
    }
}

struct stage_times trial_stages(struct trial *trial)
{
    struct stage_times times = {0};
    const struct gpu_watcher watcher = {add_time, &times};
    int count = 0;
    for (const double started = clock_monotonic(); goes_on(trial, started, count); count++) {
        upload(trial, stage_next_frame(trial));
        start(trial, &watcher);
        // Every step is done by now, so what remains is the read-back, collecting and judging.
        const double before = clock_monotonic();
        finish(trial);
        add_time(&times, "host", clock_monotonic() - before);
    }
    for (int i = 0; i < times.count; i++) {
        times.seconds[i] /= count;
    }
    return times;
}

bool trial_parse_seconds(const char *text, double *seconds, struct error *error)
{
    char *end = NULL;
    *seconds = text ? strtod(text, &end) : 0.5;
    return !text || (end != text && !*end && *seconds >= 0 && *seconds <= 3600) ||
           error_set(error, EX_USAGE, "--seconds takes a number from 0 to 3600, not \"%s\"", text);
}
