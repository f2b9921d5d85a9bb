#include "ref/filters.h"

#include "model/element.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct kernel {
    int width, height, frames;
    double *taps;
};

enum operation { SUM, MINIMUM, MAXIMUM };

int ref_grey(double value)
{
    return value > 0 ? (int)lround(fmin(value, 1) * 255) : 0;
}

static double *doubles(size_t count)
{
    double *values = calloc(count, sizeof *values);
    if (!values) {
        abort();
    }
    return values;
}

static size_t length(const struct clip *clip)
{
    return (size_t)clip->width * clip->height * clip->frames;
}

static struct clip copy_of(const struct clip *clip)
{
    struct clip copy = *clip;
    copy.values = memcpy(doubles(length(clip)), clip->values, length(clip) * sizeof(double));
    return copy;
}

static double at(const struct clip *clip, int x, int y, int frame)
{
    const int row = MAX(frame, 0) * clip->height + CLAMP(y, 0, clip->height - 1);
    return clip->values[row * clip->width + CLAMP(x, 0, clip->width - 1)];
}

static void apply(const struct kernel *kernel, enum operation operation, double offset,
                  const struct clip *clip)
{
    const struct clip in = copy_of(clip);
    EACH_PIXEL (clip, i, x, y, frame) {
        double result = operation == SUM ? offset : NAN;
        EACH_PIXEL (kernel, k, u, v, age) {
            if (kernel->taps[k] != 0) {
                const double value = at(&in, x + u - kernel->width / 2, y + v - kernel->height / 2,
                                        frame + age + 1 - kernel->frames);
                result = operation == SUM       ? result + kernel->taps[k] * value
                         : operation == MINIMUM ? fmin(result, value)
                                                : fmax(result, value);
            }
        }
        clip->values[i] = result;
    }
    free(in.values);
}

static void add_gaussian(const struct kernel *kernel, double sigma, double weight)
{
    double sum = 0;
    for (int pass = 0; pass < 2; pass++) {
        EACH_PIXEL (kernel, k, u, v, age) {
            const int dx = u - kernel->width / 2;
            const int dy = v - kernel->height / 2;
            const double tap = exp(-(dx * dx + dy * dy) / (2 * sigma * sigma));
            sum += pass ? 0 : tap;
            kernel->taps[k] += pass ? weight * tap / sum : 0;
        }
    }
}

// The caller frees the taps.
static struct kernel gaussians_kernel(const struct filter_gaussians *gaussians)
{
    struct kernel kernel = {2 * gaussians->radius[0] + 1, 2 * gaussians->radius[1] + 1, 1, NULL};
    const int count = kernel.width * kernel.height;
    kernel.taps = doubles(count);
    add_gaussian(&kernel, gaussians->sigma_a, 1);
    if (gaussians->difference) {
        add_gaussian(&kernel, gaussians->sigma_b, -gaussians->sensitivity);
        double sum = 0;
        for (int i = 0; i < count; i++) {
            sum += kernel.taps[i];
        }
        for (int i = 0; i < count; i++) {
            kernel.taps[i] -= sum / count;
        }
    }
    return kernel;
}

static void apply_gaussians(const struct filter_gaussians *gaussians, const struct clip *clip)
{
    const struct kernel kernel = gaussians_kernel(gaussians);
    apply(&kernel, SUM, gaussians->difference ? 0.5 : 0, clip);
    free(kernel.taps);
}

static void apply_stencil(const struct filter_settings *filter, enum operation operation,
                          const struct clip *clip)
{
    struct tap_list taps = filter->taps;
    struct kernel kernel = {filter->width, filter->height, filter->dims == 3 ? 3 : 1, taps.items};
    if (!taps.count) {
        kernel.width = kernel.height = 3;
        element_weights(MAX(filter->element, ELEMENT_CUBE), filter->dims, kernel.taps);
    }
    for (int i = 0; i < filter->iterations; i++) {
        apply(&kernel, operation, 0, clip);
    }
}

// The angle of the structure tensor's major eigenvector, or NAN where none stands out.
static struct clip gradient_angles(const struct clip *clip, double sigma)
{
    double sobel[2][9] = {{-1, 0, 1, -2, 0, 2, -1, 0, 1}, {-1, -2, -1, 0, 0, 0, 1, 2, 1}};
    const struct clip gradients[2] = {copy_of(clip), copy_of(clip)};
    for (int axis = 0; axis < 2; axis++) {
        apply(&(struct kernel){3, 3, 1, sobel[axis]}, SUM, 0, &gradients[axis]);
    }
    const int radius = (int)ceil(sigma * sqrt(2 * log(1000)));
    const struct clip tensor[3] = {copy_of(clip), copy_of(clip), copy_of(clip)}; // xx, xy, yy
    for (int part = 0; part < 3; part++) {
        for (size_t i = 0; i < length(clip); i++) {
            tensor[part].values[i] = gradients[part > 1].values[i] * gradients[part > 0].values[i];
        }
        apply_gaussians(&(struct filter_gaussians){.sigma_a = sigma, .radius = {radius, radius}},
                        &tensor[part]);
    }
    for (size_t i = 0; i < length(clip); i++) {
        const double a = tensor[0].values[i] - tensor[2].values[i];
        const double b = 2 * tensor[1].values[i];
        const bool clear = hypot(a, b) > 0.002 * (tensor[0].values[i] + tensor[2].values[i]);
        gradients[0].values[i] = clear ? atan2(b, a) / 2 : NAN;
    }
    free(gradients[1].values);
    for (int part = 0; part < 3; part++) {
        free(tensor[part].values);
    }
    return gradients[0];
}

