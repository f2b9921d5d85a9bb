#include "render/legend.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { WIDTH = 320, HEIGHT = 120 };

static void totals_go_by_their_given_names_and_kinds_that_crossed_follow(void **state)
{
    (void)state;
    static const struct event_type crossing = {.name = "crossing"};
#define COUNTER .kind = VALUE_COUNTER, .subject = "line", .name_key = "direction"
    static const struct field fields[] = {
        {"in", "car to town", COUNTER, .subject_name = "road", .mover_kind = "car"},
        {"in", "bus to town", COUNTER, .subject_name = "road", .mover_kind = "bus"},
        {"in", "to town", COUNTER, .event = &crossing},
        {"out", "Out", COUNTER, .event = &crossing},
    };
    struct schema_value values[] = {
        {WHOLE_FRAME, "lines.road.kinds.car", .field = &fields[0]},
        {WHOLE_FRAME, "lines.road.kinds.bus", .field = &fields[1]},
        {WHOLE_FRAME, "lines.road", .field = &fields[2]},
        {WHOLE_FRAME, "lines.road", .field = &fields[3]},
    };
    const struct schema schema = {values, .value_count = COUNT_OF(values)};
    static uint8_t drawn[WIDTH * HEIGHT * 3], expected[WIDTH * HEIGHT * 3];
    struct canvas canvas = {.pixels = drawn};
    canvas_set_size(&canvas, WIDTH, HEIGHT);
    legend_add_totals(&(struct legend){.canvas = &canvas}, &schema, (double[]){2, 0, 3, 0});

    canvas.pixels = expected;
    struct legend legend = {.canvas = &canvas};
    legend_add(&legend, "road to town 3", CANVAS_WHITE, CANVAS_BLACK);
    legend_add(&legend, "road out 0", CANVAS_WHITE, CANVAS_BLACK);
    legend_add(&legend, "road car to town 2", CANVAS_WHITE, CANVAS_BLACK);
    assert_int_equal(legend.rows, 0);
    assert_memory_equal(drawn, expected, sizeof drawn);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_go_by_their_given_names_and_kinds_that_crossed_follow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
