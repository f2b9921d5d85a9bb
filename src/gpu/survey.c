// Finds the machine's OpenCL devices, and what may be hiding others.
#include "base/log.h"
#include "base/text.h"
#include "gpu/internal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FIRST_MESA_FOR_MALI = 23 }; // a major version

// If the query fails, the value is left unchanged.
#define QUERY(device, name, value) clGetDeviceInfo(device, name, sizeof(value), &(value), NULL)

// A driver gives nothing at all if its text does not fit, so this asks for the whole and cuts it.
static void query_text(cl_device_id device, cl_device_info name, char *text, size_t size)
{
    char whole[GPU_LONGEST_TEXT] = "";
    QUERY(device, name, whole);
    snprintf(text, size, "%s", whole);
}

static struct gpu_traits read_traits(cl_device_id device)
{
    struct gpu_traits traits = {0};
    cl_device_type type = 0;
    cl_bool unified = CL_FALSE;
    cl_bool images = CL_FALSE;
    cl_device_fp_config floats = 0;
    cl_uint units = 0;
    size_t sides[8] = {0};
    query_text(device, CL_DEVICE_NAME, traits.name, sizeof traits.name);
    QUERY(device, CL_DEVICE_TYPE, type);
    QUERY(device, CL_DEVICE_HOST_UNIFIED_MEMORY, unified);
    QUERY(device, CL_DEVICE_IMAGE_SUPPORT, images);
    QUERY(device, CL_DEVICE_SINGLE_FP_CONFIG, floats);
    QUERY(device, CL_DEVICE_MAX_COMPUTE_UNITS, units);
    QUERY(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, traits.max_group);
    QUERY(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sides);
    QUERY(device, CL_DEVICE_LOCAL_MEM_SIZE, traits.local_bytes);
    QUERY(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, traits.max_buffer_bytes);
    QUERY(device, CL_DEVICE_IMAGE2D_MAX_WIDTH, traits.max_image_sides[0]);
    QUERY(device, CL_DEVICE_IMAGE2D_MAX_HEIGHT, traits.max_image_sides[1]);
    traits.cpu = !(type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR));
    traits.likes_strips = traits.cpu && !strstr(traits.name, "llvmpipe");
    traits.shares_memory = unified;
    traits.images = images;
    // Mesa does not say so for a Mali, though it uses the instruction that all since the G71 have.
    // Nor does Oclgrind, which should check and count the code that such a Mali runs.
    traits.fuses_products =
        (floats & CL_FP_FMA) || strstr(traits.name, "Mali-G") || strstr(traits.name, "Oclgrind");
    traits.compute_units = MAX((int)units, 1);
    memcpy(traits.max_group_sides, sides, sizeof traits.max_group_sides);
    return traits;
}

static const char *find_rejection(const struct gpu_candidate *candidate)
{
    // It builds programs, and crashes on the first launch of any.
    if (strcmp(candidate->platform_name, "rusticl") == 0 &&
        strstr(candidate->traits.name, "Mali") &&
        strtol(candidate->driver, NULL, 10) < FIRST_MESA_FOR_MALI) {
        return "Mesa 22 crashes when a Mali runs a kernel; install Mesa 25 or later";
    }
    cl_device_id device = candidate->device;
    cl_bool available = CL_FALSE;
    cl_bool compiler = CL_FALSE;
    char language[256] = "";
    QUERY(device, CL_DEVICE_AVAILABLE, available);
    QUERY(device, CL_DEVICE_COMPILER_AVAILABLE, compiler);
    query_text(device, CL_DEVICE_OPENCL_C_VERSION, language, sizeof language);
    if (!available) {
        return "its driver says that it is not available";
    }
    if (!compiler) {
        return "its driver has no compiler";
    }
    if (strcmp(language, "OpenCL C 1.2") < 0) {
        return "it is older than OpenCL C 1.2";
    }
    return NULL;
}

