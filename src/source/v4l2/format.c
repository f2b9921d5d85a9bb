#include "base/text.h"
#include "source/v4l2/internal.h"

#include <errno.h>
#include <libv4lconvert.h>
#include <math.h>
#include <stdlib.h>

enum { RATE_SCALE = 1000 }; // a rate is asked for in thousandths of a frame a second

// 29.97 is as good as 30.
static const double rate_tolerance = 0.99;

struct wanted_format {
    uint32_t fourcc, width, height, field;
    int stride;
};

// How far a format is from what is wanted, the most important part first.
struct format_cost {
    double refused, size, colour, rate;
};

static struct v4l2_format as_format(const struct capture_device *device,
                                    const struct wanted_format *wanted)
{
    // Unless asked for full range, i.MX8's ISI calls even grey and RGB limited.
    const struct pixel_format *pixels = pixel_format_coded(wanted->fourcc);
    const bool full = pixels && pixels->coding == CODING_PLAIN && pixels->model != COLOUR_YUV;
    uint32_t space = V4L2_COLORSPACE_DEFAULT;
    uint32_t range = V4L2_QUANTIZATION_DEFAULT;
    if (full) {
        space = V4L2_COLORSPACE_SRGB;
        range = V4L2_QUANTIZATION_FULL_RANGE;
    }
    struct v4l2_format format = {.type = device->type};
    if (capture_is_multiplanar(device)) {
        format.fmt.pix_mp = (struct v4l2_pix_format_mplane){
            .width = wanted->width,
            .height = wanted->height,
            .pixelformat = wanted->fourcc,
            .field = wanted->field,
            .colorspace = space,
            .quantization = range,
            .plane_fmt[0].bytesperline = wanted->stride,
        };
    } else {
        format.fmt.pix = (struct v4l2_pix_format){
            .width = wanted->width,
            .height = wanted->height,
            .pixelformat = wanted->fourcc,
            .field = wanted->field,
            .colorspace = space,
            .priv = V4L2_PIX_FMT_PRIV_MAGIC,
            .quantization = range,
            .bytesperline = wanted->stride,
        };
    }
    return format;
}

static struct v4l2_pix_format picture_of(const struct v4l2_format *format)
{
    if (format->type == V4L2_BUF_TYPE_VIDEO_CAPTURE) {
        return format->fmt.pix;
    }
    const struct v4l2_pix_format_mplane *planar = &format->fmt.pix_mp;
    return (struct v4l2_pix_format){
        .width = planar->width,
        .height = planar->height,
        .pixelformat = planar->pixelformat,
        .field = planar->field,
        .bytesperline = planar->plane_fmt[0].bytesperline,
        .sizeimage = planar->plane_fmt[0].sizeimage,
        .colorspace = planar->colorspace,
        .ycbcr_enc = planar->ycbcr_enc,
        .quantization = planar->quantization,
    };
}

static bool is_offered(const struct capture_device *device, uint32_t fourcc)
{
    struct v4l2_fmtdesc offer;
    for (unsigned i = 0; capture_offered_format(device, i, &offer); i++) {
        if (offer.pixelformat == fourcc) {
            return true;
        }
    }
    return false;
}

static bool refuse(const struct capture_device *device, const char *missing, struct error *error)
{
    char names[512];
    struct text text = text_over(names, sizeof names);
    struct v4l2_fmtdesc offer;
    for (unsigned i = 0; capture_offered_format(device, i, &offer); i++) {
        const struct pixel_format *known = pixel_format_coded(offer.pixelformat);
        char code[5];
        text_printf(&text, " %s", known ? known->name : pixel_fourcc_text(offer.pixelformat, code));
    }
    return error_set(error, EX_CONFIG,
                     "the camera offers no %s; change source.format, or read the camera with "
                     "ffmpeg or rpicam-vid as source.command. It offers:%s",
                     missing, names);
}

