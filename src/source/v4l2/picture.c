#include "source/v4l2/internal.h"

#include <libv4lconvert.h>
#include <string.h>

// Places each plane in its memory, and says whether they all end within it.
static bool place_planes(const struct capture_format *format, const size_t *begin,
                         const size_t *end, struct pixel_planes *planes)
{
    *planes = pixel_format_planes(format->pixels, (int)format->picture.width,
                                  (int)format->picture.height, format->strides[0]);
    bool fit = true;
    for (int i = 0; i < planes->count; i++) {
        struct pixel_plane *plane = &planes->items[i];
        const int memory = i < format->plane_count ? i : 0;
        if (memory > 0 && format->strides[i] >= plane->row_bytes) {
            plane->stride = format->strides[i];
        }
        if (memory > 0) {
            plane->offset = 0;
        }
        plane->offset += (int)begin[memory];
        if (pixel_plane_end(plane) > end[memory]) {
            fit = false;
        }
    }
    return fit;
}

bool capture_decoder_open(struct capture_decoder *decoder, struct error *error)
{
    const struct capture_format *format = decoder->format;
    const struct capture_buffers *buffers = decoder->buffers;
    const size_t starts[PIXEL_MAX_PLANES] = {0};
    struct pixel_planes planes;
    if (format->coding == CODING_PLAIN &&
        !place_planes(format, starts, buffers->plane_bytes, &planes)) {
        return error_set(error, EX_CONFIG,
                         "%u rows with a stride of %d bytes overrun the driver's buffers of %zu; "
                         "set source.stride to the true bytes in a row",
                         format->picture.height, format->strides[0], buffers->plane_bytes[0]);
    }
    if (format->coding == CODING_CONVERTED) {
        decoder->converter = v4lconvert_create(buffers->device->fd);
        if (!decoder->converter) {
            return error_set(error, EX_OSERR, "libv4l2 cannot start a converter");
        }
    }
    return true;
}

void capture_decoder_close(struct capture_decoder *decoder)
{
    jpeg_close(&decoder->jpeg);
    if (decoder->converter) {
        v4lconvert_destroy(decoder->converter);
    }
    *decoder = (struct capture_decoder){0};
}

static uint8_t *data_of(const struct capture_decoder *decoder, const struct filled_buffer *filled)
{
    return (uint8_t *)decoder->buffers->items[filled->index].data + filled->begin[0];
}

static bool cut_short(struct error *error)
{
    return error_set(error, EX_DATAERR, "a frame is cut short");
}

static bool inspect_plain(const struct capture_decoder *decoder, struct capture_picture *picture,
                          struct error *error)
{
    struct pixel_planes planes;
    if (!place_planes(decoder->format, picture->filled.begin, picture->filled.end, &planes)) {
        return cut_short(error);
    }
    const struct v4l2_pix_format *from = &decoder->format->picture;
    struct layout *layout = &picture->layout;
    *layout = pixel_format_layout(decoder->format->pixels, (int)from->width, (int)from->height,
                                  &planes, decoder->request->colour);
    if (from->quantization != V4L2_QUANTIZATION_DEFAULT) {
        layout->limited = from->quantization == V4L2_QUANTIZATION_LIM_RANGE;
    } else if (from->colorspace == V4L2_COLORSPACE_JPEG) {
        layout->limited = false;
    }
    uint32_t matrix = from->ycbcr_enc;
    if (matrix == V4L2_YCBCR_ENC_DEFAULT) {
        matrix = (uint32_t)V4L2_MAP_YCBCR_ENC_DEFAULT(from->colorspace);
    }
    layout->bt709 = layout->model == COLOUR_YUV &&
                    (matrix == V4L2_YCBCR_ENC_709 || matrix == V4L2_YCBCR_ENC_XV709);
    return true;
}

static bool inspect_jpeg(struct capture_decoder *decoder, struct capture_picture *picture,
                         struct error *error)
{
    const uint8_t *data = data_of(decoder, &picture->filled);
    const size_t size = picture->filled.end[0] - picture->filled.begin[0];
    if (!jpeg_parse_frame(&picture->parser, data, size)) {
        return cut_short(error);
    }
    return jpeg_describe(&decoder->jpeg, data, picture->parser.at, decoder->request->colour,
                         &picture->layout, error);
}

static bool inspect_converted(const struct capture_decoder *decoder,
                              struct capture_picture *picture, struct error *error)
{
    // A compressed format has no stride, and is left to its converter to check.
    const struct v4l2_pix_format *from = &decoder->format->picture;
    const size_t size = picture->filled.end[0] - picture->filled.begin[0];
    if (size == 0 || size / from->height < from->bytesperline) {
        return cut_short(error);
    }
    picture->layout = pixel_format_packed("RGB24", (int)from->width, (int)from->height);
    return true;
}

bool capture_picture_inspect(struct capture_decoder *decoder, struct capture_picture *picture,
                             struct error *error)
{
    if (picture->filled.damaged) {
        return error_set(error, EX_DATAERR, "the driver marked a frame as damaged");
    }
    bool whole = false;
    switch (decoder->format->coding) {
    case CODING_PLAIN:
        whole = inspect_plain(decoder, picture, error);
        break;
    case CODING_JPEG:
        whole = inspect_jpeg(decoder, picture, error);
        break;
    case CODING_CONVERTED:
        whole = inspect_converted(decoder, picture, error);
        break;
    }
    source_apply_colour(decoder->request->settings, &picture->layout);
    // Two fields, one below the other, show the scene twice. The first is the picture.
    const uint32_t field = decoder->format->picture.field;
    if (whole && decoder->format->coding != CODING_JPEG &&
        (field == V4L2_FIELD_SEQ_TB || field == V4L2_FIELD_SEQ_BT)) {
        picture->layout.height /= 2;
        return source_check_size(picture->layout.width, picture->layout.height, error);
    }
    return whole;
}

bool capture_picture_decode(struct capture_decoder *decoder, const struct capture_picture *picture,
                            uint8_t *pixels, struct error *error)
{
    const struct layout *layout = &picture->layout;
    uint8_t *data = data_of(decoder, &picture->filled);
    if (decoder->format->coding == CODING_JPEG) {
        return jpeg_decode(&decoder->jpeg, data, picture->parser.at, picture->parser.has_tables,
                           layout, pixels, error);
    }
    const struct v4l2_format from = {
        .type = V4L2_BUF_TYPE_VIDEO_CAPTURE,
        .fmt.pix = decoder->format->picture,
    };
    struct v4l2_format to = from;
    to.fmt.pix.pixelformat = V4L2_PIX_FMT_RGB24;
    v4lconvert_fixup_fmt(&to);
    const int size = (int)(picture->filled.end[0] - picture->filled.begin[0]);
    if (v4lconvert_convert(decoder->converter, &from, &to, data, size, pixels, (int)layout->bytes) <
        0) {
        const char *message = v4lconvert_get_error_message(decoder->converter);
        return error_set(error, EX_DATAERR, "%.*s", (int)strcspn(message, "\n"), message);
    }
    return true;
}
