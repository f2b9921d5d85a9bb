// Settles which device measures a camera. With opencl.device = "auto", a GPU falls back to the CPU
// if it cannot be opened, cannot build or run the kernels, gets the known frame wrong, or is too
// slow where the CPU is not. The log says why. A device that was named is never swapped.
#pragma once

#include "pipeline/pipeline.h"

// A zeroed choice is closed.
struct device_choice {
    struct gpu *gpu;
    bool may_fall_back; // it is a GPU that "auto" took, and there is a CPU
    bool tested;        // it has measured the known frame in this process
    double fps;         // the rate that the last plan was for
};

// What a device must do, besides measuring rightly.
struct device_demands {
    double fps;          // keep up with this many frames a second; 0 if frames will wait for it
    bool warm;           // launch each kernel now, so that no frame waits for that
    bool retry_failures; // try a GPU even if it has failed lately
    bool quiet;          // give no warnings about the settings, since they have been given before
};

bool device_choice_open(struct device_choice *choice, const struct gpu_settings *settings,
                        struct error *error);
// Its pipeline must be freed first.
void device_choice_close(struct device_choice *choice);

// Plans on the device, or on the one that replaces it, so any earlier pipeline must be freed first.
// This may compile for minutes.
struct pipeline *device_choice_plan(struct device_choice *choice,
                                    const struct pipeline_request *request,
                                    const struct device_demands *demands, struct error *error);
// Whether the last plan will do for this rate too. If not, another might choose another device.
bool device_choice_suits(const struct device_choice *choice, double fps);
