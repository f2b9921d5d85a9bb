#include "model/pixel_format.h"
#include "render/frame_scaler.h"
#include "render/picture_queue.h"

#include <semaphore.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <turbojpeg.h>

#include <cmocka.h>

enum { WIDTH = 64, HEIGHT = 48 };

// --- The scene

static void expect_pixel(const struct canvas *canvas, int x, int y, uint32_t colour)
{
    for (int i = 0; i < 3; i++) {
        const int level = canvas->pixels[(y * canvas->width + x) * 3 + i];
        assert_in_range(abs(level - (int)(colour >> (16 - 8 * i) & 0xff)), 0, 2);
    }
}

static struct canvas scale(const void *data, const struct layout *layout,
                           struct framing_settings settings, int width, int height)
{
    static uint8_t pixels[WIDTH * HEIGHT * 3];
    struct framing framing;
    assert_true(framing_find(&settings, layout, &framing, &(struct error){0}));
    const struct canvas canvas = {pixels, width, height, 1};
    frame_scale(data, layout, &framing, &canvas);
    return canvas;
}

static void the_scene_is_turned_and_cropped_as_it_is_measured(void **state)
{
    (void)state;
    // Red on the left, and green at the top.
    static uint8_t rgb[HEIGHT][WIDTH][3];
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            rgb[y][x][0] = x < WIDTH / 2 ? 0xff : 0;
            rgb[y][x][1] = y < HEIGHT / 2 ? 0xff : 0;
        }
    }
    const struct layout layout = pixel_format_packed("RGB24", WIDTH, HEIGHT);
    const uint32_t clockwise[] = {0xffff00, 0x00ff00, 0x000000, 0xff0000};
    for (int turns = 0; turns < 4; turns++) {
        const struct framing_settings turned = {.rotate = 90 * turns, .reduce = 2};
        const struct canvas canvas = scale(rgb, &layout, turned, 10, 10);
        expect_pixel(&canvas, 4, 4, clockwise[(4 - turns) % 4]);
        expect_pixel(&canvas, 9, 0, clockwise[(5 - turns) % 4]);
        expect_pixel(&canvas, 5, 5, clockwise[(6 - turns) % 4]);
    }
    const struct framing_settings cropped = {.crop = {4, {0.5, 0, 1, 0.5}}};
    const struct canvas canvas = scale(rgb, &layout, cropped, WIDTH / 2, HEIGHT / 2);
    expect_pixel(&canvas, 0, HEIGHT / 2 - 1, 0x00ff00);
}

static void the_scene_has_its_colours_in_any_format(void **state)
{
    (void)state;
    static uint8_t yuyv[WIDTH * HEIGHT / 2][4];
    static uint16_t deep[WIDTH * HEIGHT];
    for (size_t i = 0; i < COUNT_OF(deep); i++) {
        memcpy(yuyv[i / 2], (uint8_t[]){81, 90, 81, 240}, 4); // red, in BT.601's video range
        deep[i] = 512;
    }
    const struct pixel_format *format = pixel_format_named("YUYV");
    const struct pixel_planes planes = pixel_format_planes(format, WIDTH, HEIGHT, 0);
    struct layout layout = pixel_format_layout(format, WIDTH, HEIGHT, &planes, true);
    layout.limited = true;
    layout.bt709 = false;
    struct canvas canvas = scale(yuyv, &layout, (struct framing_settings){0}, WIDTH, HEIGHT);
    expect_pixel(&canvas, WIDTH - 1, HEIGHT - 1, 0xff0000);

    layout = (struct layout){WIDTH, HEIGHT, .sample = SAMPLE_U16, .white = 1023,
                             .components = {{.step = 2, .stride = 2 * WIDTH}}};
    canvas = scale(deep, &layout, (struct framing_settings){0}, 7, 5);
    expect_pixel(&canvas, 6, 4, 0x808080);
}

// --- The marks

static const char *const gate_labels[] = {"open", "shut", NULL};
enum { MOTION, BAY_TRACKS, GATE, OPEN_COUNT, DOOR_IN, DOOR_OUT, DARK, BUSY, EITHER, VALUE_COUNT };

