// Chooses and opens an OpenCL device.
#pragma once

#include "base/error.h"
#include "base/option.h"

#include <stdint.h>
#include <stdio.h>

enum gpu_storage { STORAGE_AUTO, STORAGE_IMAGE, STORAGE_BUFFER };
enum gpu_family { FAMILY_AUTO, FAMILY_TILE, FAMILY_STRIP };

struct gpu_settings {
    char device[OPTION_TEXT_SIZE];
    int storage; // enum gpu_storage
    int kernels; // enum gpu_family
    int strip_width;
    bool zero_copy; // import the driver's DMA buffers; the source must export them
    bool self_test;
};

extern const struct option_table gpu_options;

struct gpu_traits {
    char name[256];
    bool cpu;
    bool likes_strips;  // a CPU whose driver does not compile as for a GPU
    bool shares_memory; // with the host
    bool images;
    bool fuses_products; // fma() is one instruction
    int compute_units;
    size_t max_group;
    size_t max_group_sides[2];
    uint64_t local_bytes;
    uint64_t max_buffer_bytes;
    size_t max_image_sides[2];
};

struct gpu;

// Sets the drivers' environment variables, once; gpu_open() does so too. Call one of them before
// starting any thread, since a thread that reads the environment while it grows can crash.
void gpu_set_environment(void);

// Each thread may use a device of its own.
struct gpu *gpu_open(const struct gpu_settings *settings, struct error *error);
// Every plan on the device must be freed first. Takes NULL.
void gpu_close(struct gpu *gpu);
const struct gpu_traits *gpu_traits(const struct gpu *gpu);
// The settings that it was opened with.
const struct gpu_settings *gpu_opened_with(const struct gpu *gpu);

enum { GPU_MAX_DEVICES = 32 };

// Finds the usable devices that a value of opencl.device matches. Returns how many.
int gpu_find(const char *wanted, struct gpu_traits found[GPU_MAX_DEVICES]);

// Lists every device for people, with the reason for any that cannot be used. `test` is called for
// each of the others: it prints its own lines, and returns whether the device may be used.
void gpu_probe(FILE *out, bool (*test)(const void *context, const struct gpu_traits *device),
               const void *context);
