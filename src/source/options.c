#include "base/text.h"
#include "model/pixel_format.h"
#include "source/driver.h"

#include <limits.h>
#include <string.h>

static const struct option_spec word = {
    .type = OPTION_TEXT,
    .size = OPTION_PATH_SIZE,
    .secret = true,
};

static const struct option_spec control = {
    .type = OPTION_INT,
    .offset = offsetof(struct source_control, value),
    .size = sizeof(int),
    .min = INT_MIN,
    .max = INT_MAX,
};

static const struct option_spec crop_side = {.type = OPTION_REAL, .size = sizeof(double), .max = 1};

static const struct option_spec framing_rows[] = {
    {OPTION(struct framing_settings, rotate, INT), .min = 0, .max = 270,
     .help = "Degrees to turn the picture clockwise: 0, 90, 180 or 270."},
    {OPTION(struct framing_settings, crop, LIST), OPTION_ITEMS(struct framing_crop, &crop_side),
     .min = 4,
     .help = "The part of the turned picture to keep, as (left, top, right, bottom) in 0..1."},
    {OPTION(struct framing_settings, reduce, INT), .initial = 1, .min = 1,
     .max = FRAMING_MAX_REDUCE,
     .help = "Shrink the cropped picture by this factor, by averaging each N x N pixels."},
};

static const struct option_table framing = {OPTION_TABLE(framing_rows)};

static const char *const not_paths[] = {"pattern", "-", NULL};
static const char *const ranges[] = {"auto", "limited", "full", NULL};
static const char *const matrices[] = {"auto", "bt601", "bt709", NULL};
static const char *const decoders[] = {"software", "hardware", NULL};

static const struct option_spec options[] = {
    {OPTION(struct source_settings, path, PATH), .text = "/dev/video0", .choices = not_paths,
     .help = "A camera, an rtsp, rtsps, http or https address, a file, \"-\" for stdin, or "
             "\"pattern\"."},
    {OPTION(struct source_settings, command, LIST), OPTION_ITEMS(struct source_command, &word),
     .secret = true,
     .help = "A program and its arguments, run with no shell. Frames are read from its output "
             "instead of from the path."},
    {OPTION(struct source_settings, username, TEXT), .help = "The user name for a network camera."},
    {OPTION(struct source_settings, password_file, PATH),
     .help = "A file that holds only that user's password."},
    {OPTION(struct source_settings, ca_file, PATH),
     .help = "The certificates to trust for https and rtsps, instead of the system's."},
    {OPTION(struct source_settings, tls_verify, BOOL), .initial = true,
     .help = "Whether to check the camera's certificate. Without that, anyone on the network can "
             "pose as the camera and take its password."},
    {OPTION(struct source_settings, width, INT), .min = FRAME_MIN_SIDE, .max = FRAME_MAX_SIDE,
     .help = "The width in pixels to request from a camera, or the width of raw frames or the "
             "pattern. If not set, a camera keeps its current size."},
    {OPTION(struct source_settings, height, INT), .min = FRAME_MIN_SIDE, .max = FRAME_MAX_SIDE,
     .help = "The height in pixels, used as the width is."},
    {OPTION(struct source_settings, stride, INT), .min = FRAME_MIN_SIDE, .max = 8 * FRAME_MAX_SIDE,
     .help = "Bytes from one row of the first plane to the next, for padded raw frames or a driver "
             "that reports it wrongly. camstat requests it from the driver, and uses it whatever "
             "the driver answers."},
    {OPTION(struct source_settings, fps, REAL), .min = 0.001, .max = 1e6,
     .help = "The frame rate to request from a camera; `run` skips frames if the camera is faster. "
             "It also sets the rate of snapshots, of the pattern, and of a file that states none. "
             "If not set, it is 1 for snapshots, a network stream's own rate, and otherwise 30."},
    {OPTION(struct source_settings, format, TEXT), .text = "auto",
     .help = "The pixel format of a camera or of raw frames."},
    {OPTION(struct source_settings, range, CHOICE), .choices = ranges,
     .help = "Whether black and white are 16 and 235 (limited) or 0 and 255 (full). \"auto\" uses "
             "what the source states."},
    {OPTION(struct source_settings, matrix, CHOICE), .choices = matrices,
     .help = "How YUV is converted to red, green and blue. \"auto\" uses what the source states, "
             "or else bt601."},
    {OPTION(struct source_settings, decoder, CHOICE), .choices = decoders,
     .help = "What decodes video. \"hardware\" tries FFmpeg's hardware decoders, and falls back to "
             "software. It spares the processor, but notices less damage."},
    {OPTION(struct source_settings, framing, INLINE), .table = &framing},
    {OPTION(struct source_settings, loop, BOOL),
     .help = "Open a file again when it ends, in `run`. Use it for a picture that another program "
             "keeps replacing."},
    {OPTION(struct source_settings, timeout, REAL), .initial = 5, .min = 0.1, .max = 86400,
     .help = "Seconds without a whole frame after which the camera counts as offline, and is "
             "reopened if possible. The first frame may take three times as long. The timeout is "
             "never shorter than three frame intervals."},
    {OPTION(struct source_settings, controls, MAP), OPTION_ITEMS(struct source_controls, &control),
     .help = "Camera controls, by the names that `camstat probe` lists."},
};

static bool refuse_format(const char *name, struct option_problem *problem)
{
    char names[sizeof problem->message];
    struct text text = text_over(names, sizeof names);
    for (const struct pixel_format *format = pixel_formats; format->name; format++) {
        text_printf(&text, ", %s", format->name);
    }
    return option_refuse(problem, "format", "\"%s\" is not a pixel format; use auto%s", name,
                         names);
}

static bool check_stride(const struct source_settings *settings, const struct pixel_format *format,
                         struct option_problem *problem)
{
    const struct pixel_planes planes =
        pixel_format_planes(format, settings->width, settings->height, 0);
    if (settings->stride < planes.items[0].row_bytes) {
        return option_refuse(problem, "stride",
                             "is in bytes, and a row of %d %s pixels needs at least %d",
                             settings->width, format->name, planes.items[0].row_bytes);
    }
    if (format->bits > 8 && settings->stride % 2 != 0) {
        return option_refuse(problem, "stride", "must be even for %s", format->name);
    }
    return true;
}

static bool check(const void *data, struct option_problem *problem)
{
    const struct source_settings *settings = data;
    if (source_address_problem(settings->path)) {
        return option_refuse(problem, "path", "%s", source_address_problem(settings->path));
    }
    if (settings->password_file[0] && !settings->username[0]) {
        return option_refuse(problem, "password_file", "needs source.username too");
    }
    if (settings->framing.rotate % 90 != 0) {
        return option_refuse(problem, "rotate", "must be 0, 90, 180 or 270");
    }
    const double *crop = settings->framing.crop.items;
    if (settings->framing.crop.count > 0 && (crop[0] >= crop[2] || crop[1] >= crop[3])) {
        return option_refuse(problem, "crop",
                             "is (left, top, right, bottom), so the last two must be the greater");
    }
    if (settings->command.count > 0 && settings->command.items[0][0] == '\0') {
        return option_refuse(problem, "command", "must start with the name of a program");
    }
    const struct pixel_format *format = pixel_format_named(settings->format);
    if (!format && strcasecmp(settings->format, "auto") != 0) {
        return refuse_format(settings->format, problem);
    }
    if (format && format->coding == CODING_PLAIN && settings->stride > 0) {
        return check_stride(settings, format, problem);
    }
    return true;
}

const struct option_table source_options = {OPTION_TABLE(options), .check = check};
