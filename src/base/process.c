#include "base/process.h"

#include "base/clock.h"
#include "base/util.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <poll.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_CHECK_MS = 2,
    LIFELINE_FD = 30, // above those that shell scripts redirect
};

static int spawn(pid_t *pid, char *const environment[], const char *program,
                 char *const arguments[], const int streams[3], int lifeline)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = 0; fd <= STDERR_FILENO; fd++) {
        if (streams[fd] < 0) {
            posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
        } else {
            posix_spawn_file_actions_adddup2(&actions, streams[fd], fd);
        }
    }
    posix_spawn_file_actions_adddup2(&actions, lifeline, LIFELINE_FD);
    // Libraries open descriptors without O_CLOEXEC, and a child must not keep the broker's socket
    // open after camstat has died.
    for (int fd = STDERR_FILENO + 1; fd < LIFELINE_FD; fd++) {
        posix_spawn_file_actions_addclose(&actions, fd);
    }
    posix_spawn_file_actions_addclosefrom_np(&actions, LIFELINE_FD + 1);

    sigset_t none;
    sigset_t all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    const int cause = posix_spawnp(pid, program, &actions, &attributes, arguments, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

pid_t process_start(const char *program, char *const arguments[], const int streams[3],
                    int *lifeline)
{
    return process_start_in(environ, program, arguments, streams, lifeline);
}

pid_t process_start_in(char *const environment[], const char *program, char *const arguments[],
                       const int streams[3], int *lifeline)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return 0;
    }
    pid_t pid = 0;
    const int cause = spawn(&pid, environment, program, arguments, streams, ends[0]);
    if (cause != 0) {
        close(ends[0]);
        close(ends[1]);
        errno = cause;
        return 0;
    }
    // The child holds the pipe's read end. When the write end closes, O_ASYNC makes the kernel send
    // SIGKILL to the child's whole group. PR_SET_PDEATHSIG would not do: it fires when the spawning
    // thread ends, and does not reach grandchildren.
    fcntl(ends[0], F_SETOWN, -pid);
    fcntl(ends[0], F_SETSIG, SIGKILL);
    fcntl(ends[0], F_SETFL, O_ASYNC);
    close(ends[0]);
    *lifeline = ends[1];
    return pid;
}

// Leaves the program unreaped, so that its pid cannot be reused while its group is signalled.
siginfo_t process_await(pid_t pid, double seconds)
{
    const double deadline = clock_monotonic() + seconds;
    siginfo_t end = {0};
    while (waitid(P_PID, pid, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid == 0 &&
           clock_monotonic() < deadline) {
        // Polls, since the vendor kernels of many boards have no pidfd.
        poll(NULL, 0, EXIT_CHECK_MS);
    }
    return end;
}

static const double GROUP_END_SECONDS = 0.2;

void process_kill(pid_t pid, int lifeline)
{
    kill(-pid, SIGKILL);
    kill(pid, SIGKILL); // it may have left its group
    TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    // Its own children take a moment to die, and may hold a device that is about to be opened.
    const double deadline = clock_monotonic() + GROUP_END_SECONDS;
    while (kill(-pid, 0) == 0 && clock_monotonic() < deadline) {
        poll(NULL, 0, 1);
    }
    close(lifeline);
}

bool process_was_suspended(void)
{
    sigset_t continued;
    sigemptyset(&continued);
    sigaddset(&continued, SIGCONT);
    return sigtimedwait(&continued, NULL, &(struct timespec){0}) == SIGCONT;
}

// What follows `label` on the first line that starts with it, or "".
static const char *read_field(const char *path, const char *label, char line[PATH_MAX])
{
    FILE *file = fopen(path, "re");
    bool found = false;
    while (file && !found && fgets(line, PATH_MAX, file)) {
        line[strcspn(line, "\n")] = '\0';
        found = strncmp(line, label, strlen(label)) == 0;
    }
    if (file) {
        fclose(file);
    }
    return found ? line + strlen(label) : "";
}

static uint64_t read_number(const char *path, const char *label)
{
    char line[PATH_MAX];
    return strtoull(read_field(path, label, line), NULL, 10);
}

// A limit of 0 is one that could not be read.
static uint64_t left_of(uint64_t limit, uint64_t used)
{
    if (limit == 0) {
        return UINT64_MAX;
    }
    return limit - MIN(used, limit);
}

uint64_t process_spare_memory(void)
{
    struct rlimit space = {0};
    getrlimit(RLIMIT_AS, &space);
    char line[PATH_MAX];
    char cgroup[PATH_MAX];
    snprintf(cgroup, sizeof cgroup, "/sys/fs/cgroup%s/memory.max",
             read_field("/proc/self/cgroup", "0::", line));
    const char *status = "/proc/self/status";
    const uint64_t own = left_of(space.rlim_cur, KIB * read_number(status, "VmSize:"));
    const uint64_t group = left_of(read_number(cgroup, ""), KIB * read_number(status, "RssAnon:"));
    const uint64_t machine = left_of(KIB * read_number("/proc/meminfo", "MemAvailable:"), 0);
    return MIN(own, MIN(group, machine));
}

static bool is_zero(const char *line, const char *figure)
{
    return strncmp(line, figure, strlen(figure)) == 0 && strstr(line, " 0 kB");
}

// Starting an OpenCL driver touches some 60 MiB of its compiler's code, which no frame needs.
void process_trim_memory(void)
{
    FILE *maps = fopen("/proc/self/smaps", "re");
    char line[PATH_MAX];
    void *start = NULL;
    void *end = NULL;
    bool library = false;
    while (maps && fgets(line, sizeof line, maps)) {
        char access[5];
        if (line[strspn(line, "0123456789abcdef")] == '-') {
            library = sscanf(line, "%p-%p %4s", &start, &end, access) == 3 && access[1] == '-' &&
                      strstr(line, ".so");
        } else if (is_zero(line, "Rss:")) {
            library = false; // qemu-user reports 0 for every figure, so the rest cannot be trusted
        } else if (library && is_zero(line, "Anonymous:")) {
            // Only a mapping that was never written to can be read again from its file. Relocated
            // pages are read-only too, but differ from the file.
            madvise(start, (char *)end - (char *)start, MADV_DONTNEED);
        }
    }
    if (maps) {
        fclose(maps);
    }
    malloc_trim(0);
}