static struct schema make_schema(void)
{
    static const struct zone_shape left = {
        .polygon = {4, {{2, {0, 0}}, {2, {0.5, 0}}, {2, {0.5, 1}}, {2, {0, 1}}}}};
    static struct schema_zone zones[] = {{"bay", .shape = &left}, {"gate", .shape = &left}};
    static const char *const busy[] = {"zones.bay.motion.tracks", NULL};
    static const char *const either[] = {"states.busy", "states.motion", NULL};
    static struct field fields[VALUE_COUNT] = {
        [MOTION] = {STATE_FIELD("motion")},
        [BAY_TRACKS] = {.name = "tracks"},
        [GATE] = {"gate", .kind = VALUE_LABEL, .labels = gate_labels, .subject = "zone"},
        [DOOR_IN] = {"in", .subject = "line"},
        [DOOR_OUT] = {"out", .subject = "line"},
        [DARK] = {STATE_FIELD("dark"), .fault = true},
        [BUSY] = {STATE_FIELD("busy"), .causes = busy},
        [EITHER] = {STATE_FIELD("either"), .causes = either},
    };
    fields[OPEN_COUNT].name = gate_labels[0];
    static struct schema_value values[VALUE_COUNT] = {
        {WHOLE_FRAME, "states", &fields[MOTION], .path = "states.motion"},
        {0, "motion", &fields[BAY_TRACKS], .path = "zones.bay.motion.tracks"},
        {WHOLE_FRAME, "classes", &fields[GATE], .path = "classes.gate"},
        {WHOLE_FRAME, "classifiers.gates", &fields[OPEN_COUNT], .path = "classifiers.gates.open"},
        {WHOLE_FRAME, "lines.door", &fields[DOOR_IN], .path = "lines.door.in"},
        {WHOLE_FRAME, "lines.door", &fields[DOOR_OUT], .path = "lines.door.out"},
        {WHOLE_FRAME, "states", &fields[DARK], .path = "states.dark"},
        {WHOLE_FRAME, "states", &fields[BUSY], .path = "states.busy"},
        {WHOLE_FRAME, "states", &fields[EITHER], .path = "states.either"},
    };
    return (struct schema){values, VALUE_COUNT, .zones = zones, .zone_count = COUNT_OF(zones)};
}

// Each mark is known by its text, and a zone by its name. A line with no text is known by the way
// that its arrow points.
static void expect_marks(struct event_focus focus, double *values, const char *expected)
{
    static struct marks none, chosen;
    static struct marks marks = {
        5,
        {
            {MARK_BOX, MARKS_MOTION, {0.1F, 0.1F}, {0.2F, 0.2F}, .text = "near", .track = 7},
            {MARK_BOX, MARKS_MOTION, {0.8F, 0.1F}, {0.9F, 0.2F}, .text = "far", .track = 8},
            {MARK_TRIPWIRE, MARKS_LINES, .to = {0, 1}, .text = "door", .subject = "door"},
            {MARK_TRIPWIRE, MARKS_LINES, .text = "doorway", .subject = "doorway"},
            {MARK_ZONE, MARKS_ZONES, .zone = 1, .text = "open"},
        }};
    const struct schema schema = make_schema();
    const struct moment moment = {&schema, .values = values, .marks = &marks, .objects = &none};
    event_marks_choose(&focus, &moment, (bool[VALUE_COUNT]){0}, &chosen);
    char found[128] = "";
    for (int i = 0; i < chosen.count; i++) {
        const struct mark *mark = &chosen.items[i];
        const char *name = schema.zones[mark->zone].name;
        if (mark->text[0]) {
            name = mark->text;
        } else if (mark->shape == MARK_TRIPWIRE) {
            name = mark->to.y > mark->from.y ? "leftwards" : "rightwards";
        }
        snprintf(found + strlen(found), sizeof found - strlen(found), "%s ", name);
    }
    assert_string_equal(found, expected);
}

static struct event_focus about(int value, uint64_t track)
{
    return (struct event_focus){.value = value, .zone = -1, .track = track};
}

static void only_what_raised_an_event_is_marked(void **state)
{
    (void)state;
    double values[VALUE_COUNT] = {[BUSY] = STATE_ON};
    expect_marks(about(DARK, 0), values, "");
    expect_marks(about(MOTION, 0), values, "near far ");
    expect_marks(about(DOOR_IN, 8), values, "far leftwards ");
    expect_marks(about(DOOR_OUT, 8), values, "far rightwards ");
    expect_marks(about(GATE, 0), values, "gate open ");
    expect_marks(about(OPEN_COUNT, 0), values, "gate open ");
    expect_marks(about(BUSY, 0), values, "bay near ");
    expect_marks(about(EITHER, 0), values, "bay near ");
    expect_marks((struct event_focus){.value = -1, .zone = 0, .track = 8}, values, "bay far ");
    values[MOTION] = STATE_ON;
    values[GATE] = 1;
    expect_marks(about(EITHER, 0), values, "bay near far ");
    expect_marks(about(OPEN_COUNT, 0), values, "");
}

// --- The queue

