#include "report/json.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const struct field count = {.name = "count"};
static const struct field by_scale = {.name = "by_scale", .list = true};

static const struct schema schema = {
    .values =
        (struct schema_value[]){
            {.zone = WHOLE_FRAME, .metric = "edges", .field = &count},
            {.zone = WHOLE_FRAME, .metric = "blobs", .field = &count},
            {.zone = WHOLE_FRAME, .metric = "blobs", .field = &by_scale},
            {.zone = WHOLE_FRAME, .metric = "blobs", .field = &by_scale, .element = 1},
            {.zone = 0, .metric = "blobs", .field = &count},
        },
    .value_count = 5,
    .zones = {{.name = "bay"}, {.name = "bare"}},
    .zone_count = 2,
    .states = {{.name = "dark"}, {.name = "full"}},
    .state_count = 2,
};

static char buffer[4 * KIB];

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
        .values = (double[]){5, 3, 2, INFINITY, NAN},
        .fresh = (bool[]){false, true, true, true, true},
        .states = {STATE_UNKNOWN, STATE_ON},
        .point_lists = {{"blobs", POINT_SCALE | POINT_POLARITY, NULL, next_point}},
        .point_list_count = 1,
    };
    struct text text = text_over(buffer, sizeof buffer);
    json_report(&text, &report, "a\"b\xff", true);
    assert_string_equal(
        buffer, "{\"input\":\"a\\\"b\\ufffd\",\"frame\":7,\"time\":1767225600.125,\"width\":32,"
                "\"height\":16,\"edges\":{\"count\":null},\"blobs\":{\"count\":3,\"by_scale\":"
                "[2,null],\"points\":[{\"x\":1.5,\"y\":0,\"scale\":2,\"polarity\":-1},"
                "{\"x\":1.5,\"y\":1,\"scale\":2,\"polarity\":-1}]},\"zones\":{\"bay\":{\"blobs\":"
                "{\"count\":null}},\"bare\":{}},\"states\":{\"dark\":null,\"full\":1}}");
}

static void an_event_has_its_time_to_the_millisecond(void **state)
{
    (void)state;
    struct text text = text_over(buffer, sizeof buffer);
    json_event(&text, &schema,
               &(struct event){9007199254740991, 4, 1767225600.12345, 1, STATE_OFF});
    assert_string_equal(buffer, "{\"run\":9007199254740991,\"seq\":4,\"time\":1767225600.123,"
                                "\"state\":\"full\",\"value\":0}");
}

static void the_capacity_holds_the_longest_numbers(void **state)
{
    (void)state;
    const double longest = -1.234567890123456e-308;
    const double numbers[] = {longest, longest, longest, longest, longest};
    const struct summary summary = {
        &schema,
        UINT64_MAX,
        UINT64_MAX,
        -1.23456789012345e300,
        -1.23456789012345e300,
        UINT64_MAX,
        UINT64_MAX,
        numbers,
        numbers,
        numbers,
    };
    assert_in_range(json_capacity(&schema), 1, sizeof buffer);
    struct text text = text_over(buffer, json_capacity(&schema));
    json_summary(&text, &summary);
    assert_false(text.overflowed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_report_has_nulls_for_what_is_stale_or_not_finite),
        cmocka_unit_test(an_event_has_its_time_to_the_millisecond),
        cmocka_unit_test(the_capacity_holds_the_longest_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
