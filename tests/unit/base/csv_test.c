#include "base/csv.h"
#include "support/measure.h"

#include <math.h>

static const char *cell_for(const char *string)
{
    static char buffer[128];
    struct text text = text_over(buffer, sizeof buffer);
    csv_text(&(struct csv){.text = &text}, string);
    return buffer;
}

static void unknown_is_an_empty_cell(void **state)
{
    (void)state;
    char buffer[128];
    struct text text = text_over(buffer, sizeof buffer);
    struct csv csv = {.text = &text};
    csv_text(&csv, NULL);
    csv_number(&csv, -1.5);
    csv_number(&csv, NAN);
    csv_end_row(&csv);
    csv_text(&csv, "2027-01-02T14:00:00-03:30");
    csv_number(&csv, 0);
    csv_end_row(&csv);
    assert_string_equal(buffer, ",-1.5,\n2027-01-02T14:00:00-03:30,0\n");
}

static void text_is_quoted_if_it_has_to_be(void **state)
{
    (void)state;
    assert_string_equal(cell_for("back door"), "back door");
    assert_string_equal(cell_for("a,b"), "\"a,b\"");
    assert_string_equal(cell_for("6\" nail"), "\"6\"\" nail\"");
    assert_string_equal(cell_for("two\nlines"), "\"two\nlines\"");
}

static void no_text_becomes_a_formula(void **state)
{
    (void)state;
    assert_string_equal(cell_for("=1+1"), "\"'=1+1\"");
    assert_string_equal(cell_for("+1"), "\"'+1\"");
    assert_string_equal(cell_for("-door"), "\"'-door\"");
    assert_string_equal(cell_for(" @SUM(A1)"), "\"' @SUM(A1)\"");
    assert_string_equal(cell_for("a;=1"), "\"a;'=1\"");
    assert_string_equal(cell_for("a\n\"=1"), "\"a\n'\"\"=1\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unknown_is_an_empty_cell),
        cmocka_unit_test(text_is_quoted_if_it_has_to_be),
        cmocka_unit_test(no_text_becomes_a_formula),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
