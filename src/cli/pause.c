// The commands `pause` and `resume`.
#include "base/clock.h"
#include "base/log.h"
#include "cli/command.h"
#include "daemon/control.h"

// Both in seconds.
static const double LONGEST_WAIT = 30;
static const double ASKING_PERIOD = 0.02;

// Repeats the command until the daemon reports it done, since whoever pauses a camera wants to be
// sure that it is closed.
static bool ask_until_done(const struct config *config, const char *command, struct error *error)
{
    const double deadline = clock_monotonic() + LONGEST_WAIT;
    while (clock_monotonic() < deadline) {
        json_t *reply = control_ask(config, json_pack("{ss}", "command", command), error);
        if (!reply) {
            return false;
        }
        const bool done = json_is_true(json_object_get(reply, "done"));
        json_decref(reply);
        if (done) {
            return true;
        }
        clock_sleep(-1, clock_monotonic() + ASKING_PERIOD);
    }
    return error_set(error, EX_TEMPFAIL,
                     "the daemon is busy, perhaps with a compile or a slow disk, and will %s as "
                     "soon as it can; `camstat status` shows when",
                     command);
}

static bool pause_camera(const struct invocation *invocation, const struct config *config,
                         struct error *error)
{
    (void)invocation;
    if (!ask_until_done(config, "pause", error)) {
        return false;
    }
    log_info("the camera is paused until `camstat resume`, even through a restart");
    return true;
}

static bool resume_camera(const struct invocation *invocation, const struct config *config,
                          struct error *error)
{
    (void)invocation;
    if (!ask_until_done(config, "resume", error)) {
        return false;
    }
    log_info("the camera is no longer paused");
    return true;
}

const struct subcommand pause_command = {
    .name = "pause",
    .operands = "[SOURCE]",
    .help = "Make the running daemon close its camera, until `camstat resume`.",
    .max_operands = 1,
    .operand_is_source = true,
    .run = pause_camera,
};

const struct subcommand resume_command = {
    .name = "resume",
    .operands = "[SOURCE]",
    .help = "Make the running daemon open its paused camera again.",
    .max_operands = 1,
    .operand_is_source = true,
    .run = resume_camera,
};
