// The child's stdin is a socket. It carries the job, and back from the child a byte for each
// percentage that it reaches, starting with 0, then REPLY_MARK and its reply.
// Whatever the driver prints comes through a pipe, and is quoted if the child dies.
#include "pipeline/compiler.h"

#include "base/log.h"
#include "base/process.h"
#include "base/text.h"
#include "gpu/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

enum {
    TIMEOUT_SECONDS = 3600, // a slow board needs minutes
    NEARLY_FULL = 8 * MIB,  // free bytes on the cache's volume
    PROGRESS_PERIOD_MS = 1000,
    LOG_PERIOD_SECONDS = 2, // of the child's processor time
    NOT_BEGUN = -1,
    REPLY_MARK = UINT8_MAX,
};

// It must fit in the socket's buffer, since the parent reads it only once the child has ended.
struct compiler_reply {
    struct error error; // with a code of 0 after success
    struct answers answers;
};

static atomic_bool enabled;

void compiler_enable(void)
{
    enabled = true;
}

bool compiler_enabled(void)
{
    return enabled;
}

static bool send_byte(uint8_t byte)
{
    return send(STDIN_FILENO, &byte, 1, 0) == 1;
}

void compiler_report_progress(int percent)
{
    static int reported;
    if (percent > reported && send_byte(percent)) {
        reported = percent;
    }
}

int compiler_serve(bool (*compile)(const struct compiler_job *job, struct answers *answers,
                                   struct error *error))
{
    prctl(PR_SET_NAME, "camstat-compile");
    alarm(TIMEOUT_SECONDS);
    static struct compiler_job job;
    if (!send_byte(0) || recv(STDIN_FILENO, &job, sizeof job, MSG_WAITALL) != sizeof job) {
        return EX_USAGE;
    }
    static struct compiler_reply reply;
    if (gpu_cache_open_build_dir(job.cache, &reply.error) &&
        compile(&job, &reply.answers, &reply.error)) {
        reply.error.code = 0;
        compiler_report_progress(100);
    }
    if (!send_byte(REPLY_MARK) || send(STDIN_FILENO, &reply, sizeof reply, 0) != sizeof reply) {
        return EX_IOERR;
    }
    return 0;
}

static void send_job(int channel, const struct compiler_job *job)
{
    ssize_t count = 0;
    for (size_t sent = 0; sent < sizeof *job && count >= 0; sent += count) {
        count = TEMP_FAILURE_RETRY(
            send(channel, (const char *)job + sent, sizeof *job - sent, MSG_NOSIGNAL));
    }
}

// Takes the percentages that have come, and leaves the reply.
static void receive_progress(int channel, int *percent)
{
    uint8_t byte = 0;
    while (recv(channel, &byte, 1, MSG_DONTWAIT | MSG_PEEK) == 1 && byte != REPLY_MARK &&
           recv(channel, &byte, 1, MSG_DONTWAIT) == 1) {
        *percent = byte;
    }
}

// Returns when the child's output ends, with the start of it in `said`. The result is the last
// percentage that the child reached, or NOT_BEGUN.
static int follow(pid_t child, int channel, int output, void (*progress)(void), struct text *said)
{
    // A script's stderr stays empty unless something is wrong.
    const bool logs = progress || isatty(STDERR_FILENO);
    if (logs) {
        log_info("compiling kernels, which are kept for the next start");
    }
    int percent = NOT_BEGUN;
    int logged_percent = 0;
    time_t next_log = LOG_PERIOD_SECONDS;
    clockid_t work = CLOCK_MONOTONIC;
    clock_getcpuclockid(child, &work);
    struct timespec before = {.tv_sec = -1};
    for (ssize_t count = 1; count > 0;) {
        struct timespec now = before;
        clock_gettime(work, &now);
        if (progress && (now.tv_sec != before.tv_sec || now.tv_nsec != before.tv_nsec)) {
            progress();
        }
        before = now;
        if (poll(&(struct pollfd){.fd = output, .events = POLLIN}, 1, PROGRESS_PERIOD_MS) > 0) {
            char bytes[512];
            count = read(output, bytes, sizeof bytes);
            text_bytes(said, bytes, MAX(count, 0));
        }
        receive_progress(channel, &percent);
        if (logs && percent > logged_percent && (now.tv_sec >= next_log || count <= 0)) {
            log_info("compiling kernels: %d%%", percent);
            logged_percent = percent;
            next_log = now.tv_sec + LOG_PERIOD_SECONDS;
        }
    }
    return percent;
}

// `channel` and `output` are this side's ends.
static bool await_reply(pid_t child, int channel, int output, void (*progress)(void),
                        struct answers *answers, struct error *error)
{
    char buffer[600];
    struct text said = text_over(buffer, sizeof buffer);
    const bool began = follow(child, channel, output, progress, &said) != NOT_BEGUN;
    uint8_t mark;
    struct compiler_reply reply;
    if (recv(channel, &mark, 1, MSG_DONTWAIT) == 1 &&
        recv(channel, &reply, sizeof reply, MSG_DONTWAIT) == sizeof reply) {
        if (answers) {
            *answers = reply.answers;
        }
        *error = reply.error;
        return error->code == 0;
    }
    const siginfo_t end = process_await(child, 1);
    if (end.si_code == CLD_EXITED && !began) {
        enabled = false; // under an emulator, this is the only sign of a failed exec
    }
    return error_set(
        error, EX_UNAVAILABLE,
        "the kernel compiler ended with %s %d. It needs up to 500 MiB of memory, and on "
        "PoCL the program ld; if it has them, try another opencl.kernels or "
        "opencl.device%s%s",
        end.si_code == CLD_EXITED ? "status" : "signal", end.si_status,
        said.length ? ". It said: " : "", buffer);
}

static bool run_child(const struct compiler_job *job, void (*progress)(void),
                      struct answers *answers, struct error *error)
{
    int channel[2] = {-1, -1};
    int output[2] = {-1, -1};
    const bool piped = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) == 0 &&
                       pipe2(output, O_CLOEXEC) == 0;
    char *const arguments[] = {"camstat", COMPILER_ARGUMENT, NULL};
    const int streams[] = {channel[1], output[1], output[1]};
    int lifeline = -1;
    pid_t child = 0;
    if (piped) {
        child = process_start("/proc/self/exe", arguments, streams, &lifeline);
    }
    const int cause = errno;
    close(channel[1]);
    close(output[1]);
    bool done = false;
    if (child) {
        send_job(channel[0], job);
        done = await_reply(child, channel[0], output[0], progress, answers, error);
        process_kill(child, lifeline);
    } else {
        enabled = cause != ENOENT && cause != ENOEXEC;
        error_set(error, EX_OSERR, "cannot start the kernel compiler: %s; raise that limit",
                  strerror(cause));
    }
    close(channel[0]);
    close(output[0]);
    return done;
}

bool compiler_run(const struct compiler_job *job, void (*progress)(void), struct answers *answers,
                  struct error *error)
{
    const bool done = run_child(job, progress, answers, error);
    // A compiler has many ways to fail on a full disk, and few of them say so.
    struct statvfs volume;
    if (!done && statvfs(job->cache, &volume) == 0 && volume.f_blocks > 0 &&
        (uint64_t)volume.f_bavail * volume.f_frsize < NEARLY_FULL) {
        error_prefix(error, "the volume of %s is full; free some space, or move CACHE_DIRECTORY",
                     job->cache);
    }
    gpu_cache_sweep();
    return done;
}
