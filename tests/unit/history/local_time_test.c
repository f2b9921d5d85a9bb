#include "history/local_time.h"
#include "support/near.h"

#include <stdlib.h>
#include <time.h>

// Rules, and not names, so that the tests need no zone files.
#define BERLIN "CET-1CEST,M3.5.0,M10.5.0/3"
#define NEPAL "<+0545>-5:45"
#define NEWFOUNDLAND "NST3:30NDT,M3.2.0,M11.1.0"
#define LORD_HOWE "<+1030>-10:30<+11>-11,M10.1.0,M4.1.0"
#define HAVANA "CST5CDT,M3.2.0/0,M11.1.0/1"

static const int64_t NOW = 1806314400; // 2027-03-29T10:00:00Z

static void live_in(const char *zone)
{
    setenv("TZ", zone, true);
    tzset();
}

static struct time_span parse(const char *text)
{
    struct time_span span = {0};
    assert_true(local_time_parse(text, NOW, &span, &(struct error){0}));
    return span;
}

static const char *format(int64_t time)
{
    static struct time_formatter formatter;
    formatter = (struct time_formatter){0};
    return local_time_format(&formatter, time);
}

static int count_hours(const char *date)
{
    const struct time_span day = parse(date);
    int count = 0;
    for (int64_t start = day.start; start < day.end; start = local_time_next(start, BY_HOUR)) {
        assert_int_equal(local_time_start(start + 899, BY_HOUR), start);
        assert_int_equal(local_time_start(start, BY_DAY), day.start);
        count++;
    }
    return count;
}

static void summer_time_makes_days_of_23_and_25_hours(void **state)
{
    (void)state;
    live_in(BERLIN);
    assert_int_equal(count_hours("2027-03-28"), 23);
    assert_int_equal(count_hours("2027-10-31"), 25);
    const int64_t first = parse("2027-10-31T02:00+02:00").start;
    assert_string_equal(format(local_time_next(first, BY_HOUR)), "2027-10-31T02:00:00+01:00");

    live_in(HAVANA);
    assert_string_equal(format(parse("2027-03-14").start), "2027-03-14T01:00:00-04:00");
    assert_int_equal(count_hours("2027-11-07"), 25);
    live_in(LORD_HOWE);
    assert_int_equal(parse("2027-04-04").end - parse("2027-04-04").start, 24 * 3600 + 1800);
    assert_int_equal(count_hours("2027-04-04"), 25);
}

static void hours_are_local_in_any_zone(void **state)
{
    (void)state;
    live_in(NEPAL);
    assert_string_equal(format(NOW + 899), "2027-03-29T15:59:59+05:45");
    assert_string_equal(format(local_time_start(NOW, BY_HOUR)), "2027-03-29T15:00:00+05:45");
    live_in(NEWFOUNDLAND);
    assert_string_equal(format(local_time_next(NOW, BY_HOUR)), "2027-03-29T08:00:00-02:30");
}

static void days_ago_are_dates(void **state)
{
    (void)state;
    live_in(BERLIN);
    assert_string_equal(format(parse("today").start), "2027-03-29T00:00:00+02:00");
    assert_string_equal(format(parse("yesterday").start), "2027-03-28T00:00:00+01:00");
    assert_string_equal(format(parse("30d").end), "2027-02-28T00:00:00+01:00");
    assert_string_equal(format(parse("yesterday 14:00").start), "2027-03-28T14:00:00+02:00");
    assert_string_equal(format(parse("30d 14:00").end), "2027-02-27T14:00:00+01:00");
    assert_int_equal(parse("2027-03-29 12:00").start, NOW);
    assert_int_equal(parse("2027-03-29T10:00:07Z").end, NOW + 7);
    assert_int_equal(parse("2027-03-29T06:30:00-03:30").start, NOW);
}

static void bad_dates_are_refused(void **state)
{
    (void)state;
    const char *const texts[] = {
        "",
        "d",
        "todays",
        "7d 25:00",
        "-1d",
        "7dd",
        "999999d",
        "27-01-01",
        "2027-02-30",
        "2027-13-01",
        "2027-01-01T",
        "2027-01-01T25:00",
        "1969-12-31",
        "2027-01-01x",
        "01/02/2027",
        "tomorrow",
        "2027-01-01T10:00+",
        "2027-01",
        "9999-01-01",
        "2027-01-01T10:00:00+01:00x",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct error error = {0};
        assert_false(local_time_parse(texts[i], NOW, &(struct time_span){0}, &error));
        assert_int_equal(error.code, EX_USAGE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(summer_time_makes_days_of_23_and_25_hours),
        cmocka_unit_test(hours_are_local_in_any_zone),
        cmocka_unit_test(days_ago_are_dates),
        cmocka_unit_test(bad_dates_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
