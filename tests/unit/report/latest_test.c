// The live numbers, and both of their formats.
#include "report/prometheus.h"
#include "web/page_data.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { FIELDS = 3, VALUES = FIELDS * (1 + MAX_ZONES) };

static const struct field count = {"count", "Things", .prometheus = "things"};
static const struct field sizes = {"sizes", "Sizes", .prometheus = "sized", .list = true};

static struct world {
    struct arena arena;
    struct schema schema;
    struct schema_value values[VALUES];
    struct zone_shape shape;
    struct telemetry telemetry;
    struct sink_context context;
    struct latest latest;
    double numbers[VALUES];
    struct report report;
} world;

// The largest of schemas, in which everything has the same name.
static void start(const char *name)
{
    world.schema =
        (struct schema){world.values, VALUES, .zone_count = MAX_ZONES, .state_count = MAX_STATES};
    for (int i = 0; i < VALUES; i++) {
        world.values[i] = (struct schema_value){i / FIELDS - 1, "things",
                                                i % FIELDS ? &sizes : &count, i % FIELDS == 2, ""};
        snprintf(world.values[i].path, SCHEMA_PATH_SIZE, "zones.%s.things.count", name);
        world.numbers[i] = i;
    }
    for (int i = 0; i < MAX_STATES; i++) {
        world.schema.zones[i % MAX_ZONES] = (struct schema_zone){name, &world.shape};
        world.schema.states[i] = (struct schema_state){name, i == 0};
    }
    world.context = (struct sink_context){name, &world.schema, .telemetry = &world.telemetry};
    world.report = (struct report){&world.schema, .values = world.numbers, .states = {STATE_ON}};
    latest_init(&world.latest, &world.context, &world.arena);
    latest_camera(&world.latest, true);
}

static int stop(void **state)
{
    (void)state;
    arena_free(&world.arena);
    return 0;
}

static struct text make_text(size_t capacity)
{
    return text_over(arena_alloc(&world.arena, capacity), capacity);
}

static const char *scrape(void)
{
    struct text text = make_text(prometheus_capacity(&world.schema));
    prometheus_write(&text, &world.latest);
    assert_false(text.overflowed);
    return text.data;
}

static void labels_tell_zones_and_elements_apart(void **state)
{
    (void)state;
    start("a");
    world.numbers[3] = NAN;
    latest_frame(&world.latest, &world.report);
    assert_non_null(strstr(scrape(), "# TYPE camstat_things gauge\n"
                                     "camstat_things{camera=\"a\"} 0\n"
                                     "camstat_things{camera=\"a\",zone=\"a\"} 6\n"));
    assert_non_null(strstr(scrape(), "camstat_sized{camera=\"a\",index=\"1\"} 2\n"
                                     "camstat_sized{camera=\"a\",zone=\"a\",index=\"0\"} 4\n"));
    assert_non_null(strstr(scrape(), "{camera=\"a\",state=\"a\",kind=\"fault\"} 1\n"));
}

static void a_name_stays_text(void **state)
{
    (void)state;
    start("<é\"\\\n\xff>");
    assert_non_null(strstr(scrape(), "camstat_frames_total{camera=\"<é\\\"\\\\\\n\uFFFD>\"} 0\n"));
    struct text text = make_text(page_data_capacity(&world.schema));
    page_data_schema(&text, &world.context, 1);
    assert_non_null(strstr(text.data, "\"name\":\"<é\\\"\\\\\\u000a\\ufffd>\""));
}

static void nothing_outlives_the_camera(void **state)
{
    (void)state;
    start("a");
    latest_frame(&world.latest, &world.report);
    latest_camera(&world.latest, false);
    latest_camera(&world.latest, true);
    assert_null(strstr(scrape(), "camstat_things{"));
    assert_null(strstr(scrape(), "camstat_state{"));
}

static void a_reader_does_not_hold_up_a_frame(void **state)
{
    (void)state;
    start("a");
    pthread_mutex_lock(&world.latest.lock);
    latest_frame(&world.latest, &world.report);
    assert_true(isnan(latest_value(&world.latest, 0)));
    pthread_mutex_unlock(&world.latest.lock);
}

static void an_overdue_frame_is_a_stall(void **state)
{
    (void)state;
    start("a");
    latest_frame(&world.latest, &world.report);
    assert_false(latest_stalled(&world.latest));
    world.latest.history_times[0] -= 100;
    assert_true(latest_stalled(&world.latest));
    latest_layout(&world.latest, &(struct sink_layout){"", "", "", .fps = 0.001});
    assert_false(latest_stalled(&world.latest));
}

static void the_longest_answers_fit(void **state)
{
    (void)state;
    char name[OPTION_NAME_SIZE] = "";
    start(memset(name, 0xff, sizeof name - 1));
    world.shape.polygon.count = POLYGON_MAX_POINTS;
    for (int i = 0; i < POLYGON_MAX_POINTS; i++) {
        world.shape.polygon.items[i] = (struct vertex){2, {1e-100 / 3, 1e-100 / 3}};
    }
    for (int i = 0; i < ZONE_MAX_EXCLUSIONS; i++) {
        world.shape.exclude.items[world.shape.exclude.count++] = world.shape.polygon;
    }
    for (int i = 0; i < VALUES; i++) {
        world.numbers[i] = -1e-30 / 3;
    }
    // Each frame seems to come in a new second.
    for (int i = 0; i < LATEST_HISTORY_SECONDS + 7; i++) {
        latest_frame(&world.latest, &world.report);
        world.latest.history_times[i % LATEST_HISTORY_SECONDS] = -1 - i;
    }
    scrape();
    struct text text = make_text(page_data_capacity(&world.schema));
    page_data_schema(&text, &world.context, 1);
    assert_false(text.overflowed);
    text_clear(&text);
    page_data_update(&text, &world.latest, 1, WHOLE_FRAME, 0);
    assert_false(text.overflowed);
    assert_non_null(strstr(text.data, "\"rows\":307,\"history\":[[-8,"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(labels_tell_zones_and_elements_apart, stop),
        cmocka_unit_test_teardown(a_name_stays_text, stop),
        cmocka_unit_test_teardown(nothing_outlives_the_camera, stop),
        cmocka_unit_test_teardown(a_reader_does_not_hold_up_a_frame, stop),
        cmocka_unit_test_teardown(an_overdue_frame_is_a_stall, stop),
        cmocka_unit_test_teardown(the_longest_answers_fit, stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
