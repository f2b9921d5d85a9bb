#include "model/element.h"
#include "model/taps.h"
#include "ops/filter.h"

// The ratio at which a difference of Gaussians is closest to a Laplacian (Marr and Hildreth).
static const double usual_sigma_ratio = 1.6;

enum {
    GAUSS = 1 << FILTER_GAUSS,
    DOG = 1 << FILTER_DOG,
    FLOW = 1 << FILTER_FLOW,
    MORPHOLOGY = 1 << FILTER_ERODE | 1 << FILTER_DILATE | 1 << FILTER_OPEN | 1 << FILTER_CLOSE,
    STENCIL = MORPHOLOGY | 1 << FILTER_CONVOLVE,
};

struct filter_gaussians filter_gaussians(const struct filter_settings *filter)
{
    struct filter_gaussians result = {
        .difference = filter->type == FILTER_DOG || filter->sigma_a > 0 || filter->sigma_b > 0 ||
                      filter->sensitivity >= 0,
        .sigma_a = filter->sigma,
        .sensitivity = filter->sensitivity >= 0 ? filter->sensitivity : 1,
    };
    if (filter->sigma_a > 0) {
        result.sigma_a = filter->sigma_a;
    } else if (filter->sigma_b > 0) {
        result.sigma_a = filter->sigma_b / usual_sigma_ratio;
    }
    if (result.difference) {
        result.sigma_b = result.sigma_a * usual_sigma_ratio;
        if (filter->sigma_b > 0) {
            result.sigma_b = filter->sigma_b;
        }
    }
    for (int axis = 0; axis < 2; axis++) {
        if (filter->axis < 0 || filter->axis == axis) {
            result.radius[axis] =
                taps_radius(MAX(result.sigma_a, result.sigma_b), filter->kernel_size[axis]);
        }
    }
    return result;
}

// A direction must be known as far out as the kernel reaches.
double filter_tensor_sigma(const struct filter_settings *filter)
{
    const double least_sigma = 2; // pixels
    if (filter->tensor_sigma > 0) {
        return filter->tensor_sigma;
    }
    return MAX(least_sigma, filter_gaussians(filter).sigma_a);
}

static bool check_gaussians(const struct filter_settings *filter, struct option_problem *problem)
{
    const struct filter_gaussians gaussians = filter_gaussians(filter);
    const int radius = MAX(gaussians.radius[0], gaussians.radius[1]);
    if (radius > TAPS_MAX_RADIUS) {
        const char *key = "sigma";
        if (filter->sigma_b > filter->sigma_a) {
            key = "sigma_b";
        } else if (filter->sigma_a > 0) {
            key = "sigma_a";
        }
        return option_refuse(problem, key,
                             "a sigma of %g needs a kernel of %d taps, and the limit is %d; lower "
                             "it, or cut the kernel short with kernel_size",
                             MAX(gaussians.sigma_a, gaussians.sigma_b), 2 * radius + 1,
                             TAPS_MAX_SIZE);
    }
    if (filter->type == FILTER_FLOW && filter->kernel_size[0] != filter->kernel_size[1]) {
        return option_refuse(problem, "kernel_size",
                             "a flow kernel has one dimension; give one number");
    }
    return true;
}

static bool check_taps(const struct filter_settings *filter, struct option_problem *problem)
{
    int cells = filter->width * filter->height;
    const char *frames = "";
    if (filter->dims == 3) {
        cells *= 3;
        frames = " x 3 frames";
    }
    if (cells > FILTER_MAX_TAPS) {
        return option_refuse(problem, "width",
                             "a kernel of %d x %d%s has %d taps, and the limit is %d; use a "
                             "smaller one, or a row and then a column",
                             filter->width, filter->height, frames, cells, FILTER_MAX_TAPS);
    }
    if (filter->taps.count != cells) {
        return option_refuse(problem, filter->taps.count ? "taps" : "width",
                             "a kernel of %d x %d%s needs %d taps, row by row, but has %d",
                             filter->width, filter->height, frames, cells, filter->taps.count);
    }
    for (int i = 0; i < cells; i++) {
        if (filter->taps.items[i] != 0) {
            return true;
        }
    }
    return option_refuse(problem, "taps", "every tap is 0; at least one must not be");
}

static bool check_stencil(const struct filter_settings *filter, struct option_problem *problem)
{
    if (!filter->width && !filter->height && !filter->taps.count) {
        if (filter->element >= 0 || filter->type != FILTER_CONVOLVE) {
            return true;
        }
        return option_refuse(problem, "type",
                             "convolve needs a kernel; give width, height and taps, or an element");
    }
    if (filter->element >= 0) {
        return option_refuse(problem, "element",
                             "give either an element or width, height and taps, not both");
    }
    if (!filter->width || !filter->height) {
        const char *key = filter->taps.count ? "taps" : "type";
        const char *missing = filter->width ? "height" : "width";
        return option_refuse(problem, key,
                             "%s is missing; a kernel of your own needs width, height and taps",
                             missing);
    }
    return check_taps(filter, problem);
}

