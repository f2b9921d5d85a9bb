#include "source/stream/frame_queue.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void put(struct frame_queue *queue, uint8_t number, double now)
{
    queue->filling.body[0] = number;
    frame_queue_put(queue, now);
}

static void assert_takes(struct frame_queue *queue, uint8_t number, uint64_t after_dropping)
{
    uint64_t overtaken = UINT64_MAX;
    assert_true(frame_queue_take(queue, &overtaken));
    assert_int_equal(queue->taken.body[0], number);
    assert_int_equal(overtaken, after_dropping);
}

static void catch_up(struct frame_queue *queue)
{
    assert_false(frame_queue_take(queue, &(uint64_t){0}));
}

static void open_queue(struct frame_queue *queue, bool every_frame)
{
    frame_queue_init(queue);
    assert_true(frame_queue_plan(queue, 1, every_frame, &(struct error){0}));
    catch_up(queue);
}

static void usually_only_the_newest_waits(void **state)
{
    (void)state;
    struct frame_queue queue;
    open_queue(&queue, false);
    for (uint8_t number = 1; number <= 5; number++) {
        put(&queue, number, 100);
        assert_true(frame_queue_full_until(&queue) < 100);
    }
    assert_takes(&queue, 5, 4);
    frame_queue_free(&queue);
}

static void a_burst_waits_in_order_and_holds_the_reader_back(void **state)
{
    (void)state;
    struct frame_queue queue;
    open_queue(&queue, true);
    for (int number = 0; number < FRAME_QUEUE_DEPTH; number++) {
        assert_true(frame_queue_full_until(&queue) < 100);
        put(&queue, number, 100);
    }
    for (int number = 0; number < 20; number++) {
        assert_true(frame_queue_full_until(&queue) == 100 + LONGEST_BACKLOG);
        assert_takes(&queue, number, 0);
        put(&queue, number + FRAME_QUEUE_DEPTH, 100.5);
    }
    frame_queue_free(&queue);
}

static void a_slow_taker_gets_the_newest_until_it_catches_up(void **state)
{
    (void)state;
    struct frame_queue queue;
    open_queue(&queue, true);
    put(&queue, 1, 100);
    put(&queue, 2, 100);
    put(&queue, 3, 100 + LONGEST_BACKLOG);
    assert_takes(&queue, 3, 2);
    put(&queue, 4, 102);
    put(&queue, 5, 102);
    assert_takes(&queue, 5, 1);

    catch_up(&queue);
    put(&queue, 6, 200);
    put(&queue, 7, 200);
    assert_takes(&queue, 6, 0);
    assert_takes(&queue, 7, 0);
    frame_queue_free(&queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(usually_only_the_newest_waits),
        cmocka_unit_test(a_burst_waits_in_order_and_holds_the_reader_back),
        cmocka_unit_test(a_slow_taker_gets_the_newest_until_it_catches_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
