// What a camera's filled buffer holds: whether it is whole, how its pixels lie, and how to decode
// them where the device cannot read them in place.
#pragma once

#include "source/format/jpeg.h"
#include "source/v4l2/buffers.h"
#include "source/v4l2/format.h"

// A zeroed one is closed. The format, the buffers and the request must outlive it.
struct camera_decoder {
    const struct camera_format *format;
    const struct camera_buffers *buffers;
    const struct source_request *request;
    struct jpeg jpeg;
    struct v4lconvert_data *converter;
};

struct camera_picture {
    struct camera_shot shot;
    struct layout layout;
    struct jpeg_walk walk;
};

// For a decoder with its first three members set. Refuses a format that overruns the buffers.
bool camera_decoder_open(struct camera_decoder *decoder, struct error *error);
void camera_decoder_close(struct camera_decoder *decoder);

// Fills in a picture from its shot, or says why it is not whole.
bool camera_picture_inspect(struct camera_decoder *decoder, struct camera_picture *picture,
                            struct error *error);
// For a format that is not plain.
bool camera_picture_decode(struct camera_decoder *decoder, const struct camera_picture *picture,
                           uint8_t *pixels, struct error *error);
