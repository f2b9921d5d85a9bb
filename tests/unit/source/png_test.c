#include "support/near.h"
#include "support/playback.h"

#include <png.h>
#include <setjmp.h>
#include <stdarg.h>
#include <unistd.h>

#include <cmocka.h>

enum { WIDTH = 19, HEIGHT = 17 };

struct kind {
    int type, depth, channels;
};

static void add_bytes(png_structp png, png_bytep bytes, size_t count)
{
    playback_add(png_get_io_ptr(png), bytes, count);
}

static void flush(png_structp png)
{
    (void)png;
}

static int stored(const struct kind *kind, int channel, int x, int y)
{
    return (x * 4099 + y * 521 + channel * 37) % (1 << kind->depth);
}

static void add_png(struct playback *playback, const struct kind *kind, int interlace)
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, playback, add_bytes, flush);
    png_set_IHDR(png, info, WIDTH, HEIGHT, kind->depth, kind->type, interlace, 0, 0);
    png_set_gAMA(png, info, 1.0);
    if (kind->type == PNG_COLOR_TYPE_PALETTE) {
        png_color palette[256];
        for (int i = 0; i < 256; i++) {
            palette[i] = (png_color){i, 255 - i, 7};
        }
        png_set_PLTE(png, info, palette, 1 << kind->depth);
        png_set_tRNS(png, info, (const png_byte[]){0, 9}, 2, NULL);
    }
    png_write_info(png, info);
    png_set_packing(png);
    for (int row = png_set_interlace_handling(png) * HEIGHT, y = 0; row > 0; row--, y++) {
        uint8_t bytes[WIDTH * 8];
        uint8_t *at = bytes;
        for (int i = 0; i < WIDTH * kind->channels; i++) {
            const int value = stored(kind, i % kind->channels, i / kind->channels, y % HEIGHT);
            if (kind->depth == 16) {
                *at++ = value >> 8;
            }
            *at++ = value;
        }
        png_write_row(png, bytes);
    }
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
}

static void check_pixel(const struct playback *playback, const struct kind *kind, int x, int y)
{
    if (kind->type == PNG_COLOR_TYPE_PALETTE) {
        const int index = stored(kind, 0, x, y); // the first two are all but transparent
        assert_int_equal(playback_sample(playback, 1, x, y), index < 2 ? 255 : 255 - index);
        return;
    }
    const int scale = playback->layout.white / ((1 << kind->depth) - 1);
    const double white = playback->layout.white;
    const bool opaque = !(kind->type & PNG_COLOR_MASK_ALPHA);
    const double alpha = opaque ? 1 : stored(kind, kind->channels - 1, x, y) / white;
    for (int i = 0; i < (kind->channels < 3 ? 1 : 3); i++) {
        assert_near(playback_sample(playback, i, x, y),
                    alpha * stored(kind, i, x, y) * scale + (1 - alpha) * white, opaque ? 0 : 1);
    }
}

static void every_kind_gives_its_samples_laid_on_white(void **state)
{
    static const struct kind kinds[] = {
        {PNG_COLOR_TYPE_GRAY, 1, 1},    {PNG_COLOR_TYPE_GRAY, 2, 1},
        {PNG_COLOR_TYPE_GRAY, 4, 1},    {PNG_COLOR_TYPE_GRAY, 8, 1},
        {PNG_COLOR_TYPE_GRAY, 16, 1},   {PNG_COLOR_TYPE_GA, 8, 2},
        {PNG_COLOR_TYPE_GA, 16, 2},     {PNG_COLOR_TYPE_RGB, 8, 3},
        {PNG_COLOR_TYPE_RGB, 16, 3},    {PNG_COLOR_TYPE_RGBA, 8, 4},
        {PNG_COLOR_TYPE_RGBA, 16, 4},   {PNG_COLOR_TYPE_PALETTE, 1, 1},
        {PNG_COLOR_TYPE_PALETTE, 4, 1}, {PNG_COLOR_TYPE_PALETTE, 8, 1},
    };
    struct playback *playback = *state;
    for (size_t i = 0; i < 2 * COUNT_OF(kinds); i++) {
        add_png(playback, &kinds[i / 2], i % 2 ? PNG_INTERLACE_ADAM7 : PNG_INTERLACE_NONE);
    }
    for (playback->trickle = 0; playback->trickle <= 5; playback->trickle += 5) {
        assert_true(playback_open(playback));
        for (size_t i = 0; i < 2 * COUNT_OF(kinds); i++) {
            assert_int_equal(playback_read(playback), SOURCE_FRAME);
            assert_int_equal(playback->layout.white, kinds[i / 2].depth == 16 ? 65535 : 255);
            for (int pixel = 0; pixel < WIDTH * HEIGHT; pixel++) {
                check_pixel(playback, &kinds[i / 2], pixel % WIDTH, pixel / WIDTH);
            }
        }
        assert_int_equal(playback_read(playback), SOURCE_END);
    }
}

static const struct kind grey = {PNG_COLOR_TYPE_GRAY, 8, 1};

static void a_picture_cut_anywhere_is_not_measured(void **state)
{
    struct playback *playback = *state;
    add_png(playback, &grey, PNG_INTERLACE_NONE);
    for (off_t size = lseek(playback->file, 0, SEEK_CUR) - 1; size >= 8; size--) {
        assert_int_equal(ftruncate(playback->file, size), 0);
        assert_string_equal(playback_story(playback), "CX");
    }
}

static void a_damaged_picture_costs_only_itself(void **state)
{
    struct playback *playback = *state;
    add_png(playback, &grey, PNG_INTERLACE_NONE);
    assert_int_equal(pwrite(playback->file, "oops", 4, lseek(playback->file, 0, SEEK_CUR) - 30), 4);
    add_png(playback, &grey, PNG_INTERLACE_NONE);
    playback_print(playback, "a trailer");
    assert_string_equal(playback_story(playback), "CFE");
    assert_true(playback_said(playback, "the PNG is damaged"));
}

static void a_wrong_header_or_chunk_length_costs_only_its_picture(void **state)
{
    // The width, the header's length, and that of the chunk after it.
    static const int places[] = {16, 19, 10, 34, 35};
    struct playback *playback = *state;
    for (size_t i = 0; i < 2 * COUNT_OF(places); i++) {
        playback_clear(playback);
        add_png(playback, &grey, PNG_INTERLACE_NONE);
        const off_t size = lseek(playback->file, 0, SEEK_CUR);
        for (int more = 0; more < 3; more++) {
            add_png(playback, &grey, PNG_INTERLACE_NONE);
        }
        assert_int_equal(pwrite(playback->file, "\x20", 1, size + places[i / 2]), 1);
        playback->trickle = i % 2 * 7;
        assert_string_equal(playback_story(playback), "FCFFE");
        assert_int_equal(playback->layouts, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAYBACK_TEST(every_kind_gives_its_samples_laid_on_white),
        PLAYBACK_TEST(a_picture_cut_anywhere_is_not_measured),
        PLAYBACK_TEST(a_damaged_picture_costs_only_itself),
        PLAYBACK_TEST(a_wrong_header_or_chunk_length_costs_only_its_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
