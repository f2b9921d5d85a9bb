#include "model/taps.h"
#include "support/measure.h"

#include <math.h>

static void the_radius_follows_sigma_unless_given(void **state)
{
    (void)state;
    assert_int_equal(taps_radius(2, 0), 8);
    assert_int_equal(taps_radius(M_SQRT2, 0), 6);
    assert_int_equal(taps_radius(2, 5), 2);
}

static void fixed_taps_sum_exactly_and_fit_a_lane(void **state)
{
    (void)state;
    for (int hundredths = 30; hundredths <= 1600; hundredths++) {
        const double sigma = hundredths / 100.0;
        const int radius = taps_radius(sigma, hundredths % 3 ? 0 : 3 + hundredths % 50 * 2);
        int fixed[TAPS_MAX_RADIUS + 1];
        double exact[TAPS_MAX_SIZE];
        const int one = TAPS_FIXED_ONE << taps_gauss_fixed(sigma, radius, fixed);
        taps_gauss(sigma, radius, exact);
        int sum = 0;
        for (int i = 0; i <= radius; i++) {
            assert_in_range(fixed[i], 0, INT16_MAX);
            assert_true(fabs(fixed[i] - exact[radius + i] * one) <= 1);
            sum += i ? 2 * fixed[i] : fixed[i];
        }
        assert_int_equal(sum, one);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_radius_follows_sigma_unless_given),
        cmocka_unit_test(fixed_taps_sum_exactly_and_fit_a_lane),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
