#include "video/output.h"

#include <fcntl.h>
#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <unistd.h>

enum { DRAIN_POLL_MILLISECONDS = 10 };

enum { PLANES = 4 };

static struct SwsContext *converter;
static AVFrame *lent; // the last frame sent with vmsplice(), whose pages may still be in the pipe

// With `lend`, vmsplice() puts the pages themselves in the pipe, with no copy. They must then not
// change until camstat has read them.
static void send_bytes(struct iovec bytes, bool lend)
{
    while (bytes.iov_len > 0) {
        ssize_t count;
        if (lend) {
            count = TEMP_FAILURE_RETRY(vmsplice(STDOUT_FILENO, &bytes, 1, 0));
        } else {
            count = TEMP_FAILURE_RETRY(writev(STDOUT_FILENO, &bytes, 1));
        }
        if (count < 0 && lend) {
            // A container may forbid the call, and a hardware decoder's pages cannot be lent.
            lend = false;
            continue;
        }
        if (count < 0) {
            _exit(EX_IOERR);
        }
        bytes = (struct iovec){(char *)bytes.iov_base + count, bytes.iov_len - count};
    }
}

void output_bytes(const void *bytes, size_t size)
{
    send_bytes((struct iovec){(void *)bytes, size}, false);
}

void output_record(struct video_record record)
{
    record.magic = video_magic();
    output_bytes(&record, sizeof record);
}

bool output_needs_no_conversion(const AVFrame *frame)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    const uint64_t usual = AV_PIX_FMT_FLAG_PLANAR | AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_ALPHA;
    const int depth = format->comp[0].depth;
    const int size = divide_up(depth, 8);
    bool plain = !(format->flags & ~usual) && depth >= 8 && depth <= 16;
    for (int i = 0; i < MIN(format->nb_components, 3); i++) {
        const AVComponentDescriptor *part = &format->comp[i];
        if (part->depth != depth || part->shift != 0 || part->offset % size != 0) {
            plain = false;
        }
    }
    return plain && frame->linesize[0] > 0;
}

// Returns a frame for the caller to free, or NULL.
static AVFrame *convert_to_rgb(const AVFrame *frame)
{
    const bool deep = av_pix_fmt_desc_get(frame->format)->comp[0].depth > 8;
    converter = sws_getCachedContext(
        converter, frame->width, frame->height, frame->format, frame->width, frame->height,
        deep ? AV_PIX_FMT_RGB48 : AV_PIX_FMT_RGB24, SWS_POINT | SWS_ACCURATE_RND, NULL, NULL, NULL);
    AVFrame *rgb = av_frame_alloc();
    if (!converter || !rgb || sws_scale_frame(converter, rgb, frame) < 0) {
        av_frame_free(&rgb);
    }
    return rgb;
}

// Describes the frame with its rows as the decoder padded them, and gives the planes that it needs.
static void describe(const AVFrame *frame, bool colour, struct layout *layout,
                     struct iovec planes[PLANES])
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    const bool rgb = format->flags & AV_PIX_FMT_FLAG_RGB;
    const bool yuv = !rgb && format->nb_components >= 3;
    layout->width = frame->width;
    layout->height = frame->height;
    if (rgb) {
        layout->model = COLOUR_RGB;
    } else if (yuv && colour) {
        layout->model = COLOUR_YUV;
    } else {
        layout->model = COLOUR_GREY;
    }
    layout->sample = format->comp[0].depth > 8 ? SAMPLE_U16 : SAMPLE_U8;
    layout->white = (1 << format->comp[0].depth) - 1;
    if (yuv) {
        layout->limited = frame->color_range != AVCOL_RANGE_JPEG;
    } else {
        layout->limited = !rgb && frame->color_range == AVCOL_RANGE_MPEG;
    }
    // BT.2020's matrix is the nearer to BT.709's.
    layout->bt709 = layout->model == COLOUR_YUV && (frame->colorspace == AVCOL_SPC_BT709 ||
                                                    frame->colorspace == AVCOL_SPC_BT2020_NCL);
    const int count = layout->model == COLOUR_GREY ? 1 : 3;
    for (int i = 0; i < count; i++) {
        const int plane = format->comp[i].plane;
        const int rows = AV_CEIL_RSHIFT(frame->height, plane > 0 ? format->log2_chroma_h : 0);
        const int row_bytes = av_image_get_linesize(frame->format, frame->width, plane);
        planes[plane] = (struct iovec){frame->data[plane],
                                       (size_t)frame->linesize[plane] * (rows - 1) + row_bytes};
    }
    int starts[PLANES];
    for (int plane = 0; plane < PLANES; plane++) {
        starts[plane] = (int)layout->bytes;
        layout->bytes += planes[plane].iov_len;
    }
    for (int i = 0; i < count; i++) {
        const AVComponentDescriptor *part = &format->comp[i];
        layout->components[i] = (struct component){
            .offset = starts[part->plane] + part->offset,
            .step = part->step,
            .stride = frame->linesize[part->plane],
        };
        if (i > 0) {
            layout->components[i].shift_x = format->log2_chroma_w;
            layout->components[i].shift_y = format->log2_chroma_h;
        }
    }
}

bool output_frame(struct video_record record, const AVFrame *frame, bool colour,
                  struct error *error)
{
    AVFrame *own;
    if (output_needs_no_conversion(frame)) {
        own = av_frame_clone(frame);
    } else {
        own = convert_to_rgb(frame);
    }
    if (!own) {
        return error_set(error, EX_DATAERR, "FFmpeg cannot convert its pixel format, %s",
                         av_get_pix_fmt_name(frame->format));
    }
    struct iovec planes[PLANES] = {0};
    describe(own, colour, &record.layout, planes);
    output_record(record);
    // Only a frame that is at least as large as the pipe is lent. Once it is written, the frame
    // before it must have left the pipe, and can be freed.
    const bool lend = record.layout.bytes >= (size_t)fcntl(STDOUT_FILENO, F_GETPIPE_SZ);
    for (int plane = 0; plane < PLANES; plane++) {
        send_bytes(planes[plane], lend);
    }
    if (lend) {
        FFSWAP(AVFrame *, own, lent);
    }
    av_frame_free(&own);
    return true;
}

void output_close(void)
{
    struct pollfd reader_gone = {.fd = STDOUT_FILENO};
    int unread = 0;
    while (lent && ioctl(STDOUT_FILENO, FIONREAD, &unread) == 0 && unread > 0 &&
           poll(&reader_gone, 1, DRAIN_POLL_MILLISECONDS) == 0) {
    }
    av_frame_free(&lent);
    sws_freeContext(converter);
    converter = NULL;
}
