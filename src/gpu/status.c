#include "gpu/internal.h"

static const char *explain(cl_int status)
{
    switch (status) {
    case CL_DEVICE_NOT_AVAILABLE:
        return "the device is busy or gone; choose another with opencl.device";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_INVALID_BUFFER_SIZE:
        return "the device is out of memory; use smaller frames or fewer stages";
    case CL_OUT_OF_HOST_MEMORY:
        return "memory is short, or this user may not open the GPU (/dev/mali0, /dev/kgsl-3d0, "
               "/dev/dri); add it to the group that owns the node";
    case CL_OUT_OF_RESOURCES:
    case CL_INVALID_WORK_GROUP_SIZE:
        return "the device lacks the resources; try work_group = [8, 8], or `camstat tune`";
    default:
        return "try another opencl.device, opencl.storage or opencl.kernels";
    }
}

bool gpu_check(cl_int status, const char *action, struct error *error)
{
    if (status == CL_SUCCESS) {
        return true;
    }
    return error_set(error, EX_UNAVAILABLE, "OpenCL error %d while %s: %s", status, action,
                     explain(status));
}
