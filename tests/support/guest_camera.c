#include "support/guest_camera.h"

#include <fcntl.h>
#include <linux/videodev2.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmocka.h>

int guest_control(const char *path, const char *title, int value)
{
    const int fd = open(path, O_RDWR);
    struct v4l2_queryctrl query = {0};
    while (strcmp((const char *)query.name, title) != 0) {
        query.id |= V4L2_CTRL_FLAG_NEXT_CTRL;
        assert_int_equal(ioctl(fd, VIDIOC_QUERYCTRL, &query), 0);
    }
    struct v4l2_control old = {.id = query.id};
    ioctl(fd, VIDIOC_G_CTRL, &old); // a button has no value
    assert_int_equal(ioctl(fd, VIDIOC_S_CTRL, &(struct v4l2_control){query.id, value}), 0);
    close(fd);
    return old.value;
}

void guest_plug(bool in)
{
    const int fd =
        open(in ? "/sys/bus/platform/drivers/vivid/bind" : "/sys/bus/platform/drivers/vivid/unbind",
             O_WRONLY);
    assert_true(dprintf(fd, "vivid.0") > 0);
    close(fd);
}
