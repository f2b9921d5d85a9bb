#include "report/message.h"

#include "base/option.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static const struct field count = {.name = "count"};
static const struct field by_scale = {.name = "by_scale", .list = true};

static const struct event_field crossing_fields[] = {
    {"line", EVENT_NAME}, {"direction", EVENT_NAME}, {"total", EVENT_NUMBER}};
static const struct event_type crossing = {"crossing", EVENT_FIELDS(crossing_fields)};
static const struct event_field class_fields[] = {{"zone", EVENT_NAME}, {"class", EVENT_NAME}};
static const struct event_type change = {"class", EVENT_FIELDS(class_fields)};

static const struct field in = {.name = "in",
                                .kind = VALUE_COUNTER,
                                .subject = "line",
                                .name_key = "direction",
                                .event = &crossing};
static const struct field door = {.name = "door",
                                  .subject = "zone",
                                  .event = &change,
                                  .kind = VALUE_LABEL,
                                  .labels = (const char *const[]){"shut", "a\"jar", NULL}};
static const struct field dark = {STATE_FIELD("dark")}, full = {STATE_FIELD("full")};

enum { VALUES = 9 };
static struct schema schema;

static int describe(void **state)
{
    (void)state;
    static struct schema_zone bay = {.name = "bay"};
    schema = (struct schema){.zones = &bay, .zone_count = 1};
    schema_add(&schema, WHOLE_FRAME, "edges", &count, 0);
    schema_add(&schema, WHOLE_FRAME, "blobs", &count, 0);
    schema_add(&schema, WHOLE_FRAME, "blobs", &by_scale, 0);
    schema_add(&schema, 0, "blobs", &count, 0);
    schema_add(&schema, WHOLE_FRAME, "blobs", &by_scale, 1); // out of turn
    schema_add(&schema, WHOLE_FRAME, "lines.gate", &in, 0);
    schema_add(&schema, WHOLE_FRAME, "classes", &door, 0);
    schema_add(&schema, WHOLE_FRAME, "states", &dark, 0);
    schema_add(&schema, WHOLE_FRAME, "states", &full, 0);
    return schema.value_count != VALUES;
}

static int forget(void **state)
{
    (void)state;
    arena_free(&schema.arena);
    return 0;
}

static char buffer[16 * KIB];

// These two put a message together as the daemon does.
static void write_summary(struct text *text, const struct summary *summary)
{
    message_head(text, 1, 2, 3);
    text_add(text, ",");
    message_summary_members(text, summary);
    text_add(text, "}");
}

static void write_event(struct text *text, uint64_t run, uint64_t seq, double time,
                        struct event event)
{
    message_head(text, run, seq, time);
    text_add(text, ",");
    message_event_members(text, &event);
    text_add(text, "}");
}

static bool next_point(const void *owner, size_t *cursor, struct point *point)
{
    (void)owner;
    *point = (struct point){.x = 1.5F, .y = (float)*cursor, .scale = 2, .polarity = -1};
    return ++*cursor <= 2;
}

static void a_report_has_nulls_for_what_is_stale_or_not_finite(void **state)
{
    (void)state;
    const struct report report = {
        .schema = &schema,
        .frame = 7,
        .time = 1767225600.125,
        .width = 32,
        .height = 16,
        .values = (double[]){5, 3, 2, INFINITY, NAN, 41, 1, NAN, STATE_ON},
        .fresh = (bool[]){false, true, true, true, true, true, true, true, true},
        .point_lists = {{"blobs", POINT_SCALE | POINT_POLARITY, NULL, next_point}},
        .point_list_count = 1,
    };
    struct text text = text_over(buffer, sizeof buffer);
    message_report(&text, &report, "a\"b\xff", true);
    assert_string_equal(
        buffer, "{\"input\":\"a\\\"b\ufffd\",\"frame\":7,\"time\":1767225600.125,\"width\":32,"
                "\"height\":16,\"edges\":{\"count\":null},\"blobs\":{\"count\":3,\"by_scale\":"
                "[2,null],\"points\":[{\"x\":1.5,\"y\":0,\"scale\":2,\"polarity\":-1},"
                "{\"x\":1.5,\"y\":1,\"scale\":2,\"polarity\":-1}]},\"zones\":{\"bay\":{\"blobs\":"
                "{\"count\":null}}},\"lines\":{\"gate\":{\"in\":41}},"
                "\"classes\":{\"door\":\"a\\\"jar\"},\"states\":{\"dark\":null,\"full\":1}}");
}

static void a_report_lists_the_events_that_it_has_room_for(void **state)
{
    (void)state;
    static struct event events[1000];
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        events[i] = schema_event(&schema, 5, 42 + i);
    }
    struct report report = {
        .schema = &schema, .values = (double[VALUES]){0}, .events = {events, .count = 2}};
    struct text text = text_over(buffer, message_capacity(&schema));
    message_report(&text, &report, NULL, false);
    assert_non_null(strstr(buffer, "\"events\""));
    assert_string_equal(strstr(buffer, "\"events\""),
                        "\"events\":[{\"line\":\"gate\",\"direction\":\"in\",\"total\":42},"
                        "{\"line\":\"gate\",\"direction\":\"in\",\"total\":43}]}");

    report.events.count = COUNT_OF(events);
    text_clear(&text);
    message_report(&text, &report, NULL, false);
    assert_false(text.overflowed);
    assert_string_equal(buffer + text.length - 3, "}]}");
}

