#include "analyzer/readings/network.h"

#include "base/util.h"

#include <math.h>
#include <string.h>

enum {
    // In the file, a channel's scale is a fraction of this.
    SCALE_ONE = 1 << 24,
    // Values are clipped to this, which bounds every sum.
    MOST_VALUE = 32 * NETWORK_ONE - 1,
    // A window is padded to a multiple of this many values, which fill the widest vector.
    LANES = 16,
    // So many channels of two places are summed together, so that each load serves several sums.
    // Every layer's channels are a multiple of it.
    BLOCK = 4,
    MOST_CHANNELS = 128,
};

struct layer_shape {
    int channels, height, width;
};

struct network_layer {
    struct layer_shape input, output;
    int window_height, window_width;
    int stride, padding, dilation;
    int window_size, padded_size;
    // For each output channel. NEON and SSE2 both multiply and add 16-bit values in one
    // instruction.
    int32_t *biases;
    int fraction_bits; // of the biases and the weights
    int16_t *weights;
};

struct network {
    bool is_ring; // its input is one row, whose ends are joined
    int layer_count;
    struct network_layer *layers;
    int16_t *windows;   // of two places
    int16_t *values[2]; // the layers write to these in turn
};

// --- Loading

static int32_t read_integer(const uint8_t **bytes)
{
    uint32_t value = 0;
    for (int i = 0; i < 4; i++) {
        value |= (uint32_t)(*bytes)[i] << 8 * i;
    }
    *bytes += 4;
    return (int32_t)value;
}

static int output_size(const struct network_layer *layer, int input_size, int window_size)
{
    const int reach = layer->dilation * (window_size - 1) + 1;
    return (input_size + 2 * layer->padding - reach) / layer->stride + 1;
}

static void read_shape(struct network_layer *layer, bool is_ring, const uint8_t **bytes)
{
    layer->output.channels = read_integer(bytes);
    layer->window_height = read_integer(bytes);
    layer->window_width = read_integer(bytes);
    layer->stride = read_integer(bytes);
    layer->padding = read_integer(bytes);
    layer->dilation = read_integer(bytes);
    layer->window_size = layer->window_height * layer->window_width * layer->input.channels;
    layer->padded_size = round_up(layer->window_size, LANES);
    if (is_ring) {
        layer->output.height = 1;
        layer->output.width = layer->input.width;
    } else {
        layer->output.height = output_size(layer, layer->input.height, layer->window_height);
        layer->output.width = output_size(layer, layer->input.width, layer->window_width);
    }
}

// A layer as the file has it: weights of 8 bits, with a scale for each channel.
struct stored_layer {
    int32_t scales[MOST_CHANNELS], biases[MOST_CHANNELS];
    const int8_t *weights;
};

static double weight_at(const struct network_layer *layer, const struct stored_layer *stored,
                        int channel, int index)
{
    const double scale = (double)stored->scales[channel] / SCALE_ONE;
    return scale * stored->weights[channel * layer->window_size + index];
}

// As many as leave a weight within 16 bits and any sum within 32, with a bit to spare for rounding.
static int count_fraction_bits(const struct network_layer *layer, const struct stored_layer *stored)
{
    double room = INFINITY;
    for (int channel = 0; channel < layer->output.channels; channel++) {
        double largest_weight = 0;
        double largest_sum = fabs((double)stored->biases[channel]);
        for (int i = 0; i < layer->window_size; i++) {
            const double weight = fabs(weight_at(layer, stored, channel, i));
            largest_weight = MAX(largest_weight, weight);
            largest_sum += weight * MOST_VALUE;
        }
        room = fmin(room, fmin(INT16_MAX / largest_weight, INT32_MAX / largest_sum));
    }
    return ilogb(room) - 1;
}

static bool read_weights(struct network_layer *layer, const uint8_t **bytes, struct arena *arena)
{
    const int channels = layer->output.channels;
    struct stored_layer stored = {0};
    for (int channel = 0; channel < channels; channel++) {
        stored.scales[channel] = read_integer(bytes);
    }
    for (int channel = 0; channel < channels; channel++) {
        stored.biases[channel] = read_integer(bytes);
    }
    stored.weights = (const int8_t *)*bytes;
    *bytes += (size_t)channels * layer->window_size;

    layer->biases = arena_alloc(arena, channels * sizeof *layer->biases);
    layer->weights = arena_alloc(arena, sizeof *layer->weights * channels * layer->padded_size);
    if (arena->failed) {
        return false;
    }
    const int bits = count_fraction_bits(layer, &stored);
    layer->fraction_bits = bits;
    for (int channel = 0; channel < channels; channel++) {
        // The half rounds each sum to the nearest value.
        layer->biases[channel] = (int32_t)ldexp(stored.biases[channel] + 0.5, bits);
        for (int i = 0; i < layer->window_size; i++) {
            layer->weights[channel * layer->padded_size + i] =
                (int16_t)lround(weight_at(layer, &stored, channel, i) * (1 << bits));
        }
    }
    return true;
}

