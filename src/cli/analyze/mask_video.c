#include "cli/analyze/mask_video.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { RATE_DENOMINATOR = 1000 };

static bool start(struct mask_video *video, const struct motion *motion, double fps)
{
    video->file = fopen(video->path, "wbe");
    video->width = motion->width;
    video->height = motion->height;
    if (!video->file) {
        return false;
    }
    return fprintf(video->file, "YUV4MPEG2 W%d H%d F%ld:%d Ip A1:1 Cmono\n", video->width,
                   video->height, MAX(lround(fps * RATE_DENOMINATOR), 1), RATE_DENOMINATOR) > 0;
}

static bool write_frame(const struct mask_video *video, const struct motion *motion)
{
    fputs("FRAME\n", video->file);
    for (int y = 0; y < video->height; y++) {
        const uint8_t *mask = motion->mask + y * motion->height / video->height * motion->stride;
        uint8_t row[MOTION_MAX_SIDE];
        for (int x = 0; x < video->width; x++) {
            row[x] = mask[x * motion->width / video->width];
        }
        fwrite(row, 1, video->width, video->file);
    }
    return fflush(video->file) == 0 && !ferror(video->file);
}

bool mask_video_add(struct mask_video *video, const struct motion *motion, double fps,
                    struct error *error)
{
    const bool started = video->file || start(video, motion, fps);
    if (!started || !write_frame(video, motion)) {
        return error_set(error, EX_CANTCREAT, "cannot write %s: %s", video->path, strerror(errno));
    }
    return true;
}

void mask_video_close(struct mask_video *video)
{
    if (video->file) {
        fclose(video->file);
    }
}