static bool check(const void *settings, struct option_problem *problem)
{
    const struct filter_settings *filter = settings;
    if (1 << filter->type & STENCIL) {
        return check_stencil(filter, problem);
    }
    if (filter->type == FILTER_THRESHOLD) {
        return true;
    }
    return check_gaussians(filter, problem);
}

static const char *const types[] = {"gauss",  "dog",  "convolve", "flow",      "erode",
                                    "dilate", "open", "close",    "threshold", NULL};
static const char *const axes[] = {"x", "y", NULL};
static const char *const directions[] = {"along", "across", NULL};
static const char *const levels[] = {"otsu", NULL};

static const struct option_spec tap = {
    .type = OPTION_REAL, .size = sizeof(double), .min = -1e6, .max = 1e6};

#define KEY(member, kind) OPTION(struct filter_settings, member, kind)

static const struct option_spec options[] = {
    {KEY(type, CHOICE), .choices = types, .required = true, .help = "Which filter this is."},
    {KEY(sigma, REAL), .variants = GAUSS | FLOW, .initial = 1, .min = 0.1, .max = 100,
     .help = "The Gaussian's standard deviation, in pixels."},
    {KEY(sigma_a, REAL), .variants = DOG | FLOW, .min = 0.1, .max = 100,
     .help = "The sigma of the Gaussian that is added. If not set, it is sigma_b / 1.6, or else "
             "1 (`sigma` in a flow filter)."},
    {KEY(sigma_b, REAL), .variants = DOG | FLOW, .min = 0.1, .max = 100,
     .help = "The sigma of the Gaussian that is subtracted; 1.6 times sigma_a if not set."},
    {KEY(sensitivity, REAL), .variants = DOG | FLOW, .initial = -1, .min = 0, .max = 100,
     .help = "The weight of the Gaussian that is subtracted; 1 if not set."},
    {KEY(kernel_size, PAIR), .variants = GAUSS | DOG | FLOW, .min = 3, .max = TAPS_MAX_SIZE,
     .odd = true,
     .help = "The kernel's width and height; one number for a flow filter. If not set, it is "
             "what the larger sigma needs. A sigma above 16.9 needs it set."},
    {KEY(axis, CHOICE), .variants = DOG, .choices = axes, .initial = -1,
     .help = "Filter along this axis alone; along both if not set."},
    {KEY(direction, CHOICE), .variants = FLOW, .choices = directions,
     .help = "Which way to walk, relative to the edges."},
    {KEY(tensor_sigma, REAL), .variants = FLOW, .min = 0.5, .max = 16,
     .help = "The sigma of the blur that averages the edges' direction. If not set, it is "
             "`sigma` (or sigma_a), and at least 2."},
    {KEY(element, CHOICE), .variants = STENCIL, .choices = element_names, .initial = -1,
     .help = "A ready-made kernel, three cells on each side. Morphology uses \"cube\" if it is "
             "given no kernel."},
    {KEY(width, INT), .variants = STENCIL, .min = 1, .max = TAPS_MAX_SIZE, .odd = true,
     .help = "The width of your own kernel."},
    {KEY(height, INT), .variants = STENCIL, .min = 1, .max = TAPS_MAX_SIZE, .odd = true,
     .help = "The height of your own kernel."},
    {KEY(taps, LIST), OPTION_ITEMS(struct tap_list, &tap), .variants = STENCIL,
     .help = "Your own kernel, row by row."},
    {KEY(dims, INT), .variants = STENCIL, .initial = 2, .min = 2, .max = 3,
     .help = "3 makes time the third axis."},
    {KEY(iterations, INT), .variants = MORPHOLOGY, .initial = 1, .min = 1,
     .max = FILTER_MAX_ITERATIONS, .help = "How many times to erode or dilate."},
    {KEY(level, REAL), .variants = 1 << FILTER_THRESHOLD, .choices = levels,
     .initial = FILTER_LEVEL_OTSU, .min = 0, .max = 1,
     .help = "What a pixel must be above to become 1. \"otsu\" chooses it for each frame."},
    {KEY(work_group, PAIR), .min = 1, .max = 4096,
     .help = "The work-group size of its tile kernels; setting it selects them."},
};

static const struct option_table table = {OPTION_TABLE(options), .check = check};

const struct option_spec filter_option = {
    .type = OPTION_GROUP, .size = sizeof(struct filter_settings), .table = &table};