static double between(const struct clip *clip, double x, double y, int frame)
{
    double sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        const int u = (int)floor(x) + corner % 2;
        const int v = (int)floor(y) + corner / 2;
        sum += (1 - fabs(x - u)) * (1 - fabs(y - v)) * at(clip, u, v, frame);
    }
    return sum;
}

// One side of the walk. `turn` is from the gradient to the first step.
static double walk(const struct clip *in, const struct clip *angles, const struct kernel *kernel,
                   double x, double y, int frame, double turn)
{
    const double doubt = 1e-4;
    const int radius = kernel->width / 2;
    double sum = 0;
    double heading = at(angles, (int)x, (int)y, frame) + turn;
    for (int step = 1; step <= radius; step++) {
        const double next = at(angles, (int)lround(x), (int)lround(y), frame) + turn;
        const double agreement = cos(next - heading);
        if (!(fabs(agreement) > doubt) || fabs(x - round(x)) > 0.5 - doubt ||
            fabs(y - round(y)) > 0.5 - doubt) {
            return NAN;
        }
        heading = agreement > 0 ? next : next + M_PI;
        x += cos(heading);
        y += sin(heading);
        sum += kernel->taps[radius + step] * between(in, x, y, frame);
    }
    return sum;
}

static void apply_flow(const struct filter_settings *filter, const struct clip *clip)
{
    struct filter_gaussians gaussians = filter_gaussians(filter);
    gaussians.radius[1] = 0;
    const struct kernel kernel = gaussians_kernel(&gaussians);
    const struct clip in = copy_of(clip);
    const struct clip angles = gradient_angles(
        clip, filter->tensor_sigma > 0 ? filter->tensor_sigma : fmax(2, gaussians.sigma_a));
    const double turn = filter->direction == FLOW_ALONG ? M_PI_2 : 0;
    EACH_PIXEL (clip, i, x, y, frame) {
        clip->values[i] = (gaussians.difference ? 0.5 : 0) +
                          kernel.taps[kernel.width / 2] * in.values[i] +
                          walk(&in, &angles, &kernel, x, y, frame, turn) +
                          walk(&in, &angles, &kernel, x, y, frame, turn + M_PI);
    }
    free(kernel.taps);
    free(in.values);
    free(angles.values);
}

static int otsu_level(const double *values, int count)
{
    int best = 255;
    double best_variance = 0;
    for (int level = 0; level < 255; level++) {
        double sizes[2] = {0};
        double sums[2] = {0};
        for (int i = 0; i < count; i++) {
            const int grey = ref_grey(values[i]);
            sizes[grey > level]++;
            sums[grey > level] += grey;
        }
        const double gap = sums[1] / sizes[1] - sums[0] / sizes[0];
        if (sizes[0] * sizes[1] * gap * gap > best_variance) {
            best_variance = sizes[0] * sizes[1] * gap * gap;
            best = level;
        }
    }
    return best;
}

static void apply_threshold(double level, const struct clip *clip)
{
    const int area = clip->width * clip->height;
    for (double *frame = clip->values; frame < clip->values + length(clip); frame += area) {
        const int otsu = level == FILTER_LEVEL_OTSU ? otsu_level(frame, area) : -1;
        for (int i = 0; i < area; i++) {
            frame[i] = otsu < 0 ? frame[i] > level : ref_grey(frame[i]) > otsu;
        }
    }
}

void ref_filter(const struct filter_settings *filter, const struct clip *clip)
{
    const int type = filter->type;
    if (type == FILTER_GAUSS || type == FILTER_DOG) {
        const struct filter_gaussians gaussians = filter_gaussians(filter);
        apply_gaussians(&gaussians, clip);
    } else if (type == FILTER_FLOW) {
        apply_flow(filter, clip);
    } else if (type == FILTER_THRESHOLD) {
        apply_threshold(filter->level, clip);
    } else if (type == FILTER_CONVOLVE) {
        apply_stencil(filter, SUM, clip);
    } else {
        const bool erodes_first = type == FILTER_ERODE || type == FILTER_OPEN;
        apply_stencil(filter, erodes_first ? MINIMUM : MAXIMUM, clip);
        if (type == FILTER_OPEN || type == FILTER_CLOSE) {
            apply_stencil(filter, erodes_first ? MAXIMUM : MINIMUM, clip);
        }
    }
}
