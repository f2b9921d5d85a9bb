#include "cli/trial.h"

#include "base/clock.h"
#include "base/hash.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MIN_FRAMES = 3,
    MAX_SAMPLES = 4096,
    FINGERPRINT_FRAMES = 4,
    FRAMES_A_SECOND = 30,
};

static bool take_report(void *context, struct report *report, struct error *error)
{
    (void)error;
    struct trial *trial = context;
    if (trial->hashing) {
        const size_t size = report->schema->value_count * sizeof(double);
        trial->fingerprint = hash_bytes(trial->fingerprint, report->values, size);
    }
    return true;
}

void trial_open(struct trial *trial, const struct config *config,
                const struct camera_settings *settings, const struct clip *clip, double seconds)
{
    *trial = (struct trial){.clip = clip, .seconds = seconds, .fingerprint = HASH_START};
    const struct camera_request request = {settings, &config->schema, .warm = true,
                                           .context = trial, .on_report = take_report};
    trial->failed = !camera_open(&trial->camera, &request, &trial->error) ||
                    !camera_plan(&trial->camera, &clip->info, &trial->error);
}

bool trial_close(struct trial *trial, struct error *error)
{
    camera_close(&trial->camera);
    if (trial->failed) {
        *error = trial->error;
    }
    return !trial->failed;
}

static const uint8_t *next_frame(const struct trial *trial)
{
    return trial->clip->frames[trial->camera.frames % trial->clip->count];
}

static const uint8_t *stage_next_frame(const struct trial *trial)
{
    return memcpy(pipeline_staging(trial->camera.pipeline), next_frame(trial),
                  trial->clip->info.layout.bytes);
}

static void submit(struct trial *trial, const uint8_t *data)
{
    const struct frame frame = {data, -1, (double)trial->camera.frames / FRAMES_A_SECOND};
    if (!trial->failed) {
        trial->failed = !camera_submit(&trial->camera, &frame, &trial->error);
    }
}

static void finish(struct trial *trial)
{
    if (!trial->failed) {
        trial->failed = !camera_finish(&trial->camera, &trial->error);
    }
}

static void measure(struct trial *trial, const uint8_t *data)
{
    submit(trial, data);
    finish(trial);
}

static bool needs_more_frames(const struct trial *trial, double started, int frames)
{
    return !trial->failed && (frames < MIN_FRAMES || clock_monotonic() < started + trial->seconds);
}

uint64_t trial_fingerprint(struct trial *trial)
{
    trial->hashing = true;
    for (int n = 0; n < FINGERPRINT_FRAMES && !trial->failed; n++) {
        measure(trial, next_frame(trial));
    }
    trial->hashing = false;
    return trial->fingerprint;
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
         count < MAX_SAMPLES && needs_more_frames(trial, started, count);) {
        const uint8_t *data = next_frame(trial);
        if (origin == FROM_STAGING) {
            data = stage_next_frame(trial);
        }
        const double before = clock_monotonic();
        measure(trial, data);
        samples[count++] = clock_monotonic() - before;
    }
    qsort(samples, count, sizeof samples[0], compare_seconds);
    if (count == 0) {
        return NAN;
    }
    return samples[count / 2];
}

double trial_rate(struct trial *trial, enum trial_origin origin)
{
    // Filling a staging buffer is the source's work, so both are filled beforehand and then sent in
    // turn.
    for (int n = 0; n < 2 && !trial->failed; n++) {
        measure(trial, stage_next_frame(trial));
    }
    const double started = clock_monotonic();
    int count = 0;
    for (; needs_more_frames(trial, started, count); count++) {
        if (origin == FROM_STAGING) {
            submit(trial, pipeline_staging(trial->camera.pipeline));
        } else {
            submit(trial, next_frame(trial));
        }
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
    trial->camera.watcher = &watcher;
    int count = 0;
    for (const double started = clock_monotonic(); needs_more_frames(trial, started, count);
         count++) {
        submit(trial, stage_next_frame(trial));
        // Every step is done by now, so what remains is the read-back, collecting and analyzing.
        const double before = clock_monotonic();
        finish(trial);
        add_time(&times, "host", clock_monotonic() - before);
    }
    trial->camera.watcher = NULL;
    for (int i = 0; i < times.count; i++) {
        times.seconds[i] /= count;
    }
    return times;
}
