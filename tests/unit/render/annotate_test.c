#include "render/annotate.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <turbojpeg.h>

#include <cmocka.h>

enum { WIDTH = 321, HEIGHT = 241, STRIDE = 336, GROUND = 100 };

static uint8_t plane[HEIGHT][STRIDE], edges[HEIGHT][STRIDE];
static uint8_t drawn[HEIGHT][WIDTH][3];

static const struct zone_shape bay = {
    .polygon = {3, {{2, {0.75, 0.1}}, {2, {1, 0.1}}, {2, {0.75, 0.6}}}}};
static const struct field covered = {STATE_FIELD("covered"), .fault = true};
static const struct schema schema = {.zones = &(struct schema_zone){"quai_é", .shape = &bay},
                                     .zone_count = 1,
                                     .values = &(struct schema_value){.field = &covered},
                                     .value_count = 1};
static double values[] = {STATE_ON};

// The same object, as many times as `owner` says.
static bool next_object(const void *owner, size_t *cursor, struct point *point)
{
    *point = (struct point){.x = 60, .y = 80, .size = 38};
    return (*cursor)++ < *(const size_t *)owner;
}

// Far larger than any picture here, and on its corner.
static bool next_keypoint(const void *owner, size_t *cursor, struct point *point)
{
    (void)owner;
    *point = (struct point){.size = 900, .angle = 225};
    return (*cursor)++ == 0;
}

static struct report make_report(int width, int height)
{
    static const size_t one = 1;
    for (int y = 0; y < HEIGHT; y++) {
        memset(plane[y], 255, STRIDE);
        memset(plane[y], GROUND, WIDTH);
        memset(&edges[y][160], 255, 4);
    }
    return (struct report){
        .schema = &schema,
        .width = width,
        .height = height,
        .values = values,
        .plane = {plane[0], STRIDE},
        .edges = {edges[0], STRIDE},
        .point_lists = {{"objects", POINT_DIAMETER, &one, next_object},
                        {"keypoints", POINT_ANGLE, NULL, next_keypoint}},
        .point_list_count = 2,
    };
}

// Leaves the picture in `drawn`, and checks its size.
static void draw(const struct report *report, int max_side, unsigned overlays, int width,
                 int height)
{
    struct error error;
    struct annotation annotation;
    struct annotator *annotator =
        annotator_open(&schema, report->width, report->height, max_side, false, &error);
    assert_true(annotator_capture(annotator, report));
    memset(plane, 0, sizeof plane); // the frame loop has moved on
    assert_true(annotator_render(annotator, overlays, &annotation, &error));

    tjhandle decoder = tjInitDecompress();
    int size[2], sampling, colours;
    tjDecompressHeader3(decoder, annotation.jpeg, annotation.size, &size[0], &size[1], &sampling,
                        &colours);
    assert_int_equal(size[0], width);
    assert_int_equal(size[1], height);
    assert_int_equal(tjDecompress2(decoder, annotation.jpeg, annotation.size, drawn[0][0], 0,
                                   sizeof drawn[0], 0, TJPF_RGB, 0),
                     0);
    tjDestroy(decoder);
    annotator_close(annotator);
}

static bool coloured(int x, int y)
{
    const uint8_t *pixel = drawn[y][x];
    return abs(pixel[0] - pixel[1]) + abs(pixel[1] - pixel[2]) > 40;
}

static void without_overlays_it_is_the_plane(void **state)
{
    (void)state;
    const struct report report = make_report(WIDTH, HEIGHT);
    draw(&report, FRAME_MAX_SIDE, 0, WIDTH, HEIGHT);
    const uint8_t *samples = (const uint8_t *)drawn;
    for (size_t i = 0; i < sizeof drawn; i++) {
        assert_in_range(samples[i], GROUND - 1, GROUND + 1);
    }
}

static void each_overlay_draws_its_own(void **state)
{
    (void)state;
    const struct {
        const char *name;
        int x, y;
    } places[] = {{"edges", 161, 50}, {"objects", 80, 80}, {"zones", 240, 100}, {"legend", 3, 233}};
    for (size_t shown = 0; shown < COUNT_OF(places); shown++) {
        const struct report report = make_report(WIDTH, HEIGHT);
        const char *name = places[shown].name;
        draw(&report, FRAME_MAX_SIDE, overlay_find(name, strlen(name)), WIDTH, HEIGHT);
        for (size_t i = 0; i < COUNT_OF(places); i++) {
            assert_int_equal(coloured(places[i].x, places[i].y), i == shown);
        }
        assert_false(coloured(60, 80));
    }
    assert_int_equal(overlay_find("edges", 4), 0);
}

static void a_reduced_picture_keeps_its_marks_in_place(void **state)
{
    (void)state;
    const struct report report = make_report(WIDTH, HEIGHT);
    draw(&report, 200, OVERLAY_EDGES | OVERLAY_OBJECTS, 161, 121);
    assert_true(coloured(80, 25));
    assert_true(coloured(40, 40));
    assert_false(coloured(30, 40));
    assert_in_range(drawn[120][160][0], GROUND - 1, GROUND + 1);
}

static void the_smallest_frame_takes_more_points_than_fit(void **state)
{
    (void)state;
    const size_t many = 20000;
    struct report report = make_report(FRAME_MIN_SIDE, FRAME_MIN_SIDE);
    report.point_lists[0].owner = &many;
    draw(&report, FRAME_MAX_SIDE, OVERLAY_ALL, FRAME_MIN_SIDE, FRAME_MIN_SIDE);
}

static void only_inspected_frames_of_the_planned_size_are_captured(void **state)
{
    (void)state;
    struct error error;
    struct annotator *annotator = annotator_open(&schema, 64, 48, FRAME_MAX_SIDE, false, &error);
    struct report report = make_report(64, 49);
    assert_false(annotator_capture(annotator, &report));
    report.height = 48;
    report.plane.pixels = NULL;
    assert_false(annotator_capture(annotator, &report));
    annotator_close(annotator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_overlays_it_is_the_plane),
        cmocka_unit_test(each_overlay_draws_its_own),
        cmocka_unit_test(a_reduced_picture_keeps_its_marks_in_place),
        cmocka_unit_test(the_smallest_frame_takes_more_points_than_fit),
        cmocka_unit_test(only_inspected_frames_of_the_planned_size_are_captured),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
