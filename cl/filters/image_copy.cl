// Copies between a plane that is an image and one that is a buffer.
#include "lib/float_plane.cl"

KERNEL image_to_buffer(PLANE_PARAMS, global uchar *bytes)
{
    EACH_STEP (x, y, 4, width, height) {
        *(global uchar4 *)(bytes + y * stride + x) = plane_read4(PLANE, x, y);
    }
}

KERNEL buffer_to_image(global const uchar *bytes, PLANE_OUT_PARAMS)
{
    EACH_STEP (x, y, 4, out_width, out_height) {
        plane_write4(PLANE_OUT, x, y, *(global const uchar4 *)(bytes + y * out_stride + x));
    }
}
