#include "pipeline/answers.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static const struct field count = {.name = "count", .whole = true};
static const struct field mean = {.name = "mean"};

enum { EDGES, MEAN, KEYPOINTS, EDGES_IN_A, EDGES_IN_B, VALUES };

static struct schema_value values[VALUES] = {
    [EDGES] = {.zone = WHOLE_FRAME, .metric = "edges", .field = &count},
    [MEAN] = {.zone = WHOLE_FRAME, .metric = "stats", .field = &mean},
    [KEYPOINTS] = {.zone = WHOLE_FRAME, .metric = "keypoints", .field = &count},
    [EDGES_IN_A] = {.zone = 0, .metric = "edges", .field = &count},
    [EDGES_IN_B] = {.zone = 1, .metric = "edges", .field = &count},
};

static struct answers answers_of(double *numbers)
{
    const struct schema schema = {.values = values, .value_count = VALUES};
    bool fresh[VALUES];
    memset(fresh, true, sizeof fresh);
    const struct report report = {.schema = &schema, .values = numbers, .fresh = fresh};
    struct answers answers = {0};
    answers_add_report(&answers, &report);
    return answers;
}

// Returns what is wrong with these numbers, or "".
static const char *judge(double edges, double level, double keypoints, double in_a, double in_b)
{
    const struct answers expected = answers_of((double[]){1e6, 0.5, 500, 30, 40});
    const struct answers given = answers_of((double[]){edges, level, keypoints, in_a, in_b});
    static struct error error;
    return answers_compare(&given, &expected, &error) ? "" : error.message;
}

static void counts_are_exact(void **state)
{
    (void)state;
    assert_string_equal(judge(1e6, 0.5, 500, 30, 40), "");
    assert_string_equal(judge(1e6 + 1, 0.5, 500, 30, 40),
                        "edges.count is 1000001, and should be 1000000");
    assert_non_null(strstr(judge(1e6, 0.5, 500, 31, 39), "edges.count in the zones"));
}

static void rounding_is_forgiven_and_no_more(void **state)
{
    (void)state;
    assert_string_equal(judge(1e6, 0.500001, 503, 30, 40), "");
    assert_non_null(strstr(judge(1e6, 0.501, 500, 30, 40), "stats.mean"));
    assert_non_null(strstr(judge(1e6, NAN, 500, 30, 40), "stats.mean"));
    assert_non_null(strstr(judge(1e6, 0.5, 450, 30, 40), "keypoints.count"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_exact),
        cmocka_unit_test(rounding_is_forgiven_and_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
