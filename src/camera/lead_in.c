#include "camera/lead_in.h"

#include "model/motion.h"

#include <stdlib.h>
#include <string.h>

// Most people and vehicles that pass through the picture have moved on within this time.
static const double LEAD_IN_SECONDS = 5;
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

static bool is_long_enough(const struct lead_in *lead_in)
{
    return lead_in->count >= LEAST_FRAMES &&
           lead_in->times[lead_in->count - 1] - lead_in->times[0] >= LEAD_IN_SECONDS;
}

bool lead_in_read(struct lead_in *lead_in, struct input *input, struct error *error)
{
    const struct source_info *info = source_info(input->source);
    const size_t bytes = info->layout.bytes;
    const size_t stride = (bytes + FRAME_ALIGNMENT - 1) / FRAME_ALIGNMENT * FRAME_ALIGNMENT;
    const int room = (int)MIN(LEAD_IN_BYTES / stride, LEAD_IN_MAX_FRAMES);
    *lead_in =
        (struct lead_in){.frame_bytes = bytes, .frame_stride = stride, .ending = SOURCE_FRAME};
    if (room < LEAST_FRAMES || info->frames == 1) {
        return true;
    }
    lead_in->frames = aligned_alloc(FRAME_ALIGNMENT, room * stride);
    if (!lead_in->frames) {
        return error_no_memory(error);
    }
    while (lead_in->ending == SOURCE_FRAME && lead_in->count < room && !is_long_enough(lead_in)) {
        uint8_t *place = frame_at(lead_in, lead_in->count);
        struct frame frame;
        lead_in->ending = input_read(input, place, INFINITY, &frame, &lead_in->ending_error);
        if (lead_in->ending == SOURCE_FRAME) {
            memmove(place, frame.data, bytes);
            source_release(input->source, &frame);
            lead_in->times[lead_in->count++] = frame.time;
        }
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
    if (lead_in->next == lead_in->count) {
        *error = lead_in->ending_error;
        const enum source_status ending = lead_in->ending;
        lead_in_free(lead_in);
        return ending;
    }
    *frame = stage_frame(lead_in, lead_in->next++, staging);
    if (lead_in->next == lead_in->count && lead_in->ending == SOURCE_FRAME) {
        lead_in_free(lead_in);
    }
    return SOURCE_FRAME;
}

void lead_in_free(struct lead_in *lead_in)
{
    free(lead_in->frames);
    lead_in->frames = NULL;
}
