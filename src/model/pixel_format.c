#include "model/pixel_format.h"

#include "base/util.h"

#include <linux/videodev2.h>
#include <string.h>
#include <strings.h>

// clang-format off
#define GREY(depth) .model = COLOUR_GREY, .bits = (depth), .components = {{0, 0, 1}}
#define RGB(r, g, b, step) \
    .model = COLOUR_RGB, .bits = 8, .components = {{0, r, step}, {0, g, step}, {0, b, step}}
#define YUV(x, y, ...) \
    .model = COLOUR_YUV, .bits = 8, .shift_x = (x), .shift_y = (y), .components = {__VA_ARGS__}
#define PACKED(y, u, v) YUV(1, 0, {0, y, 2}, {0, u, 4}, {0, v, 4})
#define SEMI_PLANAR(x, y, u, v) YUV(x, y, {0, 0, 1}, {1, u, 2}, {1, v, 2})
#define PLANAR(x, y, u, v) YUV(x, y, {0, 0, 1}, {u, 0, 1}, {v, 0, 1})

const struct pixel_format pixel_formats[] = {
    {"YUYV",     "yuyv422",  V4L2_PIX_FMT_YUYV,     PACKED(0, 1, 3)},
    {"UYVY",     "uyvy422",  V4L2_PIX_FMT_UYVY,     PACKED(1, 0, 2)},
    {"YVYU",     "yvyu422",  V4L2_PIX_FMT_YVYU,     PACKED(0, 3, 1)},
    {"VYUY",     NULL,       V4L2_PIX_FMT_VYUY,     PACKED(1, 2, 0)},
    {"NV12",     NULL,       V4L2_PIX_FMT_NV12,     SEMI_PLANAR(1, 1, 0, 1)},
    {"NV21",     NULL,       V4L2_PIX_FMT_NV21,     SEMI_PLANAR(1, 1, 1, 0)},
    {"NV12M",    NULL,       V4L2_PIX_FMT_NV12M,    SEMI_PLANAR(1, 1, 0, 1)},
    {"NV21M",    NULL,       V4L2_PIX_FMT_NV21M,    SEMI_PLANAR(1, 1, 1, 0)},
    {"YU12",     "yuv420p",  V4L2_PIX_FMT_YUV420,   PLANAR(1, 1, 1, 2)},
    {"YV12",     NULL,       V4L2_PIX_FMT_YVU420,   PLANAR(1, 1, 2, 1)},
    {"YM12",     NULL,       V4L2_PIX_FMT_YUV420M,  PLANAR(1, 1, 1, 2)},
    {"NV16",     NULL,       V4L2_PIX_FMT_NV16,     SEMI_PLANAR(1, 0, 0, 1)},
    {"NV61",     NULL,       V4L2_PIX_FMT_NV61,     SEMI_PLANAR(1, 0, 1, 0)},
    {"NV16M",    NULL,       V4L2_PIX_FMT_NV16M,    SEMI_PLANAR(1, 0, 0, 1)},
    {"422P",     "yuv422p",  V4L2_PIX_FMT_YUV422P,  PLANAR(1, 0, 1, 2)},
    {"NV24",     NULL,       V4L2_PIX_FMT_NV24,     SEMI_PLANAR(0, 0, 0, 1)},
    {"YM24",     "yuv444p",  V4L2_PIX_FMT_YUV444M,  PLANAR(0, 0, 1, 2)},
    {"RGB24",    NULL,       V4L2_PIX_FMT_RGB24,    RGB(0, 1, 2, 3)},
    {"BGR24",    NULL,       V4L2_PIX_FMT_BGR24,    RGB(2, 1, 0, 3)},
    {"XR24",     "bgr0",     V4L2_PIX_FMT_XBGR32,   RGB(2, 1, 0, 4)},
    {"AR24",     "bgra",     V4L2_PIX_FMT_ABGR32,   RGB(2, 1, 0, 4)},
    {"XB24",     "rgb0",     V4L2_PIX_FMT_RGBX32,   RGB(0, 1, 2, 4)},
    {"AB24",     "rgba",     V4L2_PIX_FMT_RGBA32,   RGB(0, 1, 2, 4)},
    {"GREY",     "gray",     V4L2_PIX_FMT_GREY,     GREY(8)},
    {"Y16",      "gray16le", V4L2_PIX_FMT_Y16,      GREY(16)},
    {"Y14",      "gray14le", V4L2_PIX_FMT_Y14,      GREY(14)},
    {"Y12",      "gray12le", V4L2_PIX_FMT_Y12,      GREY(12)},
    {"Y10",      "gray10le", V4L2_PIX_FMT_Y10,      GREY(10)},
    {"MJPEG",    NULL,       V4L2_PIX_FMT_MJPEG,    .coding = CODING_JPEG},
    {"JPEG",     NULL,       V4L2_PIX_FMT_JPEG,     .coding = CODING_JPEG},
    // libv4l2 knows many more, which "auto" finds; these can be asked for by name.
    {"SBGGR8",   NULL,       V4L2_PIX_FMT_SBGGR8,   .coding = CODING_CONVERTED},
    {"SGBRG8",   NULL,       V4L2_PIX_FMT_SGBRG8,   .coding = CODING_CONVERTED},
    {"SGRBG8",   NULL,       V4L2_PIX_FMT_SGRBG8,   .coding = CODING_CONVERTED},
    {"SRGGB8",   NULL,       V4L2_PIX_FMT_SRGGB8,   .coding = CODING_CONVERTED},
    {"SBGGR10",  NULL,       V4L2_PIX_FMT_SBGGR10,  .coding = CODING_CONVERTED},
    {"SGBRG10",  NULL,       V4L2_PIX_FMT_SGBRG10,  .coding = CODING_CONVERTED},
    {"SGRBG10",  NULL,       V4L2_PIX_FMT_SGRBG10,  .coding = CODING_CONVERTED},
    {"SRGGB10",  NULL,       V4L2_PIX_FMT_SRGGB10,  .coding = CODING_CONVERTED},
    {"RGB565",   NULL,       V4L2_PIX_FMT_RGB565,   .coding = CODING_CONVERTED},
    {0},
};
// clang-format on

