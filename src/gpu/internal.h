// What the files of src/gpu share. Nothing else includes this, or sees OpenCL.
#pragma once

#include "gpu/cache.h"
#include "gpu/run.h"

#include <CL/cl.h>
#include <glob.h>
#include <limits.h>

enum { GPU_LONGEST_TEXT = 16 * KIB }; // bytes in a driver's answer to a query
enum { PIXELS_PER_TEXEL = 4 };        // an 8-bit plane is stored as an RGBA image

struct gpu_candidate {
    cl_platform_id platform;
    cl_device_id device;
    struct gpu_traits traits;
    char platform_name[128];
    char driver[512]; // Qualcomm's runs to 200 characters, and ends with the compiler's version
    const char *rejection; // why it cannot be used, or NULL
};

struct gpu_survey {
    struct gpu_candidate candidates[GPU_MAX_DEVICES];
    int count;
    char advice[512]; // what may be hiding a device
};

void gpu_survey(struct gpu_survey *survey);

struct gpu {
    struct gpu *next_open;
    struct gpu_settings settings;
    struct gpu_candidate chosen;
    cl_context context;
    cl_command_queue queue;
    cl_command_queue upload_queue; // only on a device with memory of its own
    cl_command_queue second_queue; // on such a device, and on a CPU with several cores
    size_t default_group;          // in work-items; it shrinks to what every kernel allows
    uint64_t identity;             // a hash of all that a binary depends on, besides its text
    enum gpu_programs source;
    bool lacks_programs;
    bool logged_source_only;
    uint64_t wanted_programs;         // a hash of the set that the last plan needed
    void (*on_progress)(int percent); // or NULL
    struct built_program *programs;
    struct arena arena;
};

// Gives the drivers their environment and their folder. Call it before any OpenCL function.
bool gpu_prepare_drivers(struct error *error);
// Chooses the cache's folder, for gpu_set_environment(). Returns where the driver is to keep its
// files, or NULL.
const char *gpu_cache_locate(void);
// Makes that folder again if it has gone.
bool gpu_cache_open(struct error *error);
// NULL in a process that stores no programs.
const char *gpu_cache_build_dir(void);
// Takes a flock() on a folder in the cache. Returns the descriptor that holds it, or -1.
int gpu_cache_lock(const char *name, int how);
// The caller calls globfree().
void gpu_cache_list(const char *parent, const char *pattern, glob_t *found);
// Removes a file, or a folder with all in it.
void gpu_cache_remove(const char *path);

enum gpu_stored {
    STORED_NOTHING,
    STORED_BINARY,
    STORED_REFUSED,     // an intact binary that the driver refuses
    STORED_SOURCE_ONLY, // it has been tested, but the driver builds it only from its source
};

// Sets `program` for STORED_BINARY. `options` are those that it was built with.
enum gpu_stored gpu_cache_load(const struct gpu *gpu, uint64_t key, const char *options,
                               cl_program *program);
void gpu_cache_forget(uint64_t key);
void gpu_cache_mark_source_only(uint64_t key);
bool gpu_cache_store(uint64_t key, cl_program program, struct error *error);

// It is built when the plan is sealed, since its launches are part of its key.
struct gpu_program {
    const char *path;
    const char *defines;
    struct gpu_style style;
    uint64_t launches; // a hash of the set of its launches
    uint64_t key;      // 0 until the plan is sealed
    cl_program handle;
};

// Whether a program's kernels become ordinary functions, as cl/arch/pocl.cl describes.
bool gpu_outlines(const struct gpu_plan *plan, const struct gpu_style *style);
// Such a program's source, with a kernel for each function that the plan launches. The caller frees
// it. NULL if memory is short.
char *gpu_outline(const struct gpu_plan *plan, const struct gpu_program *program,
                  const char *source);

// What names it in the cache.
uint64_t gpu_program_key(const struct gpu_plan *plan, const struct gpu_program *program);
// The caller releases it. NULL after a failure.
cl_program gpu_load_or_compile(struct gpu_plan *plan, const struct gpu_program *program);
// Builds each program once for a device, however many have that open.
bool gpu_build_program(struct gpu_plan *plan, struct gpu_program *program);

// Sets `context`, to that of whoever else has the device open if there is one.
cl_int gpu_take_context(struct gpu *gpu);
// Releases its programs. Returns whether it was the context's last user, and so must release that.
bool gpu_leave_context(struct gpu *gpu);

// Handles are made when the plan is sealed, since scratch and results grow until then.
struct gpu_memory {
    struct gpu_memory *next;
    const char *label;
    size_t bytes;
    size_t image_width; // in texels; 0 for a buffer
    bool scratch;
    cl_mem handle;
    void *mapped; // if it is pinned host memory
};

