#include "base/text.h"
#include "cli/command.h"
#include "cli/trial.h"

enum { FLAG_JSON, FLAG_SECONDS };

struct figures {
    struct gpu_traits device;
    size_t plan_bytes;
    struct stage_times stages;
    double latency[2], rate[2]; // by enum trial_origin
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
        printf("%-24s %10.3f %16.1f\n",
               origin == FROM_STAGING ? "from a capture buffer" : "from ordinary memory",
               1e3 * figures->latency[origin], figures->rate[origin]);
    }
}

static void print_json(const struct clip *clip, const struct figures *figures)
{
    char buffer[4 * KIB];
    struct text text = text_over(buffer, sizeof buffer);
    text.drain = stdout;
    text_add(&text, "{\"input\":");
    text_json_string(&text, clip->name);
    text_add(&text, ",\"device\":");
    text_json_string(&text, figures->device.name);
    text_printf(&text, ",\"width\":%d,\"height\":%d,\"plan_bytes\":%zu,\"stages_ms\":{",
                clip->info.layout.width, clip->info.layout.height, figures->plan_bytes);
    for (int i = 0; i < figures->stages.count; i++) {
        text_printf(&text, "%s\"%s\":%.4f", i ? "," : "", figures->stages.names[i],
                    1e3 * figures->stages.seconds[i]);
    }
    text_printf(&text, "},\"frame_ms\":%.4f,\"frames_per_second\":%.2f",
                1e3 * figures->latency[FROM_STAGING], figures->rate[FROM_STAGING]);
    text_printf(&text, ",\"ordinary_memory\":{\"frame_ms\":%.4f,\"frames_per_second\":%.2f}}\n",
                1e3 * figures->latency[FROM_HEAP], figures->rate[FROM_HEAP]);
    text_flush(&text);
}

static bool take_figures(const struct config *config, const struct clip *clip, double seconds,
                         struct figures *figures, struct error *error)
{
    struct trial trial;
    trial_open(&trial, config, &config->pipeline, clip, seconds);
    if (!trial.failed) {
        figures->device = *gpu_traits(trial.gpu);
        figures->plan_bytes = pipeline_bytes(trial.pipeline);
    }
    for (int origin = FROM_STAGING; origin <= FROM_HEAP; origin++) {
        // A median does not mind clocks that are still rising from idle, so it comes first.
        figures->latency[origin] = trial_latency(&trial, origin);
        figures->rate[origin] = trial_rate(&trial, origin);
    }
    figures->stages = trial_stages(&trial);
    return trial_close(&trial, error);
}

static bool bench(const struct invocation *invocation, const struct config *config,
                  struct error *error)
{
    double seconds = 0;
    struct clip clip = {0};
    struct figures figures = {0};
    const bool done =
        trial_parse_seconds(invocation->flags[FLAG_SECONDS], &seconds, error) &&
        clip_load(&clip, config, invocation->operand_count ? invocation->operands[0] : NULL,
                  error) &&
        take_figures(config, &clip, seconds, &figures, error);
    if (done) {
        (invocation->flags[FLAG_JSON] ? print_json : print_table)(&clip, &figures);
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
            [FLAG_SECONDS] = {"seconds", "S", "Spend this long on each figure; 0.5 by default."},
        },
    .run = bench,
};
