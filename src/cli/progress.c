#include "cli/progress.h"

#include "base/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static const double REDRAW_SECONDS = 0.2;

struct progress progress_make(int input_count)
{
    // If the reports go to a terminal too, they show the progress themselves, and would garble the
    // line.
    return (struct progress){
        .enabled = isatty(STDERR_FILENO) && !isatty(STDOUT_FILENO),
        .input_count = input_count,
    };
}

void progress_next_input(struct progress *progress)
{
    progress->input++;
    progress->started = clock_monotonic();
}

void progress_update(struct progress *progress, uint64_t frames, uint64_t total)
{
    const double now = clock_monotonic();
    if (!progress->enabled || now < progress->next_draw) {
        return;
    }
    progress->next_draw = now + REDRAW_SECONDS;
    progress->visible = true;
    char share[64] = "";
    if (total >= frames) {
        snprintf(share, sizeof share, " of %" PRIu64 " (%" PRIu64 "%%)", total,
                 100 * frames / total);
    }
    fprintf(stderr, "\rinput %d of %d: frame %" PRIu64 "%s, %.0f a second\033[K", progress->input,
            progress->input_count, frames, share, (double)frames / (now - progress->started));
}

void progress_clear(struct progress *progress)
{
    if (progress->visible) {
        fputs("\r\033[K", stderr);
        progress->visible = false;
    }
}
