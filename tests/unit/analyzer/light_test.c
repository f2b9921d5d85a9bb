#include "analyzer/health/light.h"
#include "analyzer/health/tuning.h"
#include "support/measure.h"
#include "support/near.h"

static void the_shares_are_of_the_cells_that_are_in_view(void **state)
{
    (void)state;
    enum { FIRST = CAPTION_ROWS * SCENE_COLUMNS, END = SCENE_CELLS - FIRST };
    // Cells are hidden at random from one of these on.
    const int starts[] = {0, FIRST, FIRST + 13, END - 1, END, SCENE_CELLS};
    static struct scene scene;
    static bool hidden[SCENE_CELLS];
    uint32_t seed = 3;
    for (size_t trial = 0; trial < COUNT_OF(starts); trial++) {
        for (int i = 0; i < SCENE_CELLS; i++) {
            scene.cells[i] = (uint16_t)random_between(&seed, 0, UINT8_MAX * SCENE_LEVEL);
            hidden[i] = i == starts[trial] || (i > starts[trial] && random_between(&seed, 0, 1));
        }
        struct light light;
        light_measure(&light, &scene, hidden);
        for (int level = 0; level <= UINT8_MAX; level++) {
            int in_view = 0;
            int reaching = 0;
            for (int i = FIRST; i < END; i++) {
                in_view += !hidden[i];
                reaching += !hidden[i] && scene.cells[i] >= level * SCENE_LEVEL;
            }
            assert_near(light.above[level], (double)reaching / in_view, 1e-6);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shares_are_of_the_cells_that_are_in_view),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
