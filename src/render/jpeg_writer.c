#include "render/jpeg_writer.h"

#include <turbojpeg.h>

bool jpeg_writer_open(struct jpeg_writer *writer, int width, int height, struct arena *arena)
{
    *writer = (struct jpeg_writer){
        .plain_encoder = tjInitCompress(),
        .progressive_encoder = tjInitCompress(),
        .bytes = arena_reserve(arena, tjBufSize(width, height, TJSAMP_420)),
    };
    return writer->plain_encoder && writer->progressive_encoder && writer->bytes;
}

void jpeg_writer_close(struct jpeg_writer *writer)
{
    if (writer->plain_encoder) {
        tjDestroy(writer->plain_encoder);
    }
    if (writer->progressive_encoder) {
        tjDestroy(writer->progressive_encoder);
    }
    *writer = (struct jpeg_writer){0};
}

bool jpeg_writer_encode(struct jpeg_writer *writer, const struct canvas *canvas,
                        struct jpeg_style style, struct error *error)
{
    tjhandle encoder = writer->plain_encoder;
    int flags = TJFLAG_NOREALLOC;
    if (style.progressive) {
        encoder = writer->progressive_encoder;
        flags |= TJFLAG_PROGRESSIVE;
    }
    // Each step takes about a sixth off the size.
    for (int quality = style.quality; quality > 0; quality = quality * 3 / 4) {
        unsigned long size = 0;
        if (tjCompress2(encoder, canvas->pixels, canvas->width, 0, canvas->height, TJPF_RGB,
                        &writer->bytes, &size, TJSAMP_420, quality, flags) != 0) {
            return error_set(error, EX_SOFTWARE, "cannot encode the picture: %s",
                             tjGetErrorStr2(encoder));
        }
        if (style.max_bytes == 0 || size <= style.max_bytes) {
            writer->size = size;
            return true;
        }
    }
    return error_set(error, EX_SOFTWARE, "cannot encode the picture in %zu bytes", style.max_bytes);
}
