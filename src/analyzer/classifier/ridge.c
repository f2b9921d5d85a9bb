#include "analyzer/classifier/ridge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Products are summed in integers, a block of examples at a time, which is exact and vectorises.
enum { BLOCK_EXAMPLES = 32, BLOCK_ROWS = BLOCK_EXAMPLES * EXAMPLE_VIEWS };

// The scores are stretched until the classes' means are 1 apart, but by no more than this: classes
// that look the same must stay in doubt.
static const double LARGEST_STRETCH = 50;

struct regression {
    int counts[MAX_CLASSES], classes;         // `classes` counts those that have examples
    double means[MAX_CLASSES][FEATURE_COUNT]; // less `centre`, once that is known
    double centre[FEATURE_COUNT];
    double matrix[FEATURE_COUNT][FEATURE_COUNT]; // the lower triangle
    int16_t block[FEATURE_COUNT][BLOCK_ROWS];
};

// Few examples say little of how a class varies, so they are trusted less. Many of one class do not
// make up for few of another, and so no class counts for more than twice the smallest. The result
// is in the features' units, squared.
static double penalty(const struct regression *fit)
{
    int fewest = MAX_EXAMPLES;
    for (int class = 0; class < MAX_CLASSES; class ++) {
        if (fit->counts[class] > 0) {
            fewest = MIN(fewest, fit->counts[class]);
        }
    }
    int count = 0;
    for (int class = 0; class < MAX_CLASSES; class ++) {
        count += MIN(fit->counts[class], 2 * fewest);
    }
    return 256 * 256 * fmin(0.02 + 2.0 / count, 0.25);
}

// Adds examples of one class to the means and the products.
static void add_block(struct regression *fit, const struct example *const *examples, int count)
{
    const int class = examples[0]->class;
    const double share = 1.0 / (fit->counts[class] * EXAMPLE_VIEWS);
    memset(fit->block, 0, sizeof fit->block);
    for (int row = 0; row < count * EXAMPLE_VIEWS; row++) {
        const int16_t *values = examples[row / EXAMPLE_VIEWS]->views[row % EXAMPLE_VIEWS].values;
        for (int i = 0; i < FEATURE_COUNT; i++) {
            fit->block[i][row] = values[i];
            fit->means[class][i] += share * values[i];
        }
    }
    const double weight = share / fit->classes;
    for (int i = 0; i < FEATURE_COUNT; i++) {
        for (int j = 0; j <= i; j++) {
            int32_t sum = 0;
            for (int row = 0; row < BLOCK_ROWS; row++) {
                sum += fit->block[i][row] * fit->block[j][row];
            }
            fit->matrix[i][j] += weight * sum;
        }
    }
}

// Turns the products into a covariance, and adds the penalty.
static void centre(struct regression *fit, double diagonal)
{
    for (int i = 0; i < FEATURE_COUNT; i++) {
        for (int class = 0; class < MAX_CLASSES; class ++) {
            fit->centre[i] += fit->means[class][i] / fit->classes;
        }
        for (int class = 0; class < MAX_CLASSES; class ++) {
            if (fit->counts[class] > 0) {
                fit->means[class][i] -= fit->centre[i];
            }
        }
        for (int j = 0; j <= i; j++) {
            fit->matrix[i][j] -= fit->centre[i] * fit->centre[j];
        }
        fit->matrix[i][i] += diagonal;
    }
}

static double dot(const double *a, const double *b, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

// Cholesky's factorisation, in place. The penalty keeps each root real.
static void factorise(struct regression *fit)
{
    for (int i = 0; i < FEATURE_COUNT; i++) {
        double *row = fit->matrix[i];
        for (int j = 0; j <= i; j++) {
            const double rest = row[j] - dot(row, fit->matrix[j], j);
            if (j < i) {
                row[j] = rest / fit->matrix[j][j];
            } else {
                row[j] = sqrt(rest);
            }
        }
    }
}

static void solve(const struct regression *fit, int class, double weights[FEATURE_COUNT])
{
    for (int i = 0; i < FEATURE_COUNT; i++) {
        const double *row = fit->matrix[i];
        weights[i] = (fit->means[class][i] / fit->classes - dot(row, weights, i)) / row[i];
    }
    for (int i = FEATURE_COUNT - 1; i >= 0; i--) {
        weights[i] /= fit->matrix[i][i];
        for (int j = 0; j < i; j++) {
            weights[j] -= fit->matrix[i][j] * weights[i];
        }
    }
}

bool ridge_fit(struct ridge *ridge, const struct example *const *examples, int count)
{
    struct regression *fit = calloc(1, sizeof *fit);
    if (!fit) {
        return false;
    }
    for (int i = 0; i < count; i++) {
        const int class = examples[i]->class;
        if (fit->counts[class] == 0) {
            fit->classes++;
        }
        fit->counts[class]++;
    }
    for (int first = 0, end = 1; first < count; end++) {
        if (end == count || end - first == BLOCK_EXAMPLES ||
            examples[end]->class != examples[first]->class) {
            add_block(fit, examples + first, end - first);
            first = end;
        }
    }
    centre(fit, penalty(fit));
    factorise(fit);

    double weights[MAX_CLASSES][FEATURE_COUNT];
    double separation = 0;
    for (int class = 0; class < MAX_CLASSES; class ++) {
        solve(fit, class, weights[class]);
        separation += dot(weights[class], fit->means[class], FEATURE_COUNT) / (fit->classes - 1);
    }
    const double stretch = 1 / fmax(separation, 1 / LARGEST_STRETCH);
    for (int class = 0; class < MAX_CLASSES; class ++) {
        for (int i = 0; i < FEATURE_COUNT; i++) {
            ridge->weights[class][i] = (float)(stretch * weights[class][i]);
        }
        ridge->biases[class] =
            (float)(1.0 / fit->classes - stretch * dot(weights[class], fit->centre, FEATURE_COUNT));
    }
    free(fit);
    return true;
}

float ridge_score(const struct ridge *ridge, int class, const struct features *features)
{
    float score = ridge->biases[class];
    for (int i = 0; i < FEATURE_COUNT; i++) {
        score += ridge->weights[class][i] * (float)features->values[i];
    }
    return score;
}