static struct format_cost try_format(const struct capture_device *device,
                                     const struct source_request *request,
                                     const struct pixel_format *pixels, struct wanted_format wanted)
{
    wanted.fourcc = pixels->fourcc;
    struct v4l2_format format = as_format(device, &wanted);
    // Rockchip's HDMI input lists four formats, and takes only its signal's. TRY_FMT is optional.
    const bool taken = capture_ioctl(device, VIDIOC_TRY_FMT, &format) || errno == ENOTTY;
    const struct v4l2_pix_format got = picture_of(&format);
    const double rate = capture_best_rate(device, wanted.fourcc, got.width, got.height);
    double rate_shortfall = 0;
    if (rate > 0) {
        rate_shortfall = fmax(source_fps(request->settings) * rate_tolerance - rate, 0);
    }
    return (struct format_cost){
        .refused = !taken || got.pixelformat != wanted.fourcc,
        .size = fabs((double)got.width - wanted.width) + fabs((double)got.height - wanted.height),
        .colour = request->colour && pixels->coding == CODING_PLAIN && pixels->model == COLOUR_GREY,
        .rate = rate_shortfall,
    };
}

static bool is_better(const struct format_cost *a, const struct format_cost *b)
{
    if (a->refused != b->refused) {
        return a->refused < b->refused;
    }
    if (a->size != b->size) {
        return a->size < b->size;
    }
    if (a->colour != b->colour) {
        return a->colour < b->colour;
    }
    return a->rate < b->rate;
}

// The format that libv4l2 would convert from, or 0.
static uint32_t convertible_format(const struct capture_device *device, struct wanted_format wanted)
{
    struct v4lconvert_data *converter = v4lconvert_create(device->fd);
    if (!converter) {
        return 0;
    }
    wanted.fourcc = V4L2_PIX_FMT_RGB24;
    struct v4l2_format to = as_format(device, &wanted);
    struct v4l2_format from = {0};
    const bool found = v4lconvert_try_format(converter, &to, &from) == 0 &&
                       to.fmt.pix.pixelformat == V4L2_PIX_FMT_RGB24;
    v4lconvert_destroy(converter);
    return found ? from.fmt.pix.pixelformat : 0;
}

// `wanted` has the present format. Returns 0 if none will do.
static uint32_t choose_format(const struct capture_device *device,
                              const struct source_request *request, struct wanted_format wanted)
{
    // A node in a media controller pipeline lists every format that it could ever carry, but
    // streams only the one that the pipeline is set to.
    if (device->in_pipeline &&
        (pixel_format_coded(wanted.fourcc) || !capture_is_multiplanar(device))) {
        return wanted.fourcc;
    }
    uint32_t best = 0;
    struct format_cost least = {.refused = INFINITY};
    for (const struct pixel_format *pixels = pixel_formats; pixels->name; pixels++) {
        if (!is_offered(device, pixels->fourcc)) {
            continue;
        }
        const struct format_cost cost = try_format(device, request, pixels, wanted);
        if (is_better(&cost, &least)) {
            best = pixels->fourcc;
            least = cost;
        }
    }
    if (best || capture_is_multiplanar(device)) {
        return best;
    }
    return convertible_format(device, wanted);
}

// An HDMI bridge captures nothing until it is told to follow its input.
static void follow_input(const struct capture_device *device)
{
    struct v4l2_dv_timings timings = {0};
    if (capture_ioctl(device, VIDIOC_QUERY_DV_TIMINGS, &timings)) {
        capture_ioctl(device, VIDIOC_S_DV_TIMINGS, &timings);
    }
}

