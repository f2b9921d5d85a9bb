// A network's numbers are exact, so they are the same on every processor.
#include "analyzer/readings/network.h"
#include "support/measure.h"

#include <math.h>

enum { INPUTS = 3, OUTPUTS = 8, WIDTH = 9, MOST_HEIGHT = 5, WINDOW = 3 };
// A weight is a byte over this, which makes each channel's scale a power of two.
enum { WEIGHT_ONE = 256 };

// The file of a network of one layer, in the order of docs/development/readings.md.
struct layer_file {
    int32_t inputs, height, width, layer_count;
    int32_t outputs, window_height, window_width, stride, padding, dilation;
    int32_t scales[OUTPUTS], biases[OUTPUTS];
    int8_t weights[OUTPUTS * WINDOW * WINDOW * INPUTS];
};

static int convolve(const struct layer_file *file, int16_t input[MOST_HEIGHT][WIDTH][INPUTS],
                    int row, int column, int output)
{
    const bool is_ring = file->height == 1;
    const int8_t *weights = &file->weights[(size_t)output * file->window_height * WINDOW * INPUTS];
    double sum = 0;
    for (int tap = 0; tap < file->window_height * WINDOW; tap++, weights += INPUTS) {
        int y = row * file->stride - file->padding + tap / WINDOW * file->dilation;
        int x = column * file->stride - file->padding + tap % WINDOW * file->dilation;
        if (is_ring) {
            y = 0;
            x = (x + WIDTH) % WIDTH;
        }
        for (int i = 0; i < INPUTS && y >= 0 && y < file->height && x >= 0 && x < WIDTH; i++) {
            sum += weights[i] * input[y][x][i];
        }
    }
    return (int)floor(sum / WEIGHT_ONE + file->biases[output] + 0.5);
}

static void expect_convolution(struct layer_file file, int rows, int columns)
{
    uint32_t seed = 1;
    for (int output = 0; output < OUTPUTS; output++) {
        file.scales[output] = (1 << 24) / WEIGHT_ONE;
        file.biases[output] = random_between(&seed, -500, 500);
    }
    for (size_t i = 0; i < sizeof file.weights; i++) {
        file.weights[i] = (int8_t)random_between(&seed, -127, 127);
    }
    int16_t input[MOST_HEIGHT][WIDTH][INPUTS];
    for (int i = 0; i < MOST_HEIGHT * WIDTH * INPUTS; i++) {
        input[i / INPUTS / WIDTH][i / INPUTS % WIDTH][i % INPUTS] =
            (int16_t)random_between(&seed, -1000, 1000);
    }

    struct arena arena = {0};
    struct network *network = network_load((const uint8_t *)&file, &arena);
    const int16_t *values = network_run(network, (const int16_t *)input);
    for (int place = 0; place < rows * columns; place++) {
        for (int output = 0; output < OUTPUTS; output++) {
            assert_int_equal(*values++,
                             convolve(&file, input, place / columns, place % columns, output));
        }
    }
    arena_free(&arena);
}

static void a_picture_is_padded_with_zeros(void **state)
{
    (void)state;
    const struct layer_file file = {INPUTS,       MOST_HEIGHT,  WIDTH,  1,
                                    OUTPUTS,      WINDOW,       WINDOW, .stride = 2,
                                    .padding = 1, .dilation = 1};
    expect_convolution(file, 3, 5);
}

static void a_ring_has_its_ends_joined(void **state)
{
    (void)state;
    const struct layer_file file = {
        INPUTS, 1, WIDTH, 1, OUTPUTS, 1, WINDOW, .stride = 1, .padding = 2, .dilation = 2};
    expect_convolution(file, 1, WIDTH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_picture_is_padded_with_zeros),
        cmocka_unit_test(a_ring_has_its_ends_joined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
