// Finds the fastest way to run a configuration: first the device, then the kernel family and the
// storage, then that family's launch shapes. A candidate counts only if it measures exactly the
// same values as the configuration does.
#include "base/log.h"
#include "cli/command.h"
#include "cli/trial.h"
#include "config/printer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FLAG_SECONDS };

static const char default_seconds[] = "0.5";

// The range of strip widths that are tried, in pixels.
enum {
    MIN_STRIP_WIDTH = 128,
    MAX_STRIP_WIDTH = 2048,
};

// A candidate must take less than this fraction of the best time so far. A smaller gain may be
// noise.
#define WORTHWHILE_TIME_RATIO 0.98

// The stages that have a work-group size: each metric, and then all the filters together.
enum { STAGE_FILTERS = METRIC_COUNT, STAGE_COUNT };

// All that tuning may change.
struct choice {
    int kernels, storage, strip_width;
    int work_groups[STAGE_COUNT][2];
};

struct tuning {
    const struct config *config;
    struct clip clip;
    double seconds;
    struct camera_settings settings; // the current candidate's, and at the end the best one's
    uint64_t fingerprint;
    struct gpu_traits device; // the fastest
    bool other_device;        // `device` is not the one that the configuration uses
    double configured_seconds;
    struct choice best;
    double best_seconds;
};

static void shape_filters(struct filter_chain *chain, const int work_group[2])
{
    for (int i = 0; i < chain->count; i++) {
        memcpy(chain->items[i].work_group, work_group, sizeof chain->items[i].work_group);
    }
}

static void apply(const struct choice *choice, struct pipeline_settings *settings)
{
    settings->opencl.kernels = choice->kernels;
    settings->opencl.storage = choice->storage;
    settings->opencl.strip_width = choice->strip_width;
    for (int m = 0; m < METRIC_COUNT; m++) {
        struct metric_common *common = (void *)metric_settings_at(&settings->metrics, m);
        memcpy(common->work_group, choice->work_groups[m], sizeof common->work_group);
    }
    shape_filters(&settings->plane.filters, choice->work_groups[STAGE_FILTERS]);
    for (int z = 0; z < settings->zones.count; z++) {
        shape_filters(&settings->zones.items[z].plane.filters, choice->work_groups[STAGE_FILTERS]);
    }
}

struct timing {
    double seconds; // per frame; INFINITY if the candidate failed
    struct stage_times stages;
};

static struct timing time_candidate(struct tuning *tuning, const char *title)
{
    struct trial trial;
    trial_open(&trial, tuning->config, &tuning->settings, &tuning->clip, tuning->seconds);
    const uint64_t fingerprint = trial_fingerprint(&trial);
    const double seconds = trial_latency(&trial, FROM_STAGING);
    const struct stage_times stages = trial_stages(&trial);
    struct error error;
    if (!trial_close(&trial, &error)) {
        log_info("%-28s cannot run: %s", title, error.message);
        return (struct timing){.seconds = INFINITY};
    }
    if (fingerprint != tuning->fingerprint) {
        log_warning("%s gives other numbers, so a driver is at fault; left out", title);
        return (struct timing){.seconds = INFINITY};
    }
    log_info("%-28s %9.3f ms", title, 1e3 * seconds);
    return (struct timing){seconds, stages};
}

// Times a choice, and keeps it if it is the best so far. Returns its stages' times, or none if it
// failed.
static struct stage_times try_choice(struct tuning *tuning, const struct choice *choice,
                                     const char *title)
{
    apply(choice, &tuning->settings.pipeline);
    const struct timing timing = time_candidate(tuning, title);
    if (timing.seconds < WORTHWHILE_TIME_RATIO * tuning->best_seconds) {
        tuning->best = *choice;
        tuning->best_seconds = timing.seconds;
    }
    return timing.stages;
}

// Selects a device by name. That turns off the fallback to another device, so each timing is really
// of this one.
static void name_device(struct gpu_settings *opencl, const struct gpu_traits *device)
{
    const char *name = device->cpu ? "cpu" : device->name;
    snprintf(opencl->device, sizeof opencl->device, "%.*s", (int)sizeof opencl->device - 1, name);
}

static bool is_same_device(const struct gpu_traits *a, const struct gpu_traits *b)
{
    return a->cpu == b->cpu && (a->cpu || strcmp(a->name, b->name) == 0);
}

