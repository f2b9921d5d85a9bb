// This program stands in front of the real driver, and gives its device the names of others.
#include "gpu/internal.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define REAL(call) ((__typeof__(&(call)))dlsym(RTLD_NEXT, #call))

static const struct claim {
    const char *platform, *device, *driver;
    bool usable;
} claims[] =
    {
        {"rusticl", "Mali-G52 (Panfrost)", "22.3.6", false},
        {"rusticl", "Mali-G52 (Panfrost)", "25.0.7-2", true},
        {"rusticl", "llvmpipe", "22.3.6", true},
        {"ARM Platform", "Mali-G610 r0p0", "3.0", true},
},
  *claim;

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                         size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    if (param_name == CL_PLATFORM_NAME && param_value) {
        snprintf(param_value, param_value_size, "%s", claim->platform);
        return CL_SUCCESS;
    }
    return REAL(clGetPlatformInfo)(platform, param_name, param_value_size, param_value,
                                   param_value_size_ret);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    if ((param_name == CL_DEVICE_NAME || param_name == CL_DRIVER_VERSION) && param_value) {
        snprintf(param_value, param_value_size, "%s",
                 param_name == CL_DEVICE_NAME ? claim->device : claim->driver);
        return CL_SUCCESS;
    }
    return REAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value,
                                 param_value_size_ret);
}

// As Khronos's loader does.
cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    for (char *rest = getenv("OCL_ICD_FILENAMES"); strsep(&rest, ":");) {
    }
    return REAL(clGetPlatformIDs)(num_entries, platforms, num_platforms);
}

static void a_child_would_see_every_driver(void **state)
{
    (void)state;
    claim = claims;
    setenv("OCL_ICD_FILENAMES", "one.so:two.so", 1);
    static struct gpu_survey survey;
    gpu_survey(&survey);
    assert_string_equal(getenv("OCL_ICD_FILENAMES"), "one.so:two.so");
}

static void only_the_driver_that_is_known_to_crash_is_refused(void **state)
{
    (void)state;
    struct gpu_settings settings;
    option_table_reset(&gpu_options, &settings);
    for (claim = claims; claim < claims + COUNT_OF(claims); claim++) {
        struct error error = {0};
        struct gpu *gpu = gpu_open(&settings, &error);
        assert_int_equal(gpu != NULL, claim->usable);
        assert_int_equal(strstr(error.message, "install Mesa 25") == NULL, claim->usable);
        gpu_close(gpu);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_driver_that_is_known_to_crash_is_refused),
        cmocka_unit_test(a_child_would_see_every_driver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
