#include "model/ellipse.h"

#include <math.h>

// How strongly the fit is pulled towards a circle. Each point pulls with a strength of 1.
static const double ROUNDNESS = 0.3;
// With this, one axis is twice as long as the other.
static const double MOST_SQUASH = 0.35;

// To the first order, the logarithm of an ellipse's radius at the angle a is
// size + squash[0] cos 2a + squash[1] sin 2a. That makes the fit a linear regression.
struct ellipse_terms {
    double size;
    double squash[2];
};

static struct ellipse_terms regress(const double offsets[4][2])
{
    double logarithms[4];
    double waves[4][2];
    double mean_logarithm = 0;
    double mean_wave[2] = {0, 0};
    for (int i = 0; i < 4; i++) {
        const double angle = atan2(offsets[i][1], offsets[i][0]);
        logarithms[i] = log(hypot(offsets[i][0], offsets[i][1]));
        waves[i][0] = cos(2 * angle);
        waves[i][1] = sin(2 * angle);
        mean_logarithm += logarithms[i] / 4;
        mean_wave[0] += waves[i][0] / 4;
        mean_wave[1] += waves[i][1] / 4;
    }
    double cos_cos = ROUNDNESS;
    double sin_sin = ROUNDNESS;
    double cos_sin = 0;
    double cos_log = 0;
    double sin_log = 0;
    for (int i = 0; i < 4; i++) {
        const double cosine = waves[i][0] - mean_wave[0];
        const double sine = waves[i][1] - mean_wave[1];
        cos_cos += cosine * cosine;
        sin_sin += sine * sine;
        cos_sin += cosine * sine;
        cos_log += cosine * (logarithms[i] - mean_logarithm);
        sin_log += sine * (logarithms[i] - mean_logarithm);
    }
    const double determinant = cos_cos * sin_sin - cos_sin * cos_sin;
    const double first = (cos_log * sin_sin - sin_log * cos_sin) / determinant;
    const double second = (sin_log * cos_cos - cos_log * cos_sin) / determinant;
    const double size = mean_logarithm - first * mean_wave[0] - second * mean_wave[1];
    return (struct ellipse_terms){size, {first, second}};
}

struct ellipse ellipse_fit(const double centre[2], const double points[4][2], int width, int height)
{
    double offsets[4][2];
    for (int i = 0; i < 4; i++) {
        offsets[i][0] = (points[i][0] - centre[0]) * width;
        offsets[i][1] = (points[i][1] - centre[1]) * height;
    }
    const struct ellipse_terms terms = regress(offsets);
    const double squash = fmin(hypot(terms.squash[0], terms.squash[1]), MOST_SQUASH);
    const double twice_long_axis = atan2(terms.squash[1], terms.squash[0]);
    const double mean = exp(terms.size) * cosh(squash);
    const double stretch = exp(terms.size) * sinh(squash) * cos(twice_long_axis);
    const double shear = exp(terms.size) * sinh(squash) * sin(twice_long_axis);
    return (struct ellipse){
        .centre = {centre[0], centre[1]},
        .right = {(mean + stretch) / width, shear / height},
        .down = {shear / width, (mean - stretch) / height},
        .least_radius = exp(terms.size - squash),
    };
}

void ellipse_to_frame(const struct ellipse *ellipse, const double on_circle[2], double point[2])
{
    for (int axis = 0; axis < 2; axis++) {
        point[axis] = ellipse->centre[axis] + on_circle[0] * ellipse->right[axis] +
                      on_circle[1] * ellipse->down[axis];
    }
}

void ellipse_from_frame(const struct ellipse *ellipse, const double point[2], double on_circle[2])
{
    const double *right = ellipse->right;
    const double *down = ellipse->down;
    const double x = point[0] - ellipse->centre[0];
    const double y = point[1] - ellipse->centre[1];
    const double determinant = right[0] * down[1] - right[1] * down[0];
    on_circle[0] = (x * down[1] - y * down[0]) / determinant;
    on_circle[1] = (y * right[0] - x * right[1]) / determinant;
}