enum { FRAMES = 40, NO_PICTURE = -1 };

struct deliveries {
    sem_t may_go_on;
    int count;
    uint64_t seqs[2 * FRAMES];
    int levels[2 * FRAMES];
};

static void note_delivery(void *context, const struct picture_order *order, const uint8_t *jpeg,
                          size_t size)
{
    struct deliveries *deliveries = context;
    sem_wait(&deliveries->may_go_on);
    sem_post(&deliveries->may_go_on);
    static uint8_t grey[WIDTH * HEIGHT];
    tjhandle decoder = tjInitDecompress();
    const bool decoded =
        size > 0 && tjDecompress2(decoder, jpeg, size, grey, WIDTH, 0, HEIGHT, TJPF_GRAY, 0) == 0;
    tjDestroy(decoder);
    deliveries->seqs[deliveries->count] = order->seq;
    deliveries->levels[deliveries->count++] = decoded ? grey[0] : NO_PICTURE;
}

// The queue's thread is held up until all the frames have come, two events to each.
static void each_event_gets_its_own_frame_or_none(void **state)
{
    (void)state;
    struct deliveries deliveries = {0};
    sem_init(&deliveries.may_go_on, 0, 0);
    const struct schema schema = make_schema();
    const struct layout layout = layout_grey(WIDTH, HEIGHT);
    struct error error;
    struct picture_queue *queue =
        picture_queue_open(&schema, (struct picture_sink){&deliveries, note_delivery}, &error);
    assert_true(picture_queue_plan(queue, layout.bytes, WIDTH, HEIGHT, &error));
    uint8_t pixels[WIDTH * HEIGHT];
    const struct report report = {
        .values = (double[VALUE_COUNT]){0},
        .source = {pixels, &layout, &(struct framing_settings){0}},
    };
    for (uint64_t seq = 0; seq < 2 * FRAMES; seq++) {
        const enum picture_purpose purpose = seq % 2 ? PICTURE_FOR_HISTORY : PICTURE_FOR_ALERT;
        assert_true(picture_queue_order(
            queue, &(struct picture_order){purpose, about(DARK, 0), .seq = seq}));
        if (seq % 2) {
            memset(pixels, 6 * (int)(seq / 2), sizeof pixels);
            picture_queue_give_frame(queue, &report);
        }
    }
    sem_post(&deliveries.may_go_on);
    picture_queue_close(queue);

    assert_int_equal(deliveries.count, 2 * FRAMES);
    for (int i = 0; i < 2 * FRAMES; i++) {
        assert_int_equal(deliveries.seqs[i], i);
        if (i / 2 < 32) {
            assert_in_range(abs(deliveries.levels[i] - 6 * (i / 2)), 0, 1);
        } else {
            assert_int_equal(deliveries.levels[i], NO_PICTURE);
        }
    }
}

static void a_picture_of_noise_keeps_to_its_size(void **state)
{
    (void)state;
    enum { SIDE = 720 };
    const struct schema schema = make_schema();
    const struct layout layout = pixel_format_packed("RGB24", SIDE, SIDE);
    struct arena arena = {0};
    uint8_t *noise = arena_alloc(&arena, layout.bytes);
    unsigned seed = 1;
    for (size_t i = 0; i < layout.bytes; i++) {
        noise[i] = (uint8_t)rand_r(&seed);
    }
    const struct report report = {
        .values = (double[VALUE_COUNT]){0},
        .source = {noise, &layout, &(struct framing_settings){0}},
    };
    struct moment moment;
    moment_plan(&moment, &schema, layout.bytes, &arena);
    assert_true(moment_copy(&moment, &report));
    struct event_painter painter;
    assert_true(event_painter_open(&painter, &schema, SIDE, SIDE, &arena));
    const struct event_focus focus = about(DARK, 0);
    struct error error;
    assert_true(event_painter_paint(&painter, &moment, PICTURE_FOR_HISTORY, &focus, &error));
    assert_in_range(painter.writer.size, 1, HISTORY_PICTURE_BYTES);
    assert_true(event_painter_paint(&painter, &moment, PICTURE_FOR_ALERT, &focus, &error));
    assert_in_range(painter.writer.size, ALERT_PICTURE_BYTES / 2, ALERT_PICTURE_BYTES);
    event_painter_close(&painter);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_scene_is_turned_and_cropped_as_it_is_measured),
        cmocka_unit_test(the_scene_has_its_colours_in_any_format),
        cmocka_unit_test(only_what_raised_an_event_is_marked),
        cmocka_unit_test(each_event_gets_its_own_frame_or_none),
        cmocka_unit_test(a_picture_of_noise_keeps_to_its_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