static void add_platform(struct gpu_survey *survey, cl_platform_id platform)
{
    cl_device_id devices[COUNT_OF(survey->candidates)];
    cl_uint count = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, COUNT_OF(devices), devices, &count)) {
        return;
    }
    for (cl_uint i = 0; i < count && survey->count < (int)COUNT_OF(devices); i++) {
        struct gpu_candidate *candidate = &survey->candidates[survey->count++];
        candidate->platform = platform;
        candidate->device = devices[i];
        candidate->traits = read_traits(devices[i]);
        query_text(devices[i], CL_DRIVER_VERSION, candidate->driver, sizeof candidate->driver);
        clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof candidate->platform_name,
                          candidate->platform_name, NULL);
        candidate->rejection = find_rejection(candidate);
    }
}

static void advise(struct gpu_survey *survey)
{
    static const char *const nodes[] = {"/dev/mali0", "/dev/kgsl-3d0", "/dev/dri/renderD128"};
    struct text advice = text_over(survey->advice, sizeof survey->advice);
    for (size_t i = 0; i < COUNT_OF(nodes); i++) {
        if (access(nodes[i], F_OK) == 0 && access(nodes[i], R_OK | W_OK) != 0) {
            text_printf(&advice, "This user may not open %s: add it to the node's group. ",
                        nodes[i]);
        }
    }
    text_add(
        &advice,
        "A GPU needs its OpenCL driver, with an .icd file in /etc/OpenCL/vendors; the CPU needs "
        "pocl-opencl-icd. Mesa shows a GPU only once RUSTICL_ENABLE names it.");
}

// Khronos's loader splits OCL_ICD_FILENAMES in place, so the compiler process would inherit only
// the first driver. This puts the separators back.
static cl_int list_platforms(cl_platform_id *platforms, cl_uint room, cl_uint *count)
{
    char *drivers = getenv("OCL_ICD_FILENAMES");
    const size_t length = drivers ? strlen(drivers) : 0;
    const cl_int status = clGetPlatformIDs(room, platforms, count);
    for (size_t i = 0; i < length; i++) {
        if (drivers[i] == '\0') {
            drivers[i] = ':';
        }
    }
    return status;
}

void gpu_survey(struct gpu_survey *survey)
{
    memset(survey, 0, sizeof *survey);
    cl_platform_id platforms[16];
    cl_uint count = 0;
    if (list_platforms(platforms, COUNT_OF(platforms), &count) == CL_SUCCESS) {
        for (cl_uint i = 0; i < MIN(count, COUNT_OF(platforms)); i++) {
            add_platform(survey, platforms[i]);
        }
    }
    advise(survey);
    gpu_cache_sweep();
}

void gpu_probe(FILE *out, bool (*test)(const void *context, const struct gpu_traits *device),
               const void *context)
{
    struct error error;
    if (!gpu_prepare_drivers(&error)) {
        log_warning("%s", error.message);
    }
    struct gpu_survey survey;
    gpu_survey(&survey);
    fputs("OpenCL devices\n", out);
    bool any_gpu = false;
    for (int i = 0; i < survey.count; i++) {
        const struct gpu_candidate *candidate = &survey.candidates[i];
        const struct gpu_traits *traits = &candidate->traits;
        fprintf(out, "  %s\n    %s on %s, driver %s\n", traits->name, traits->cpu ? "CPU" : "GPU",
                candidate->platform_name, candidate->driver);
        if (candidate->rejection) {
            fprintf(out, "    cannot be used: %s\n", candidate->rejection);
            continue;
        }
        fprintf(out, "    %d compute units, work-groups up to %zu, %zu KiB of local memory, %s\n",
                traits->compute_units, traits->max_group, (size_t)(traits->local_bytes / KIB),
                traits->images ? "images" : "no images");
        if (test(context, traits) && !traits->cpu) {
            any_gpu = true;
        }
    }
    if (!any_gpu) {
        fprintf(out, "  No usable %s. %s\n", survey.count ? "GPU" : "device", survey.advice);
    }
}