// Each other device that opencl.device allows runs with the kernels that suit it by default.
static void try_devices(struct tuning *tuning)
{
    struct gpu_settings *opencl = &tuning->settings.pipeline.opencl;
    const struct gpu_traits configured = tuning->device;
    struct gpu_traits devices[GPU_MAX_DEVICES];
    const int count = gpu_find(opencl->device, devices);
    double least_seconds = tuning->configured_seconds;
    if (count > 1) {
        log_info("%-28s %9.3f ms", configured.name, 1e3 * least_seconds);
    }
    apply(&(struct choice){.strip_width = opencl->strip_width}, &tuning->settings.pipeline);
    for (int i = 0; i < count; i++) {
        if (is_same_device(&devices[i], &configured)) {
            continue;
        }
        name_device(opencl, &devices[i]);
        const double seconds = time_candidate(tuning, devices[i].name).seconds;
        if (seconds < WORTHWHILE_TIME_RATIO * least_seconds) {
            least_seconds = seconds;
            tuning->device = devices[i];
            tuning->other_device = true;
        }
    }
    name_device(opencl, &tuning->device);
}

static const char *family_name(int kernels)
{
    return kernels == FAMILY_TILE ? "tile" : "strip";
}

static const char *storage_name(int storage)
{
    return storage == STORAGE_IMAGE ? "image" : "buffer";
}

static void try_families(struct tuning *tuning)
{
    struct choice choice = {.strip_width = tuning->settings.pipeline.opencl.strip_width};
    for (choice.kernels = FAMILY_STRIP; choice.kernels >= FAMILY_TILE; choice.kernels--) {
        for (choice.storage = STORAGE_BUFFER; choice.storage >= STORAGE_IMAGE; choice.storage--) {
            char title[64];
            snprintf(title, sizeof title, "%s kernels on %ss", family_name(choice.kernels),
                     storage_name(choice.storage));
            // One work-item walking a strip could outlast a board's GPU watchdog.
            if (choice.kernels == FAMILY_TILE || tuning->device.likes_strips) {
                try_choice(tuning, &choice, title);
            }
        }
    }
}

static void try_strip_widths(struct tuning *tuning)
{
    struct choice choice = tuning->best;
    const int widest = MIN(2 * tuning->clip.info.layout.width - 1, MAX_STRIP_WIDTH);
    for (choice.strip_width = MIN_STRIP_WIDTH; choice.strip_width <= widest;
         choice.strip_width *= 2) {
        char title[64];
        snprintf(title, sizeof title, "strips of %d", choice.strip_width);
        try_choice(tuning, &choice, title);
    }
}

static double stage_seconds(const struct stage_times *stages, int stage)
{
    const char *name = stage == STAGE_FILTERS ? "filters" : metric_table[stage]->name;
    for (int i = 0; i < stages->count; i++) {
        if (strcmp(stages->names[i], name) == 0) {
            return stages->seconds[i];
        }
    }
    return INFINITY;
}

// Each shape is tried on all stages at once. Then each stage takes the shape with which it was
// fastest.
static void try_work_groups(struct tuning *tuning)
{
    static const int shapes[][2] = {{8, 8}, {16, 4}, {16, 8}, {32, 4}, {16, 16}, {32, 8}, {32, 16}};
    struct choice choice = tuning->best;
    struct choice winners = choice;
    double top_speed[STAGE_COUNT] = {0};
    for (size_t s = 0; s < COUNT_OF(shapes); s++) {
        if ((size_t)shapes[s][0] * shapes[s][1] > tuning->device.max_group) {
            break;
        }
        for (int stage = 0; stage < STAGE_COUNT; stage++) {
            memcpy(choice.work_groups[stage], shapes[s], sizeof shapes[s]);
        }
        char title[64];
        snprintf(title, sizeof title, "work-groups of %d x %d", shapes[s][0], shapes[s][1]);
        const struct stage_times stages = try_choice(tuning, &choice, title);
        for (int stage = 0; stage < STAGE_COUNT; stage++) {
            const double speed = 1 / stage_seconds(&stages, stage);
            if (speed > top_speed[stage]) {
                top_speed[stage] = speed;
                memcpy(winners.work_groups[stage], shapes[s], sizeof shapes[s]);
            }
        }
    }
    try_choice(tuning, &winners, "each stage's own winner");
}