static void a_summary_averages_only_gauges(void **state)
{
    (void)state;
    const double gauges[VALUES] = {1, 2, 3, 4, 5}, last[VALUES] = {[5] = 41, NAN, 0, 1};
    struct text text = text_over(buffer, sizeof buffer);
    write_summary(&text, &(struct summary){&schema, 4, 5, 6, gauges, gauges, gauges, last});
#define GAUGES                                                                                     \
    "{\"edges\":{\"count\":1},\"blobs\":{\"count\":2,\"by_scale\":[3,4]},\"zones\":{\"bay\":{"     \
    "\"blobs\":{\"count\":5}}}}"
    assert_string_equal(buffer,
                        "{\"run\":1,\"seq\":2,\"time\":3,\"window\":4,\"frames\":5,\"dropped\":6,"
                        "\"mean\":" GAUGES ",\"min\":" GAUGES ",\"max\":" GAUGES
                        ",\"lines\":{\"gate\":{\"in\":41}},\"classes\":{\"door\":null},"
                        "\"states\":{\"dark\":0,\"full\":1}}");
}

static void an_event_has_its_time_to_the_millisecond(void **state)
{
    (void)state;
    struct text text = text_over(buffer, sizeof buffer);
    write_event(&text, 9007199254740991, 4, 1767225600.12345, schema_event(&schema, 8, STATE_OFF));
    assert_string_equal(buffer, "{\"run\":9007199254740991,\"seq\":4,\"time\":1767225600.123,"
                                "\"state\":\"full\",\"value\":0}");
    text_clear(&text);
    write_event(&text, 0, 0, 0, schema_event(&schema, 5, 42));
    write_event(&text, 0, 0, 0, schema_event(&schema, 6, 1));
    assert_string_equal(buffer,
                        "{\"run\":0,\"seq\":0,\"time\":0,\"line\":\"gate\",\"direction\":\"in\","
                        "\"total\":42}{\"run\":0,\"seq\":0,\"time\":0,\"zone\":\"door\","
                        "\"class\":\"a\\\"jar\"}");
}

static void an_event_of_any_type_follows_from_its_table_and_fits(void **state)
{
    (void)state;
    static const struct event_field fields[] = {{"zone", EVENT_NAME},
                                                {"kind", EVENT_NAME},
                                                {"stayed", EVENT_NUMBER},
                                                {"speed", EVENT_NUMBER}};
    static const struct event_type stay = {"stay", EVENT_FIELDS(fields)};
    struct event event = event_make(&stay);
    event.fields[0].name = "till";
    event.fields[2].number = 146.2;
    struct text text = text_over(buffer, sizeof buffer);
    message_event_members(&text, &event);
    assert_string_equal(buffer, "\"zone\":\"till\",\"kind\":null,\"stayed\":146.2,\"speed\":null");

    char longest[OPTION_NAME_SIZE] = "";
    memset(longest, 'a', sizeof longest - 1);
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        event.fields[i] = (struct event_value){-1.234567890123456e-308, longest};
    }
    struct schema own = {0};
    schema_add_event_type(&own, &stay);
    text = text_over(buffer, message_event_capacity(&own));
    write_event(&text, UINT64_MAX, UINT64_MAX, -1.23456789012345e300, event);
    assert_false(text.overflowed);
}

static void the_capacity_holds_the_longest_numbers(void **state)
{
    (void)state;
    const double longest = -1.234567890123456e-308;
    const double numbers[] = {longest, longest, longest, longest, longest, longest, 1, NAN, NAN};
    const struct summary summary = {
        &schema, -1.23456789012345e300, UINT64_MAX, UINT64_MAX, numbers, numbers, numbers, numbers,
    };
    assert_in_range(message_capacity(&schema), 1, sizeof buffer);
    struct text text = text_over(buffer, message_capacity(&schema));
    message_head(&text, UINT64_MAX, UINT64_MAX, -1.23456789012345e300);
    text_add(&text, ",");
    message_summary_members(&text, &summary);
    text_add(&text, "}");
    assert_false(text.overflowed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_report_has_nulls_for_what_is_stale_or_not_finite),
        cmocka_unit_test(a_report_lists_the_events_that_it_has_room_for),
        cmocka_unit_test(a_summary_averages_only_gauges),
        cmocka_unit_test(an_event_has_its_time_to_the_millisecond),
        cmocka_unit_test(an_event_of_any_type_follows_from_its_table_and_fits),
        cmocka_unit_test(the_capacity_holds_the_longest_numbers),
    };
    return cmocka_run_group_tests(tests, describe, forget);
}