const char *pixel_fourcc_text(uint32_t fourcc, char text[5])
{
    for (int i = 0; i < 4; i++) {
        const char letter = (char)(fourcc >> 8 * i & 0x7f);
        text[i] = letter > ' ' ? letter : '\0';
    }
    text[4] = '\0';
    return text;
}

const struct pixel_format *pixel_format_named(const char *name)
{
    for (const struct pixel_format *format = pixel_formats; format->name; format++) {
        char code[5];
        if (strcasecmp(name, format->name) == 0 ||
            strcasecmp(name, pixel_fourcc_text(format->fourcc, code)) == 0 ||
            (format->alias && strcasecmp(name, format->alias) == 0)) {
            return format;
        }
    }
    return NULL;
}

const struct pixel_format *pixel_format_coded(uint32_t fourcc)
{
    for (const struct pixel_format *format = pixel_formats; format->name; format++) {
        if (format->fourcc == fourcc) {
            return format;
        }
    }
    return NULL;
}

static int sample_bytes(const struct pixel_format *format)
{
    return divide_up(format->bits, 8);
}

static enum sample_type sample_type_of_size(int bytes)
{
    switch (bytes) {
    case 1:
        return SAMPLE_U8;
    case 2:
        return SAMPLE_U16;
    default:
        return SAMPLE_F32;
    }
}

static int component_count(enum colour_model model)
{
    return model == COLOUR_GREY ? 1 : 3;
}

struct pixel_planes pixel_format_planes(const struct pixel_format *format, int width, int height,
                                        int stride)
{
    const int size = sample_bytes(format);
    struct pixel_planes planes = {0};
    for (int i = 0; i < component_count(format->model); i++) {
        const struct pixel_component *component = &format->components[i];
        int across = 1;
        int down = 1;
        if (i > 0) {
            across = 1 << format->shift_x;
            down = 1 << format->shift_y;
        }
        struct pixel_plane *plane = &planes.items[component->plane];
        plane->rows = divide_up(height, down);
        plane->row_bytes = divide_up(width, across) * component->step * size;
        if (stride == 0) {
            plane->stride = plane->row_bytes;
        } else if (component->plane == 0) {
            plane->stride = stride;
        } else {
            plane->stride =
                MAX(divide_up(stride / size * component->step, across) * size, plane->row_bytes);
        }
        planes.count = MAX(planes.count, component->plane + 1);
    }
    for (int i = 0; i < planes.count; i++) {
        planes.items[i].offset = (int)planes.bytes;
        planes.bytes += (size_t)planes.items[i].stride * planes.items[i].rows;
    }
    return planes;
}

size_t pixel_plane_end(const struct pixel_plane *plane)
{
    return plane->offset + (size_t)plane->stride * (plane->rows - 1) + plane->row_bytes;
}

struct layout pixel_format_layout(const struct pixel_format *format, int width, int height,
                                  const struct pixel_planes *planes, bool colour)
{
    const int size = sample_bytes(format);
    struct layout layout = {
        .width = width,
        .height = height,
        .model = format->model,
        .sample = sample_type_of_size(size),
        .white = size <= 2 ? (1 << format->bits) - 1 : 1,
        .limited = format->model == COLOUR_YUV,
    };
    if (format->model == COLOUR_YUV && !colour) {
        layout.model = COLOUR_GREY;
    }
    for (int i = 0; i < component_count(layout.model); i++) {
        const struct pixel_component *component = &format->components[i];
        const struct pixel_plane *plane = &planes->items[component->plane];
        layout.components[i] = (struct component){
            .offset = plane->offset + component->offset * size,
            .step = component->step * size,
            .stride = plane->stride,
        };
        if (i > 0) {
            layout.components[i].shift_x = format->shift_x;
            layout.components[i].shift_y = format->shift_y;
        }
        layout.bytes = MAX(layout.bytes, pixel_plane_end(plane));
    }
    return layout;
}

struct layout pixel_format_packed(const char *name, int width, int height)
{
    const struct pixel_format *format = pixel_format_named(name);
    const struct pixel_planes planes = pixel_format_planes(format, width, height, 0);
    return pixel_format_layout(format, width, height, &planes, true);
}
