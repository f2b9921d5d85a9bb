// The environment variables that steer the OpenCL drivers.
#include "gpu/internal.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

static void set_variables(void)
{
    const char *folder = gpu_cache_locate();
    if (folder) {
        setenv("POCL_CACHE_DIR", folder, 1);
        setenv("POCL_KERNEL_CACHE", "1", 1);
        // A binary always holds each kernel for any work-group. Without this, a launch would have
        // it compiled a second time, for its own work-group.
        setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 1);
    }
    // PoCL starts a thread for each of the machine's cores, even those that this process may not
    // use.
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        char count[16];
        snprintf(count, sizeof count, "%d", CPU_COUNT(&allowed));
        setenv("POCL_MAX_PTHREAD_COUNT", count, 0);
    }
    // PoCL sets this itself as it starts. If it is there already, the environment does not move.
    setenv("HWLOC_PLUGINS_PATH", "/dev/null", 0);
}

void gpu_set_environment(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_variables);
}

bool gpu_prepare_drivers(struct error *error)
{
    gpu_set_environment();
    return gpu_cache_open(error);
}
