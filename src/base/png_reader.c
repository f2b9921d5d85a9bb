#include "base/png_reader.h"

static void on_error(png_structp png, png_const_charp message)
{
    error_set(png_get_error_ptr(png), EX_DATAERR, "%s", message);
    png_longjmp(png, 1);
}

// Warnings concern colour profiles and other chunks that are not used.
static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

png_structp png_reader_create(struct error *error)
{
    return png_create_read_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
}
