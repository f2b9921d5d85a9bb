#include "source/video/decoder.h"

#include "base/password.h"
#include "base/url.h"
#include "source/driver.h"
#include "source/video/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum {
    CANNOT_LOAD = 127,      // the dynamic linker's exit code
    RTSP_LOGIN_BYTES = 127, // FFmpeg cuts a longer one short
};

static bool write_address(const struct source_request *request, struct video_job *job,
                          struct error *error)
{
    const struct source_settings *settings = request->settings;
    if (!url_is(request->path) || !settings->username[0]) {
        snprintf(job->address, sizeof job->address, "%s", request->path);
        return true;
    }
    char password[PASSWORD_SIZE] = "";
    if (settings->password_file[0] && !password_read(settings->password_file, password, error)) {
        return false;
    }
    bool fits = url_with_login(request->path, settings->username, password, job->address,
                               sizeof job->address);
    explicit_bzero(password, sizeof password);
    if (fits && strncasecmp(job->address, "rtsp", strlen("rtsp")) == 0) {
        fits = strcspn(strstr(job->address, "://") + strlen("://"), "@") <= RTSP_LOGIN_BYTES;
    }
    if (!fits) {
        return error_set(error, EX_CONFIG,
                         "source.username and the password are too long for FFmpeg; give the "
                         "camera a shorter password");
    }
    return true;
}

// Returns a pipe that holds the job, or -1. No other user can read that, as they can an argument.
static int pack_job(const struct source_request *request, struct error *error)
{
    const struct source_settings *settings = request->settings;
    struct video_job job = {
        .magic = video_magic(),
        .tls_verify = settings->tls_verify,
        .colour = request->colour,
        .hardware = settings->decoder == DECODER_HARDWARE,
        .live = request->realtime && url_is(request->path),
        .wanted_fps = settings->fps,
        .repeat = request->realtime || request->limited,
        .snapshot_fps = source_picture_fps(settings),
        .first_timeout = source_first_frame_timeout(settings),
        .timeout = fmax(settings->timeout, TIMEOUT_MIN_FRAMES / source_picture_fps(settings)),
    };
    _Static_assert(sizeof job <= PIPE_BUF, "the job is written before anything reads it");
    memcpy(job.ca_file, settings->ca_file, sizeof job.ca_file);
    int ends[2] = {-1, -1};
    if (write_address(request, &job, error) &&
        (pipe2(ends, O_CLOEXEC) != 0 || write(ends[1], &job, sizeof job) != sizeof job)) {
        error_set(error, EX_OSERR, "cannot start " VIDEO_PROGRAM ": %s", strerror(errno));
        close(ends[0]);
        ends[0] = -1;
    }
    explicit_bzero(&job, sizeof job);
    close(ends[1]);
    return ends[0];
}

int video_program_start(struct running_command *command, int job, struct error *error)
{
    char own[PATH_MAX] = "";
    char program[PATH_MAX + sizeof VIDEO_PROGRAM];
    const bool found = readlink("/proc/self/exe", own, sizeof own - 1) > 0;
    snprintf(program, sizeof program, "%s/" VIDEO_PROGRAM, found ? dirname(own) : "");
    *command = (struct running_command){0};
    const int output = command_spawn(command, (char *const[]){program, NULL}, job);
    if (output < 0) {
        error_set(error, EX_UNAVAILABLE,
                  "video and network cameras need %s: %s; build camstat again with "
                  "libavformat-dev and libswscale-dev of FFmpeg 5 or later",
                  program, strerror(errno));
    }
    return output;
}

int decoder_start(struct running_command *command, const struct source_request *request,
                  struct error *error)
{
    const int job = pack_job(request, error);
    if (job < 0) {
        return -1;
    }
    struct error cause;
    const int output = video_program_start(command, job, &cause);
    if (output < 0) {
        error_set(error, cause.code, "%s or, where FFmpeg is older, run ffmpeg as source.command%s",
                  cause.message,
                  url_is(request->path) ? ""
                                        : "; for raw frames set source.format, width and height");
    }
    close(job);
    return output;
}

bool video_program_finish(struct running_command *command, struct error *error)
{
    const siginfo_t end = command_await(command);
    if (end.si_pid == 0 || (end.si_code == CLD_EXITED && end.si_status == 0)) {
        return true;
    }
    if (end.si_code != CLD_EXITED) {
        return error_set(error, EX_IOERR, "the video decoder ended with signal %d", end.si_status);
    }
    if (end.si_status == CANNOT_LOAD) {
        return error_set(error, EX_UNAVAILABLE,
                         "video and network cameras need FFmpeg's libraries; install the package "
                         "ffmpeg or, if it is installed, a camstat that was built for this release "
                         "of the system (%s)",
                         command->last_line);
    }
    return error_set(error, CLAMP(end.si_status, EX__BASE, EX__MAX), "%s", command->last_line);
}