struct network *network_load(const uint8_t *weights, struct arena *arena)
{
    struct layer_shape shape;
    shape.channels = read_integer(&weights);
    shape.height = read_integer(&weights);
    shape.width = read_integer(&weights);
    const int layer_count = read_integer(&weights);
    struct network *network = arena_alloc(arena, sizeof *network);
    struct network_layer *layers = arena_alloc(arena, layer_count * sizeof *layers);
    if (arena->failed) {
        return NULL;
    }
    *network = (struct network){shape.height == 1, layer_count, .layers = layers};

    int largest_window = 0;
    int largest_output = 0;
    for (int i = 0; i < layer_count; i++) {
        layers[i].input = shape;
        read_shape(&layers[i], network->is_ring, &weights);
        if (!read_weights(&layers[i], &weights, arena)) {
            return NULL;
        }
        shape = layers[i].output;
        largest_window = MAX(largest_window, layers[i].padded_size);
        largest_output = MAX(largest_output, shape.channels * shape.height * shape.width);
    }
    network->windows = arena_alloc(arena, sizeof(int16_t) * 2 * largest_window);
    network->values[0] = arena_alloc(arena, largest_output * sizeof(int16_t));
    network->values[1] = arena_alloc(arena, largest_output * sizeof(int16_t));
    return arena->failed ? NULL : network;
}

// --- Running

// Copies the inputs that one place of the output depends on into one run of values.
static void gather_window(const struct network *network, const struct network_layer *layer,
                          const int16_t *input, int place, int16_t *window)
{
    const struct layer_shape *shape = &layer->input;
    const size_t place_bytes = shape->channels * sizeof *input;
    const int top = place / layer->output.width * layer->stride - layer->padding;
    const int left = place % layer->output.width * layer->stride - layer->padding;
    for (int down = 0; down < layer->window_height; down++) {
        for (int across = 0; across < layer->window_width; across++) {
            int y = top + down * layer->dilation;
            int x = left + across * layer->dilation;
            if (network->is_ring) {
                y = 0;
                x = (x + shape->width) % shape->width;
            }
            if (x >= 0 && x < shape->width && y >= 0 && y < shape->height) {
                memcpy(window, &input[(size_t)(y * shape->width + x) * shape->channels],
                       place_bytes);
            } else {
                memset(window, 0, place_bytes);
            }
            window += shape->channels;
        }
    }
}

// Nearly all the time is spent here. At -O2, gcc vectorises only a loop that it knows to have no
// remainder, so the length is written as a multiple of LANES.
static inline __attribute__((always_inline)) void
multiply_windows(const struct network_layer *layer, const int16_t *windows,
                 int32_t sums[2][MOST_CHANNELS])
{
    const size_t length = (size_t)(layer->padded_size / LANES) * LANES;
    for (int block = 0; block < layer->output.channels; block += BLOCK) {
        const int16_t *weights = &layer->weights[block * length];
        int32_t first[BLOCK] = {0};
        int32_t second[BLOCK] = {0};
        for (size_t i = 0; i < length; i++) {
#pragma GCC unroll 4
            for (size_t channel = 0; channel < BLOCK; channel++) {
                first[channel] += windows[i] * weights[channel * length + i];
                second[channel] += windows[length + i] * weights[channel * length + i];
            }
        }
        memcpy(&sums[0][block], first, sizeof first);
        memcpy(&sums[1][block], second, sizeof second);
    }
}

#ifdef __x86_64__
// The same code once more, for the wider vectors that nearly every PC has.
__attribute__((target("avx2"))) static void multiply_with_avx2(const struct network_layer *layer,
                                                               const int16_t *windows,
                                                               int32_t sums[2][MOST_CHANNELS])
{
    multiply_windows(layer, windows, sums);
}
#endif

static void multiply(const struct network_layer *layer, const int16_t *windows,
                     int32_t sums[2][MOST_CHANNELS])
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        multiply_with_avx2(layer, windows, sums);
        return;
    }
#endif
    multiply_windows(layer, windows, sums);
}

static void finish_place(const struct network_layer *layer, const int32_t *restrict sums,
                         int32_t least, int16_t *restrict output)
{
    const int channels = layer->output.channels / BLOCK * BLOCK;
    for (int i = 0; i < channels; i++) {
        const int32_t value = (sums[i] + layer->biases[i]) >> layer->fraction_bits;
        output[i] = (int16_t)CLAMP(value, least, MOST_VALUE);
    }
}

static void run_layer(const struct network *network, const struct network_layer *layer,
                      const int16_t *input, int32_t least, int16_t *output)
{
    const int places = layer->output.height * layer->output.width;
    int32_t sums[2][MOST_CHANNELS] = {0};
    for (int place = 0; place < places; place += 2) {
        const int count = MIN(places - place, 2);
        for (int i = 0; i < count; i++) {
            gather_window(network, layer, input, place + i,
                          &network->windows[(size_t)i * layer->padded_size]);
        }
        multiply(layer, network->windows, sums);
        for (int i = 0; i < count; i++) {
            finish_place(layer, sums[i], least, output);
            output += layer->output.channels;
        }
    }
}

const int16_t *network_run(struct network *network, const int16_t *input)
{
    for (int i = 0; i < network->layer_count; i++) {
        // Every layer but the last is rectified.
        const int32_t least = i + 1 < network->layer_count ? 0 : -MOST_VALUE;
        run_layer(network, &network->layers[i], input, least, network->values[i % 2]);
        input = network->values[i % 2];
    }
    return input;
}
