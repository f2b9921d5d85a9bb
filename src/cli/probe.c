#include "cli/command.h"
#include "gpu/device.h"
#include "source/source.h"

static bool probe(const struct invocation *invocation, const struct config *config,
                  struct error *error)
{
    (void)invocation;
    (void)config;
    source_probe(stdout);
    putchar('\n');
    // A broken OpenCL driver can take the process with it.
    if (!command_flush(error)) {
        return false;
    }
    gpu_probe(stdout);
    return true;
}

const struct subcommand probe_command = {
    .name = "probe",
    .help = "List the cameras and the OpenCL devices.",
    .run = probe,
};
