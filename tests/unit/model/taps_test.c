#include "model/taps.h"
#include "support/measure.h"

#include <math.h>
#include <stdlib.h>

static void the_radius_follows_sigma_unless_given(void **state)
{
    (void)state;
    assert_int_equal(taps_radius(2, 0), 8);
    assert_int_equal(taps_radius(M_SQRT2, 0), 6);
    assert_int_equal(taps_radius(2, 5), 2);
}

static struct paired_taps some_paired_taps(int hundredths)
{
    return taps_gauss_paired(hundredths / 100.0, hundredths % 3 ? 0 : 3 + hundredths % 63 * 2);
}

static void paired_taps_are_odd_and_sum_exactly(void **state)
{
    (void)state;
    assert_int_equal(taps_gauss_paired(2, 0).radius, 7);
    assert_int_equal(taps_gauss_paired(M_SQRT2, 0).radius, 5);
    for (int hundredths = 30; hundredths <= 1600; hundredths++) {
        const struct paired_taps taps = some_paired_taps(hundredths);
        int sum = 0;
        for (int i = 0; i <= taps.radius; i++) {
            assert_in_range(taps.values[i], 1, INT16_MAX);
            assert_true(i == 0 || taps.values[i] % 2 == 1);
            sum += taps.values[i];
        }
        assert_int_equal(sum, TAPS_FIXED_ONE);
    }
}

// A pair of 2^14 would be a tie, which a GPU rounds in its own way. No pass gives a lower result
// for higher samples, so no picture goes further than a flat one through the deepest pyramid.
static void rounding_never_carries_a_pair_to_a_tie(void **state)
{
    (void)state;
    enum { WHITE = 8160, TIE = 1 << 14, MOST_PASSES = 24 };
    for (int hundredths = 30; hundredths <= 1600; hundredths++) {
        const struct paired_taps taps = some_paired_taps(hundredths);
        for (int sign = -1; sign <= 1; sign += 2) {
            int sample = sign * WHITE;
            for (int pass = 0; pass < MOST_PASSES; pass++) {
                assert_true(abs(2 * sample) < TIE);
                int fine = 0;
                for (int i = 0; i <= taps.radius; i++) {
                    fine += (2 * sample * taps.values[i] + TAPS_FIXED_ONE / 2) >> 15;
                }
                sample = (fine + pass % 2) >> 1;
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_radius_follows_sigma_unless_given),
        cmocka_unit_test(paired_taps_are_odd_and_sum_exactly),
        cmocka_unit_test(rounding_never_carries_a_pair_to_a_tie),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
