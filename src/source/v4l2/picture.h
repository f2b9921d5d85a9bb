// What a camera's filled buffer holds: whether it is whole, how its pixels lie, and how to decode
// them where the device cannot read them in place.
#pragma once

#include "source/format/jpeg.h"
#include "source/v4l2/buffers.h"
#include "source/v4l2/format.h"

// A zeroed one is closed. The format, the buffers and the request must outlive it.
struct capture_decoder {
    const struct capture_format *format;
    const struct capture_buffers *buffers;
    const struct source_request *request;
    struct jpeg jpeg;
    struct v4lconvert_data *converter;
};

struct capture_picture {
    struct filled_buffer filled;
    struct layout layout;
    struct jpeg_parser parser;
};

// For a decoder with its first three members set. Refuses a format that overruns the buffers.
bool capture_decoder_open(struct capture_decoder *decoder, struct error *error);
void capture_decoder_close(struct capture_decoder *decoder);

// Fills in a picture from its buffer, or says why it is not whole.
bool capture_picture_inspect(struct capture_decoder *decoder, struct capture_picture *picture,
                             struct error *error);
// For a format that is not plain.
bool capture_picture_decode(struct capture_decoder *decoder, const struct capture_picture *picture,
                            uint8_t *pixels, struct error *error);
