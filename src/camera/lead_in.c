#include "camera/lead_in.h"

#include "model/motion.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// Most people and vehicles that pass through the picture have moved on within this time.
static const double LEAD_IN_SECONDS = 5;
// Seconds. The times of a split recording are sums, which may round to just under the whole one's.
static const double TIME_TOLERANCE = 1e-6;
#define LEAD_IN_BYTES (96 * MIB)

enum {
    LEAST_FRAMES = 8,     // with fewer, motion learns as it goes, as with a live camera
    SPARSEST_MOTION = 16, // it also does if motion's `every` is greater than this
    FRAME_ALIGNMENT = 64, // bytes
};

static uint8_t *frame_at(const struct lead_in *lead_in, int index)
{
    return lead_in->frames + index * lead_in->frame_stride;
}

static int room_for(size_t frame_stride)
{
    return (int)MIN(LEAD_IN_BYTES / frame_stride, LEAD_IN_MAX_FRAMES);
}

static bool wants_more(const struct lead_in *lead_in)
{
    if (lead_in->count < LEAST_FRAMES) {
        return true;
    }
    const double seconds = lead_in->times[lead_in->count - 1] - lead_in->times[0];
    return lead_in->count < room_for(lead_in->frame_stride) &&
           seconds < LEAD_IN_SECONDS - TIME_TOLERANCE;
}

// Appends an input's frames, which begin `*time` seconds into the recording, and moves `*time` to
// their end. Returns the status of the last read.
static enum source_status append_frames(struct lead_in *lead_in, struct input *input, double *time,
                                        struct error *error)
{
    const double start = *time;
    while (wants_more(lead_in)) {
        uint8_t *place = frame_at(lead_in, lead_in->count);
        struct frame frame;
        const enum source_status status = input_read(input, place, INFINITY, &frame, error);
        if (status != SOURCE_FRAME) {
            return status;
        }
        memmove(place, frame.data, lead_in->frame_bytes);
        source_release(input->source, &frame);
        lead_in->times[lead_in->count++] = start + frame.time;
        *time = start + frame.time + 1 / source_info(input->source)->fps;
    }
    return SOURCE_FRAME;
}

// The part is opened again when its turn comes, and any fault in it is reported then. So it must be
// a file: a pipe would lose these frames. Returns whether the part was read to its end.
static bool append_later_part(struct lead_in *lead_in, const struct input *first, const char *path,
                              double *time)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return false;
    }
    struct source_request request = first->request;
    request.path = path;
    struct input part;
    struct error ignored;
    const bool ended =
        input_open(&part, &request, &ignored) &&
        input_read(&part, NULL, INFINITY, &(struct frame){0}, &ignored) == SOURCE_LAYOUT &&
        layout_equal(&source_info(part.source)->layout, &source_info(first->source)->layout) &&
        append_frames(lead_in, &part, time, &ignored) == SOURCE_END;
    input_close(&part);
    return ended;
}

bool lead_in_read(struct lead_in *lead_in, struct input *input, struct later_parts later,
                  struct error *error)
{
    const struct source_info *info = source_info(input->source);
    const size_t bytes = info->layout.bytes;
    const size_t stride = (bytes + FRAME_ALIGNMENT - 1) / FRAME_ALIGNMENT * FRAME_ALIGNMENT;
    *lead_in =
        (struct lead_in){.frame_bytes = bytes, .frame_stride = stride, .ending = SOURCE_FRAME};
    if (room_for(stride) < LEAST_FRAMES || (info->frames == 1 && later.count == 0)) {
        return true;
    }
    lead_in->frames = aligned_alloc(FRAME_ALIGNMENT, room_for(stride) * stride);
    if (!lead_in->frames) {
        return error_no_memory(error);
    }
    double time = 0;
    lead_in->ending = append_frames(lead_in, input, &time, &lead_in->ending_error);
    lead_in->own_count = lead_in->count;
    bool ended = lead_in->ending == SOURCE_END;
    for (int i = 0; ended && i < later.count; i++) {
        ended = append_later_part(lead_in, input, later.paths[i], &time);
    }
    return true;
}

static struct frame stage_frame(const struct lead_in *lead_in, int index, uint8_t *staging)
{
    memcpy(staging, frame_at(lead_in, index), lead_in->frame_bytes);
    return (struct frame){staging, .buffer = -1, .time = lead_in->times[index]};
}

// Motion learns from frames that are spread over the whole lead-in. They are shown in reverse
// order, so that the background ends up with the exposure of the first frame.
bool lead_in_teach(const struct lead_in *lead_in, struct pipeline *pipeline, int every,
                   struct error *error)
{
    if (lead_in->count < LEAST_FRAMES || every > SPARSEST_MOTION) {
        return true;
    }
    const int last_step = MOTION_LEARNING_FRAMES - 1;
    struct report *report = NULL;
    for (int turn = 0; turn <= last_step * every; turn++) {
        const int index = (lead_in->count - 1) * (last_step - turn / every) / last_step;
        const struct frame frame = stage_frame(lead_in, index, pipeline_staging(pipeline));
        if (!pipeline_upload(pipeline, &frame, error) || !pipeline_start(pipeline, false, error)) {
            return false;
        }
        report = pipeline_finish(pipeline, error);
        if (!report) {
            return false;
        }
        if (turn % every == 0) {
            memset(report->motion->guide->cells, CELL_LEARN, sizeof report->motion->guide->cells);
            motion_guide_learn(report->motion->guide);
        }
    }
    if (report) {
        report->motion->guide->inherited = true;
    }
    pipeline_rewind(pipeline);
    return true;
}

bool lead_in_is_pending(const struct lead_in *lead_in)
{
    return lead_in->frames != NULL;
}

enum source_status lead_in_next(struct lead_in *lead_in, uint8_t *staging, struct frame *frame,
                                struct error *error)
{
    if (lead_in->next == lead_in->own_count) {
        *error = lead_in->ending_error;
        const enum source_status ending = lead_in->ending;
        lead_in_free(lead_in);
        return ending;
    }
    *frame = stage_frame(lead_in, lead_in->next++, staging);
    if (lead_in->next == lead_in->own_count && lead_in->ending == SOURCE_FRAME) {
        lead_in_free(lead_in);
    }
    return SOURCE_FRAME;
}

void lead_in_free(struct lead_in *lead_in)
{
    free(lead_in->frames);
    lead_in->frames = NULL;
}