// Zeroed host memory for the device to copy into. NULL after a failure.
void *gpu_read_target(struct gpu_plan *plan, size_t bytes);
void gpu_create_memory(struct gpu_plan *plan);
void gpu_release_memory(struct gpu_plan *plan);
cl_int gpu_enqueue_clear(cl_command_queue queue, const struct gpu_memory *memory);
cl_int gpu_results_read(const struct gpu_plan *plan);
// After that read has finished: publishes the words, and moves on to a zeroed block.
void gpu_results_turn(struct gpu_plan *plan);

struct gpu_step {
    struct gpu_step *next;
    enum { STEP_LAUNCH, STEP_CLEAR, STEP_READ, STEP_WRITE } kind;
    enum gpu_when when;
    const char *stage;
    int every;
    enum gpu_queue queue;

    struct gpu_program *program;
    const char *kernel_name;
    uint64_t variant; // a hash of what PoCL compiles anew for
    cl_kernel kernel;
    size_t global[2], local[2];
    struct gpu_argument *arguments;
    size_t argument_count;

    struct gpu_memory *memory;
    void *host;
    size_t bytes;
};

// Some drivers compile when a program is built, and others at a kernel's first launch, so each of
// those counts as half of the work.
enum gpu_phase { GPU_BUILDING, GPU_LAUNCHING };

void gpu_note_progress(const struct gpu_plan *plan, enum gpu_phase phase,
                       const struct gpu_step *done);
void gpu_create_kernels(struct gpu_plan *plan);
// Sets the kernels' arguments that never change.
void gpu_bind_steps(struct gpu_plan *plan);
// Reorders the steps so that two queues are fed in turn, for a device on which a launch takes about
// as long as a kernel.
void gpu_alternate_queues(struct gpu_plan *plan);
cl_int gpu_enqueue_step(struct gpu_plan *plan, cl_command_queue queue, const struct gpu_step *step);

// The two calls around the kernels that read an imported buffer. NULL where none is needed.
typedef cl_int (*gpu_handover)(cl_command_queue, cl_uint, const cl_mem *, cl_uint, const cl_event *,
                               cl_event *);
struct gpu_import {
    cl_mem handle;
    gpu_handover acquire, release;
};

// Leaves the handle NULL if the driver cannot import a DMA buffer.
struct gpu_import gpu_import(const struct gpu *gpu, const struct capture_buffer *buffer,
                             size_t frame_bytes);

// How frames reach the device. Two slots take turns, so that one fills while the other is read.
struct gpu_uploader {
    size_t bytes;
    struct gpu_memory *replacement; // that later steps read instead, or NULL
    int plane_stride;               // if not 0, frames are uploaded as planes
    struct staging_slot {
        cl_mem staging;
        uint8_t *mapped;
        struct gpu_memory *copy; // in the device's own memory, if it has any
    } slots[2];
    int turn;
    struct driver_buffer {
        struct gpu_import import;
        cl_mem wrapped;
    } buffers[CAPTURE_MAX_BUFFERS];

    struct gpu_memory frame; // the one that the kernels read

    // The frame uploaded last, and the one that is being measured.
    struct upload {
        cl_mem handle;
        struct staging_slot *unmapped;
        const struct gpu_import *imported;
    } latest, measured;
    bool upload_queued;
    bool keeps_frames; // the host reads a frame again after the device has
};

void gpu_uploader_create(struct gpu_plan *plan);
void gpu_uploader_release(struct gpu_plan *plan);
cl_int gpu_uploader_take(struct gpu_plan *plan, const struct frame *frame);
cl_int gpu_uploader_before_kernels(struct gpu_plan *plan);
cl_int gpu_uploader_after_kernels(struct gpu_plan *plan);

// Clearing many frames' results at once saves nearly every frame a command.
enum { RESULT_BLOCKS = 16 };

struct gpu_plan {
    struct gpu *gpu;
    struct arena arena;
    bool failed;
    bool worth_retrying;
    struct error error;

    struct gpu_memory *memories;
    struct gpu_memory *results; // RESULT_BLOCKS blocks, used in turn
    int result_block;
    size_t result_count; // words in a block
    uint32_t *result_words;
    struct results_part *result_parts;
    struct gpu_uploader uploader;

    struct gpu_step *steps;
    const char *stage;
    int every;
    enum gpu_queue queue;
    bool inspection;

    struct frame_run {
        const struct gpu_step *next_step; // the first that is not enqueued yet
        uint64_t frame;
        bool inspecting;
        bool under_way;
        bool holds_back;   // all but its first steps, until the next upload is on its way
        bool forks;        // it uses the second queue
        bool preparing;    // the first queue may still be making what the second is to read
        bool unflushed[2]; // the first queue, and the second
        bool enqueued;     // all its steps
        bool read;         // the reading of its results is enqueued too
    } run;
};

// Both return whether `status` is success, and otherwise name it and the `action` that failed.
bool gpu_check(cl_int status, const char *action, struct error *error);
bool gpu_plan_check(struct gpu_plan *plan, cl_int status, const char *action);
