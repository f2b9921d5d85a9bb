// The live numbers, and both of their formats.
#include "base/option.h"
#include "report/prometheus.h"
#include "web/page_data.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { FIELDS = 3, GAUGES = FIELDS * (1 + MAX_ZONES), VALUES = GAUGES + 3 };

static const struct field count = {"count", "Things", .prometheus = "things"};
static const struct field sizes = {"sizes", "Sizes", .prometheus = "sized", .list = true};
static const struct field total = {"in", "In", .prometheus = "in_total", .kind = VALUE_COUNTER};
static const struct field door = {"door",
                                  "Door",
                                  .prometheus = "door",
                                  .label_key = "class",
                                  .kind = VALUE_LABEL,
                                  .labels = (const char *const[]){"shut", "open", NULL}};

static struct world {
    struct arena arena;
    struct schema schema;
    struct schema_zone zones[MAX_ZONES];
    char zone_names[MAX_ZONES][OPTION_NAME_SIZE];
    struct field state;
    struct zone_shape shape;
    struct telemetry telemetry;
    struct service_context context;
    struct latest latest;
    double numbers[VALUES];
    const char *reasons[VALUES];
    struct report report;
} world;

// The largest of schemas, in which the camera and every zone are named after `name`.
static void start(const char *name)
{
    world.schema = (struct schema){.zones = world.zones, .zone_count = MAX_ZONES};
    world.state = (struct field){STATE_FIELD("a"), .fault = true};
    for (int i = 0; i < MAX_ZONES; i++) {
        snprintf(world.zone_names[i], OPTION_NAME_SIZE, "%d%s", i, name);
        world.zones[i] = (struct schema_zone){world.zone_names[i], .shape = &world.shape};
    }
    for (int i = 0; i < GAUGES; i++) {
        schema_add(&world.schema, i / FIELDS - 1, "things", i % FIELDS ? &sizes : &count,
                   i % FIELDS == 2);
        world.numbers[i] = i;
    }
    const struct field *const others[] = {&total, &door, &world.state};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        schema_add(&world.schema, WHOLE_FRAME, "others", others[i], 0);
        world.numbers[GAUGES + i] = 1;
    }
    world.context =
        (struct service_context){name, .schema = &world.schema, .telemetry = &world.telemetry};
    world.report =
        (struct report){&world.schema, .values = world.numbers, .reasons = world.reasons};
    latest_init(&world.latest, &world.context, &world.arena);
    latest_camera(&world.latest, true);
}

static int stop(void **state)
{
    (void)state;
    arena_free(&world.arena);
    arena_free(&world.schema.arena);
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
                                     "camstat_things{camera=\"a\",zone=\"1a\"} 6\n"));
    assert_non_null(strstr(scrape(), "camstat_sized{camera=\"a\",index=\"1\"} 2\n"
                                     "camstat_sized{camera=\"a\",zone=\"0a\",index=\"0\"} 4\n"));
    assert_non_null(strstr(scrape(), "{camera=\"a\",state=\"a\",kind=\"fault\"} 1\n"));
    assert_non_null(
        strstr(scrape(), "camstat_in_total counter\ncamstat_in_total{camera=\"a\"} 1\n"));
    assert_non_null(strstr(scrape(), "camstat_door{camera=\"a\",class=\"shut\"} 0\n"
                                     "camstat_door{camera=\"a\",class=\"open\"} 1\n"));
}

static void a_name_stays_text(void **state)
{
    (void)state;
    start("<é\"\\\n\xff>");
    assert_non_null(strstr(scrape(), "camstat_frames_total{camera=\"<é\\\"\\\\\\n\uFFFD>\"} 0\n"));
    json_t *page = page_data_schema(&world.context, false);
    assert_string_equal(json_string_value(json_object_get(page, "name")), "<é\"\\\n\uFFFD>");
    json_decref(page);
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

static const char *reason_on_page(const char *path)
{
    static char reason[64];
    json_t *update = page_data_update(&world.latest, WHOLE_FRAME, 0);
    const char *text = json_string_value(json_object_get(json_object_get(update, "reasons"), path));
    snprintf(reason, sizeof reason, "%s", text ? text : "");
    json_decref(update);
    return reason;
}

static void a_reason_reaches_the_page_while_the_camera_is_there(void **state)
{
    (void)state;
    start("a");
    const int door_index = schema_find(&world.schema, "others.door");
    world.numbers[door_index] = NAN;
    report_explain(&world.report, door_index, "it is too dark");
    latest_frame(&world.latest, &world.report);
    assert_string_equal(reason_on_page("others.door"), "it is too dark");
    latest_camera(&world.latest, false);
    assert_string_equal(reason_on_page("others.door"), "");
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
    latest_layout(&world.latest, &(struct camera_info){.fps = 0.001});
    assert_false(latest_stalled(&world.latest));
}

static void the_longest_answers_fit(void **state)
{
    (void)state;
    char name[OPTION_NAME_SIZE] = "";
    start(memset(name, 0xff, sizeof name - 1));
    for (int i = 0; i < GAUGES; i++) {
        world.numbers[i] = -1e-30 / 3;
    }
    // Each frame seems to come in a new second.
    for (int i = 0; i < LATEST_HISTORY_SECONDS + 7; i++) {
        latest_frame(&world.latest, &world.report);
        world.latest.history_times[i % LATEST_HISTORY_SECONDS] = -1 - i;
    }
    scrape();
    json_t *update = page_data_update(&world.latest, WHOLE_FRAME, 0);
    int rows = 0;
    double oldest = 0;
    assert_int_equal(json_unpack(update, "{si s[[F]]}", "rows", &rows, "history", &oldest), 0);
    assert_true(rows == 307 && oldest == -8);
    json_decref(update);
}

static void history_follows_a_value_by_its_path(void **state)
{
    (void)state;
    start("a");
    latest_frame(&world.latest, &world.report);
    struct schema schema = {0};
    schema_add(&schema, WHOLE_FRAME, "new", &count, 0);
    schema_add(&schema, WHOLE_FRAME, "things", &sizes, 1);
    struct latest next;
    latest_init(&next, &(struct service_context){.schema = &schema}, &schema.arena);
    latest_inherit(&next, &world.latest);
    assert_true(next.history_rows == 1 && isnan(next.history[0]) && next.history[1] == 2);
    arena_free(&schema.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(labels_tell_zones_and_elements_apart, stop),
        cmocka_unit_test_teardown(a_name_stays_text, stop),
        cmocka_unit_test_teardown(nothing_outlives_the_camera, stop),
        cmocka_unit_test_teardown(a_reason_reaches_the_page_while_the_camera_is_there, stop),
        cmocka_unit_test_teardown(a_reader_does_not_hold_up_a_frame, stop),
        cmocka_unit_test_teardown(an_overdue_frame_is_a_stall, stop),
        cmocka_unit_test_teardown(history_follows_a_value_by_its_path, stop),
        cmocka_unit_test_teardown(the_longest_answers_fit, stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
