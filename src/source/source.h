// Where frames come from: a camera, an address, a file, a pipe, a command or the built-in pattern.
#pragma once

#include "base/error.h"
#include "base/option.h"
#include "model/framing.h"

#include <stdio.h>

enum {
    SOURCE_MAX_WORDS = 64,
    SOURCE_MAX_CONTROLS = 32,
};

enum source_range { RANGE_AUTO, RANGE_LIMITED, RANGE_FULL };
enum source_matrix { MATRIX_AUTO, MATRIX_BT601, MATRIX_BT709 };
enum source_decoder { DECODER_SOFTWARE, DECODER_HARDWARE };

struct source_command {
    int count;
    char items[SOURCE_MAX_WORDS][OPTION_PATH_SIZE];
};

struct source_control {
    char name[OPTION_NAME_SIZE];
    int value;
};

struct source_controls {
    int count;
    struct source_control items[SOURCE_MAX_CONTROLS];
};

struct source_settings {
    char path[OPTION_PATH_SIZE];   // "pattern" and "-" are not paths
    struct source_command command; // if given, it is the source
    char username[OPTION_TEXT_SIZE];
    char password_file[OPTION_PATH_SIZE];
    char ca_file[OPTION_PATH_SIZE];
    bool tls_verify;
    int width, height, stride; // 0 if not given
    double fps;                // likewise
    char format[OPTION_NAME_SIZE];
    int range;                       // enum source_range
    int matrix;                      // enum source_matrix
    int decoder;                     // enum source_decoder
    struct framing_settings framing; // for the pipeline: a source gives its whole picture
    bool loop;
    double timeout; // seconds without a frame before a live source counts as lost
    struct source_controls controls;
};

extern const struct option_table source_options;

struct source_request {
    const struct source_settings *settings; // must outlive the source
    const char *path;                       // replaces the settings' path and command, or NULL
    // Play files at their own rate, and take the newest frame. If false, every frame is taken.
    bool realtime;
    bool every_frame; // take every frame even in real time, as long as the caller keeps up
    bool limited; // the caller stops after a set amount, so a snapshot may be fetched repeatedly
    bool colour;  // some plane needs more than luma
    bool export_buffers; // as DMA buffers
    int wake_fd;         // any wait ends when this is readable; -1 for none. It is never read.
};

struct source_info {
    struct layout layout;
    char format[OPTION_NAME_SIZE]; // as negotiated: "YUYV", "MJPEG", "PNG"
    // Fit to log and publish: never a password or a command's arguments.
    char name[OPTION_TEXT_SIZE];
    double fps;
    bool fps_guessed;  // neither the source nor source.fps has given a rate
    bool size_guessed; // no source has been asked, and the layout only stands in for its own
    uint64_t frames;   // in all, or 0 if not known
    struct capture_buffer buffers[CAPTURE_MAX_BUFFERS];
    int buffer_count;
    size_t bytes; // the memory that the source holds
};

enum source_status {
    SOURCE_FRAME,
    SOURCE_WAITING, // the deadline passed or wake_fd is readable; nothing is lost
    SOURCE_LAYOUT,  // the layout is now known, or has changed: plan for it, then read again
    SOURCE_CORRUPT, // one frame was dropped, and the error says why; read on
    SOURCE_SILENT,  // frames have stopped, as the error says, but may come again; read on
    SOURCE_END,
    SOURCE_FAILED, // the error says why; close the source
};

struct source;

// Whether the source can come back after it failed or ended: a camera, even an absent one, an
// address or a command. Such a source is opened again; any other ends the run.
bool source_is_reopenable(const struct source_request *request);

// How two real-time requests relate, which decides how a reload switches from one to the other.
enum source_relation {
    SOURCES_SAME,          // source_update() will do
    SOURCES_SAME_REOPENED, // it must be opened again, but with settings that are known to work
    // The same pipe with another frame size or format, which cannot change while it is being read.
    SOURCES_SAME_PIPE,
    SOURCES_MAY_SHARE_DEVICE, // the new one may fail for as long as the old is open
    SOURCES_APART,
};

enum source_relation source_compare(const struct source_request *before,
                                    const struct source_request *after);
// How many seconds the first frame may take.
double source_first_frame_timeout(const struct source_settings *settings);

// Checks what the settings name, as far as that needs no camera.
bool source_verify(const struct source_settings *settings, struct error *error);

// Every error of a source starts with its name.
// Does not wait for data. The first read that gets any returns SOURCE_LAYOUT.
struct source *source_open(const struct source_request *request, struct error *error);
// Switches to a request that compares as SOURCES_SAME, without losing any input. The old settings
// may be freed afterwards.
void source_update(struct source *source, const struct source_request *request);
// Accepts NULL. Unmaps the capture buffers.
void source_close(struct source *source);
const struct source_info *source_info(const struct source *source);

// Waits for a frame until a monotonic deadline, which may be INFINITY. The frame is either in a
// capture buffer or in `staging`, which has layout.bytes and is NULL until the first SOURCE_LAYOUT.
// A frame may arrive in parts: pass the same staging buffer until one is returned. Allocates only
// around SOURCE_LAYOUT.
enum source_status source_read(struct source *source, uint8_t *staging, double deadline,
                               struct frame *frame, struct error *error);
// Gives a frame's capture buffer back. Two frames may be held at once.
void source_release(struct source *source, const struct frame *frame);
// Frames skipped as stale or corrupt, or lost by the driver, since the last call.
uint64_t source_take_dropped(struct source *source);

// Lists every camera for people, with the reason for any that cannot be used.
void source_probe(FILE *out);
