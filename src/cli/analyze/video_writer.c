#include "cli/analyze/video_writer.h"

#include "source/video/decoder.h"
#include "source/video/protocol.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { RGB_BYTES = 3 };

// It uses a socket, because a write to a closed pipe would raise SIGPIPE and end camstat.
static bool send_all(int fd, const void *bytes, size_t size)
{
    for (size_t sent = 0; sent < size;) {
        const ssize_t count =
            TEMP_FAILURE_RETRY(send(fd, (const char *)bytes + sent, size - sent, MSG_NOSIGNAL));
        if (count < 0) {
            return false;
        }
        sent += count;
    }
    return true;
}

static bool start(struct video_writer *video, struct error *error)
{
    struct video_job job = {.magic = video_magic(), .encode = true};
    snprintf(job.address, sizeof job.address, "%s", video->path);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return error_set(error, EX_OSERR, "cannot start " VIDEO_PROGRAM ": %s", strerror(errno));
    }
    send_all(ends[0], &job, sizeof job);
    video->output_fd = video_program_start(&video->encoder, ends[1], error);
    close(ends[1]);
    if (video->output_fd < 0) {
        close(ends[0]);
        return false;
    }
    video->frames_fd = ends[0];
    return true;
}

bool video_writer_add(struct video_writer *video, const struct canvas *frame, double time,
                      double fps, struct error *error)
{
    if (video->encoder.pid == 0 && !start(video, error)) {
        return error_prefix(error, "cannot write %s", video->path);
    }
    const struct video_record record = {
        .magic = video_magic(),
        .layout = {.width = frame->width, .height = frame->height},
        .fps = fps,
        .stamp = time,
    };
    const size_t bytes = (size_t)frame->width * frame->height * RGB_BYTES;
    if (send_all(video->frames_fd, &record, sizeof record) &&
        send_all(video->frames_fd, frame->pixels, bytes)) {
        return true;
    }
    // If the encoder has failed, video_writer_finish() replaces this error with the encoder's own.
    error_set(error, EX_IOERR, "cannot write %s: %s", video->path, strerror(errno));
    video_writer_finish(video, error);
    return false;
}

bool video_writer_finish(struct video_writer *video, struct error *error)
{
    if (video->encoder.pid == 0) {
        return true;
    }
    close(video->frames_fd);
    // The encoder writes nothing to its stdout, so this read returns when it exits.
    TEMP_FAILURE_RETRY(read(video->output_fd, &(char){0}, 1));
    close(video->output_fd);
    if (!video_program_finish(&video->encoder, error)) {
        return error_prefix(error, "cannot write %s", video->path);
    }
    return true;
}
