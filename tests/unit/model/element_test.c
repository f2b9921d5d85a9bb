#include "model/element.h"
#include "support/near.h"

// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>
// clang-format on

static void flat_elements_are_the_familiar_ones(void **state)
{
    (void)state;
    const double expected[][9] = {
        [ELEMENT_CUBE] = {144, 144, 144, 144, 144, 144, 144, 144, 144},
        [ELEMENT_CROSS] = {0, 144, 0, 144, 144, 144, 0, 144, 0},
        [ELEMENT_GAUSS] = {9, 18, 9, 18, 36, 18, 9, 18, 9},
        [ELEMENT_MEAN] = {16, 16, 16, 16, 16, 16, 16, 16, 16},
    };
    for (int element = 0; element_names[element]; element++) {
        double weights[9];
        assert_int_equal(element_weights(element, 2, weights), 9);
        for (int i = 0; i < 9; i++) {
            assert_near(144 * weights[i], expected[element][i], 1e-6);
        }
    }
}

static void weights_add_up_in_any_dimension(void **state)
{
    (void)state;
    for (int dims = 1, cells = 3; dims <= 4; dims++, cells *= 3) {
        const double sums[] = {cells, 1 + 2 * dims, 1, 1};
        for (int element = 0; element_names[element]; element++) {
            double weights[81];
            assert_int_equal(element_weights(element, dims, weights), cells);
            double sum = 0;
            for (int i = 0; i < cells; i++) {
                assert_true(weights[i] == weights[cells - 1 - i]);
                sum += weights[i];
            }
            assert_near(sum, sums[element], 1e-6);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flat_elements_are_the_familiar_ones),
        cmocka_unit_test(weights_add_up_in_any_dimension),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