static double set_rate(const struct capture_device *device, double fps)
{
    struct v4l2_streamparm parameters = {
        .type = device->type,
        .parm.capture.timeperframe = {RATE_SCALE, (uint32_t)lround(fps * RATE_SCALE)},
    };
    if (!capture_ioctl(device, VIDIOC_S_PARM, &parameters) &&
        !capture_ioctl(device, VIDIOC_G_PARM, &parameters)) {
        return 0;
    }
    const struct v4l2_fract interval = parameters.parm.capture.timeperframe;
    if (interval.numerator == 0) {
        return 0;
    }
    return (double)interval.denominator / interval.numerator;
}

static bool check_strides(struct capture_format *format, int stride, struct error *error)
{
    const struct pixel_plane packed =
        pixel_format_planes(format->pixels, (int)format->picture.width, (int)format->picture.height,
                            0)
            .items[0];
    if (stride > 0 && (stride < packed.row_bytes || (format->pixels->bits > 8 && stride % 2))) {
        return error_set(error, EX_CONFIG,
                         "source.stride is %d, but a row of %u %s pixels is %d bytes, and padding "
                         "is whole samples",
                         stride, format->picture.width, format->pixels->name, packed.row_bytes);
    }
    // Some drivers leave the stride 0.
    format->strides[0] = MAX(format->strides[0], packed.row_bytes);
    return true;
}

static bool read_agreed_format(const struct v4l2_format *agreed, int stride,
                               struct capture_format *format, struct error *error)
{
    *format = (struct capture_format){.picture = picture_of(agreed), .plane_count = 1};
    format->pixels = pixel_format_coded(format->picture.pixelformat);
    format->coding = format->pixels ? format->pixels->coding : CODING_CONVERTED;
    if (agreed->type == V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE) {
        format->plane_count = CLAMP(agreed->fmt.pix_mp.num_planes, 1, PIXEL_MAX_PLANES);
    }
    // The other planes' strides follow the first's, if that is overruled.
    const bool overruled = stride > 0 && stride != (int)format->picture.bytesperline;
    for (int i = 1; i < format->plane_count && !overruled; i++) {
        format->strides[i] = (int)agreed->fmt.pix_mp.plane_fmt[i].bytesperline;
    }
    if (overruled) {
        format->picture.bytesperline = stride;
    }
    format->strides[0] = (int)format->picture.bytesperline;
    if (!source_check_size(format->picture.width, format->picture.height, error)) {
        return false;
    }
    if (format->coding != CODING_PLAIN) {
        return true;
    }
    return check_strides(format, stride, error);
}

bool capture_format_negotiate(const struct capture_device *device,
                              const struct source_request *request, struct capture_format *format,
                              struct error *error)
{
    const struct source_settings *settings = request->settings;
    follow_input(device);
    struct v4l2_format agreed = {.type = device->type};
    if (!capture_ioctl(device, VIDIOC_G_FMT, &agreed)) {
        return capture_fail(error, "say its format");
    }
    const struct v4l2_pix_format present = picture_of(&agreed);
    struct wanted_format wanted = {
        .fourcc = present.pixelformat,
        .width = present.width,
        .height = present.height,
        .field = V4L2_FIELD_NONE,
        .stride = settings->stride,
    };
    if (settings->width) {
        wanted.width = (uint32_t)settings->width;
    }
    if (settings->height) {
        wanted.height = (uint32_t)settings->height;
    }
    if (device->in_pipeline) {
        wanted.field = present.field;
    }
    const struct pixel_format *named = pixel_format_named(settings->format);
    if (named) {
        wanted.fourcc = named->fourcc;
    } else {
        wanted.fourcc = choose_format(device, request, wanted);
    }
    if (!is_offered(device, wanted.fourcc)) {
        return refuse(device, named ? named->name : "format that can be measured", error);
    }
    agreed = as_format(device, &wanted);
    if (!capture_ioctl(device, VIDIOC_S_FMT, &agreed)) {
        return capture_fail(error, "take the format");
    }
    if (!read_agreed_format(&agreed, settings->stride, format, error)) {
        return false;
    }
    format->fps = set_rate(device, source_fps(settings));
    return true;
}
