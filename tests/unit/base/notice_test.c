#include "base/clock.h"
#include "base/notice.h"
#include "support/measure.h"

#include <math.h>

static const json_t *member(const json_t *list, size_t index, const char *key)
{
    return json_object_get(json_array_get(list, index), key);
}

static void repeats_merge_and_the_oldest_makes_room(void **state)
{
    (void)state;
    notice_add("file %d is damaged", 0);
    notice_add("file %d is damaged", 0);
    json_t *list = notice_list();
    assert_int_equal(json_array_size(list), 1);
    assert_string_equal(json_string_value(member(list, 0, "text")), "file 0 is damaged");
    assert_int_equal(json_integer_value(member(list, 0, "count")), 2);
    assert_true(fabs(json_number_value(member(list, 0, "time")) - clock_unix()) < 60);
    json_decref(list);

    for (int i = 1; i <= NOTICE_MAX_COUNT; i++) {
        notice_add("file %d is damaged", i);
    }
    list = notice_list();
    assert_int_equal(json_array_size(list), NOTICE_MAX_COUNT);
    assert_string_equal(json_string_value(member(list, 0, "text")), "file 1 is damaged");
    assert_int_equal(json_integer_value(member(list, NOTICE_MAX_COUNT - 1, "count")), 1);
    json_decref(list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(repeats_merge_and_the_oldest_makes_room)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