// A later file replaces a list as a whole, so the whole chain of filters is printed.
static void print_filters(const struct pipeline_settings *settings, const int work_group[2])
{
    const struct filter_chain *chain = &settings->plane.filters;
    for (int i = 0; i < chain->count; i++) {
        puts(i == 0 ? "filters = ({" : "}, {");
        printer_write(filter_option.table, &chain->items[i], stdout);
    }
    if (chain->count > 0) {
        puts("});");
    }
    for (int z = 0; work_group[0] && z < settings->zones.count; z++) {
        if (settings->zones.items[z].plane.filters.count > 0) {
            printf("# In each filter of zone \"%s\": work_group = [%d, %d];\n",
                   settings->zones.items[z].name, work_group[0], work_group[1]);
        }
    }
}

static void print_winners(const struct tuning *tuning)
{
    const struct choice *best = &tuning->best;
    const struct layout *layout = &tuning->clip.info.layout;
    printf("# For %s at %d x %d: %.3f ms a frame, against %.3f ms as configured.\n",
           tuning->device.name, layout->width, layout->height, 1e3 * tuning->best_seconds,
           1e3 * tuning->configured_seconds);
    fputs("opencl = { ", stdout);
    if (tuning->other_device) {
        printf("device = \"%s\"; ", tuning->settings.pipeline.opencl.device);
    }
    printf("kernels = \"%s\"; storage = \"%s\"; ", family_name(best->kernels),
           storage_name(best->storage));
    if (best->kernels == FAMILY_STRIP) {
        printf("strip_width = %d; ", best->strip_width);
    }
    puts("};");
    for (int m = 0; m < METRIC_COUNT; m++) {
        if (best->work_groups[m][0] &&
            metric_settings_at(&tuning->settings.pipeline.metrics, m)->enabled) {
            printf("%s = { work_group = [%d, %d]; };\n", metric_table[m]->name,
                   best->work_groups[m][0], best->work_groups[m][1]);
        }
    }
    print_filters(&tuning->settings.pipeline, best->work_groups[STAGE_FILTERS]);
}

static bool search(struct tuning *tuning, struct error *error)
{
    // It stays open, so that the driver stays loaded from one candidate to the next.
    struct trial configured;
    trial_open(&configured, tuning->config, &tuning->config->camera, &tuning->clip,
               tuning->seconds);
    tuning->fingerprint = trial_fingerprint(&configured);
    tuning->configured_seconds = trial_latency(&configured, FROM_STAGING);
    if (!configured.failed) {
        tuning->device = *gpu_traits(configured.camera.device.gpu);
        try_devices(tuning);
        try_families(tuning);
    }
    if (tuning->best.kernels == FAMILY_TILE) {
        try_work_groups(tuning);
    } else if (tuning->best.kernels == FAMILY_STRIP) {
        try_strip_widths(tuning);
    }
    if (!trial_close(&configured, error)) {
        return false;
    }
    if (tuning->best.kernels == FAMILY_AUTO) {
        return error_set(error, EX_UNAVAILABLE,
                         "no candidate ran; keep the configuration as it is");
    }
    return true;
}

static bool tune(const struct invocation *invocation, const struct config *config,
                 struct error *error)
{
    struct tuning *tuning = calloc(1, sizeof *tuning);
    if (!tuning) {
        return error_no_memory(error);
    }
    tuning->config = config;
    tuning->settings = config->camera;
    tuning->best_seconds = INFINITY;
    const char *given = invocation->flags[FLAG_SECONDS];
    if (!given) {
        given = default_seconds;
    }
    const char *path = invocation->operand_count ? invocation->operands[0] : NULL;
    const bool done = command_parse_seconds("--seconds", given, 0, COMMAND_MAX_SECONDS,
                                            &tuning->seconds, error) &&
                      clip_load(&tuning->clip, config, path, error) && search(tuning, error);
    if (done) {
        apply(&tuning->best, &tuning->settings.pipeline);
        print_winners(tuning);
    }
    clip_free(&tuning->clip);
    free(tuning);
    return done;
}

const struct subcommand tune_command = {
    .name = "tune",
    .operands = "[INPUT]",
    .help = "Find the fastest device and kernel settings, and print them as configuration.",
    .max_operands = 1,
    .flags = {[FLAG_SECONDS] = {"seconds", "S",
                                "Spend this many seconds on each measurement; 0.5 by default."}},
    .run = tune,
};
