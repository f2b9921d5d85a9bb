#include "source/v4l2/internal.h"

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

// udev's links keep their names when cameras are plugged in another order.
static void print_stable_paths(const char *path, FILE *out)
{
    glob_t links = {0};
    glob("/dev/v4l/by-*/*", 0, NULL, &links);
    for (size_t i = 0; i < links.gl_pathc; i++) {
        char target[PATH_MAX];
        if (realpath(links.gl_pathv[i], target) && strcmp(target, path) == 0) {
            fprintf(out, "    path     %s\n", links.gl_pathv[i]);
        }
    }
    globfree(&links);
}

static void print_sizes(const struct capture_device *device, uint32_t fourcc, FILE *out)
{
    struct v4l2_frmsizeenum size = {.pixel_format = fourcc};
    for (; capture_ioctl(device, VIDIOC_ENUM_FRAMESIZES, &size); size.index++) {
        if (size.type != V4L2_FRMSIZE_TYPE_DISCRETE) {
            fprintf(out, " %ux%u to %ux%u", size.stepwise.min_width, size.stepwise.min_height,
                    size.stepwise.max_width, size.stepwise.max_height);
            break;
        }
        fprintf(out, " %ux%u", size.discrete.width, size.discrete.height);
        const double fps =
            capture_best_rate(device, fourcc, size.discrete.width, size.discrete.height);
        if (fps > 0) {
            fprintf(out, "@%.4g", fps);
        }
    }
}

static void print_formats(const struct capture_device *device, FILE *out)
{
    struct v4l2_fmtdesc offer;
    for (unsigned i = 0; capture_offered_format(device, i, &offer); i++) {
        const struct pixel_format *known = pixel_format_coded(offer.pixelformat);
        char code[5];
        fprintf(out, "    format   %-7s",
                known ? known->name : pixel_fourcc_text(offer.pixelformat, code));
        print_sizes(device, offer.pixelformat, out);
        if (!known) {
            fprintf(out, "  (only as \"auto\", if libv4l2 converts it)");
        }
        fprintf(out, "\n");
    }
}

// Asking for no buffers disturbs nobody, and is refused only while another program has some.
static bool check_free(const struct capture_device *device, struct error *error)
{
    struct v4l2_requestbuffers none = {.type = device->type, .memory = V4L2_MEMORY_MMAP};
    if (!capture_ioctl(device, VIDIOC_REQBUFS, &none) && errno == EBUSY) {
        return capture_fail(error, "allocate buffers");
    }
    return true;
}

static void print_camera(const char *path, FILE *out)
{
    struct capture_device device = {0};
    struct error error;
    const bool is_camera = capture_device_open(&device, path, &error);
    fprintf(out, "  %s", path);
    if (device.about.driver[0]) {
        fprintf(out, ": %.32s (%.16s, %.32s)", (const char *)device.about.card,
                (const char *)device.about.driver, (const char *)device.about.bus_info);
    }
    fprintf(out, "\n");
    if (!is_camera || !check_free(&device, &error)) {
        fprintf(out, "    unusable %s\n", error.message);
    }
    if (is_camera) {
        print_stable_paths(path, out);
        print_formats(&device, out);
        capture_controls_print(&device, out);
    }
    capture_device_close(&device);
}

static int is_video_node(const struct dirent *entry)
{
    return strncmp(entry->d_name, "video", strlen("video")) == 0;
}

void source_probe(FILE *out)
{
    fprintf(out, "Cameras:\n");
    struct dirent **nodes = NULL;
    const int count = scandir("/dev", &nodes, is_video_node, versionsort);
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "/dev/%s", nodes[i]->d_name);
        print_camera(path, out);
        free(nodes[i]);
    }
    free(nodes);
    if (count <= 0) {
        fprintf(out, "  none: there is no /dev/video*. The source \"pattern\" needs no camera.\n");
    }
}
