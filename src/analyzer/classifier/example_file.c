#include "analyzer/classifier/example_file.h"

#include "base/png_reader.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static bool decode(png_structp png, png_infop info, struct zone_patch *patch, struct error *error)
{
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    // Only the pixels are read. Compressed comments could expand to any size.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    if (png_get_image_width(png, info) != PATCH_SIDE ||
        png_get_image_height(png, info) != PATCH_SIDE) {
        return error_set(error, EX_DATAERR, "it is not %d x %d", PATCH_SIDE, PATCH_SIDE);
    }
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_background(png, &(png_color_16){0}, PNG_BACKGROUND_GAMMA_SCREEN, 0, 1);
    png_bytep rows[PATCH_SIDE];
    for (int y = 0; y < PATCH_SIDE; y++) {
        rows[y] = (png_bytep)patch->pixels + y * (sizeof patch->pixels / PATCH_SIDE);
    }
    png_read_image(png, rows);
    return true;
}

bool example_file_read(const char *path, struct zone_patch *patch, struct error *error)
{
    // Opening a pipe would wait for ever.
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        return error_set(error, EX_DATAERR, "it is not a file");
    }
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return error_set(error, EX_DATAERR, "%s", strerror(errno));
    }
    png_structp png = png_reader_create(error);
    png_infop info = png_create_info_struct(png);
    bool read = false;
    if (info) {
        png_init_io(png, file);
        read = decode(png, info, patch, error);
    } else {
        error_no_memory(error);
    }
    png_destroy_read_struct(&png, &info, NULL);
    fclose(file);
    return read;
}

bool example_file_write_bytes(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wbe");
    if (!file) {
        return false;
    }
    const bool written = fwrite(bytes, 1, size, file) == size;
    return fclose(file) == 0 && written;
}

bool example_file_write(const char *path, const struct zone_patch *patch)
{
    png_image image = {
        .version = PNG_IMAGE_VERSION,
        .width = PATCH_SIDE,
        .height = PATCH_SIDE,
        .format = PNG_FORMAT_RGB,
    };
    uint8_t bytes[2 * sizeof *patch];
    png_alloc_size_t size = sizeof bytes;
    if (!png_image_write_to_memory(&image, bytes, &size, 0, patch->pixels, 0, NULL)) {
        errno = ENOMEM;
        return false;
    }
    return example_file_write_bytes(path, bytes, size);
}
