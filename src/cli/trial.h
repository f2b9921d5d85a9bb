// A camera that is set up to be timed on a clip. After a failure the other calls do nothing, and
// trial_close() reports it.
#pragma once

#include "camera/camera.h"
#include "cli/clip.h"

enum { TRIAL_MAX_STAGES = METRIC_COUNT + 8 };

struct trial {
    const struct clip *clip;
    double seconds; // to spend on each measurement
    struct camera camera;
    uint64_t fingerprint; // of the reports so far
    bool hashing;
    bool failed;
    struct error error;
};

// Where a frame is when the clock starts.
enum trial_origin {
    FROM_STAGING, // where files, pipes and decoders put it: pinned, on a discrete GPU
    FROM_HEAP,    // in ordinary memory
};

struct stage_times {
    int count;
    const char *names[TRIAL_MAX_STAGES];
    double seconds[TRIAL_MAX_STAGES];
};

// `settings` is the configuration's own, or a copy that differs only in how it is run.
void trial_open(struct trial *trial, const struct config *config,
                const struct camera_settings *settings, const struct clip *clip, double seconds);
bool trial_close(struct trial *trial, struct error *error);

// A hash of every value in the reports on the clip's first frames.
uint64_t trial_fingerprint(struct trial *trial);
// The median seconds from a frame to its report, one frame at a time.
double trial_latency(struct trial *trial, enum trial_origin origin);
// Frames a second, with each upload overlapping the frame before.
double trial_rate(struct trial *trial, enum trial_origin origin);
// Each stage's mean seconds a frame, with a wait after every launch.
struct stage_times trial_stages(struct trial *trial);
