#include "analyzer/readings/kept_counters.h"
#include "support/near.h"

static double stored_value(struct store_file *record)
{
    struct kept_counters kept = {0};
    assert_int_equal(store_read(record, kept_counters_decode, &kept), STORE_FOUND);
    return kept.items[0].value;
}

static void a_value_that_was_held_back_is_stored_by_a_flush(void **state)
{
    (void)state;
    struct store *store = store_open(&(struct store_request){.folder = ""}, &(struct error){0});
    struct store_file *record = store_file(store, "counters", KEPT_COUNTERS_BYTES);
    struct counter_saver saver = {0};
    struct kept_counters now = {.count = 1};
    for (int second = 1; second <= 100; second++) {
        now.items[0].value = second;
        counter_saver_update(&saver, record, &now, second);
    }
    assert_true(stored_value(record) < 50);
    counter_saver_flush(&saver, record, &now);
    assert_near(stored_value(record), 100, 0);
    store_close(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_that_was_held_back_is_stored_by_a_flush),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
