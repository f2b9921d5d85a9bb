// The folder that keeps compiled kernels between runs. Any number of processes may share it.
//
//   KEY.bin    a program's binary, taken after its kernels have passed the self-test
//   KEY.failed why a device could not build or run some set of programs
//   XX/HASH/   the same as PoCL runs it; KEY.bin holds the name and a checksum
//   work/      a build directory for each running compile; only complete programs move out
#pragma once

#include "gpu/device.h"

// Valid once a device has been opened.
const char *gpu_cache_folder(void);
// Makes this process compile for `folder`, in a new build directory. Call it before gpu_open().
bool gpu_cache_open_build_dir(const char *folder, struct error *error);
// Moves each of the device's programs that the cache lacks from the build directory into it.
bool gpu_store_programs(const struct gpu *gpu, struct error *error);
// Removes what compiles have left behind, unless one is under way.
void gpu_cache_sweep(void);

// Both are about the programs that the device's last plan wanted. Finding out again could take
// minutes of each start. A failure is kept for a day, since its cause may have been a passing one.
void gpu_remember_failure(const struct gpu *gpu, const struct error *error);
// Returns whether there is one, and then fills the error.
bool gpu_recall_failure(const struct gpu *gpu, struct error *error);
