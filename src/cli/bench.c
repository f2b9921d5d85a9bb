#include "base/json.h"
#include "cli/command.h"
#include "cli/trial.h"

enum { FLAG_JSON, FLAG_SECONDS };

static const char default_seconds[] = "0.5";

struct figures {
    struct gpu_traits device;
    size_t plan_bytes;
    struct stage_times stages;
    double latency[2], rate[2]; // by enum trial_origin
};

static const char *const origin_titles[] = {
    [FROM_STAGING] = "from a capture buffer",
    [FROM_HEAP] = "from ordinary memory",
};

static void print_table(const struct clip *clip, const struct figures *figures)
{
    const struct layout *layout = &clip->info.layout;
    printf("%s: %s, %d x %d, on %s\nmemory plan: %zu bytes\n\n", clip->name, clip->info.format,
           layout->width, layout->height, figures->device.name, figures->plan_bytes);
    printf("%-24s %10s\n", "stage, on its own", "ms");
    for (int i = 0; i < figures->stages.count; i++) {
        printf("%-24s %10.3f\n", figures->stages.names[i], 1e3 * figures->stages.seconds[i]);
    }
    printf("\n%-24s %10s %16s\n", "whole frame", "ms", "frames a second");
    for (int origin = FROM_STAGING; origin <= FROM_HEAP; origin++) {
        printf("%-24s %10.3f %16.1f\n", origin_titles[origin], 1e3 * figures->latency[origin],
               figures->rate[origin]);
    }
}

static void print_json(const struct clip *clip, const struct figures *figures)
{
    json_t *stages = json_object(), *frames[2];
    for (int i = 0; i < figures->stages.count; i++) {
        json_object_set_new(stages, figures->stages.names[i],
                            json_real(1e3 * figures->stages.seconds[i]));
    }
    for (int origin = FROM_STAGING; origin <= FROM_HEAP; origin++) {
        frames[origin] = json_pack("{sf sf}", "frame_ms", 1e3 * figures->latency[origin],
                                   "frames_per_second", figures->rate[origin]);
    }
    json_t *all =
        json_pack("{so so si si sI so so}", "input", json_from_text(clip->name), "device",
                  json_from_text(figures->device.name), "width", clip->info.layout.width, "height",
                  clip->info.layout.height, "plan_bytes", (json_int_t)figures->plan_bytes,
                  "stages_ms", stages, "ordinary_memory", frames[FROM_HEAP]);
    json_object_update_new(all, frames[FROM_STAGING]);
    json_dumpf(all, stdout, JSON_COMPACT | JSON_REAL_PRECISION(6));
    putchar('\n');
    json_decref(all);
}

static bool take_figures(const struct config *config, const struct clip *clip, double seconds,
                         struct figures *figures, struct error *error)
{
    struct trial trial;
    trial_open(&trial, config, &config->camera, clip, seconds);
    if (!trial.failed) {
        figures->device = *gpu_traits(trial.camera.device.gpu);
        figures->plan_bytes = pipeline_bytes(trial.camera.pipeline);
    }
    for (int origin = FROM_STAGING; origin <= FROM_HEAP; origin++) {
        // The latency comes first: it is a median, so it is not affected by a processor whose clock
        // is still rising from idle.
        figures->latency[origin] = trial_latency(&trial, origin);
        figures->rate[origin] = trial_rate(&trial, origin);
    }
    figures->stages = trial_stages(&trial);
    return trial_close(&trial, error);
}

static bool bench(const struct invocation *invocation, const struct config *config,
                  struct error *error)
{
    const char *given = invocation->flags[FLAG_SECONDS];
    if (!given) {
        given = default_seconds;
    }
    const char *path = invocation->operand_count ? invocation->operands[0] : NULL;
    double seconds = 0;
    struct clip clip = {0};
    struct figures figures = {0};
    const bool done =
        command_parse_seconds("--seconds", given, 0, COMMAND_MAX_SECONDS, &seconds, error) &&
        clip_load(&clip, config, path, error) &&
        take_figures(config, &clip, seconds, &figures, error);
    if (done && invocation->flags[FLAG_JSON]) {
        print_json(&clip, &figures);
    } else if (done) {
        print_table(&clip, &figures);
    }
    clip_free(&clip);
    return done;
}

const struct subcommand bench_command = {
    .name = "bench",
    .operands = "[INPUT]",
    .help = "Time each stage and the whole frame, on an input or on the pattern.",
    .max_operands = 1,
    .flags =
        {
            [FLAG_JSON] = {"json", NULL, "Print JSON instead of a table."},
            [FLAG_SECONDS] = {"seconds", "S",
                              "Spend this many seconds on each measurement; 0.5 by default."},
        },
    .run = bench,
};
