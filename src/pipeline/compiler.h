// Compiles a plan's kernels into the cache, in a short-lived copy of this program. The compiler's
// memory ends with that child, and so do its crashes.
#pragma once

#include "model/framing.h"
#include "pipeline/answers.h"
#include "pipeline/settings.h"

#include <limits.h>

// The one argument that the child is given.
#define COMPILER_ARGUMENT "--compile-for-parent"

// Plain data, since it goes to another process. Large: keep it off the stack.
struct compiler_job {
    struct pipeline_settings settings;
    struct layout layout;
    struct framing_settings framing;
    bool inspectable;
    char cache[PATH_MAX];
    bool wants_answers;         // to the known frames, for another device to be held to
    struct answers cpu_answers; // that this device must give; there may be none
};

// For a program whose main() answers COMPILER_ARGUMENT with compiler_serve().
void compiler_enable(void);
// False too once the program has proved unable to run itself, as under qemu-user.
bool compiler_enabled(void);

// Waits for the child. Calls `progress`, which may be NULL, each second that it uses the CPU.
// With that, or with a terminal, it also logs how far the child is. Fills `answers` if the job
// wants them.
bool compiler_run(const struct compiler_job *job, void (*progress)(void), struct answers *answers,
                  struct error *error);
// In the child: tells the parent how much is done.
void compiler_report_progress(int percent);
// The child's side. Returns its exit code.
int compiler_serve(bool (*compile)(const struct compiler_job *job, struct answers *answers,
                                   struct error *error));
