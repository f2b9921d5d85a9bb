#include "model/zone.h"
#include "support/measure.h"

enum { MAX_WIDTH = 64 };

static struct zone_shape shape_of(const double (*corners)[2], int count)
{
    struct zone_shape shape = {.polygon.count = count};
    for (int i = 0; i < count; i++) {
        shape.polygon.items[i] = (struct vertex){2, {corners[i][0], corners[i][1]}};
    }
    return shape;
}

static void a_pixel_belongs_by_its_centre(void **state)
{
    (void)state;
    const struct zone_shape box =
        shape_of((const double[][2]){{0.14, 0.26}, {0.56, 0.26}, {0.56, 0.44}, {0.14, 0.44}}, 4);
    for (int y = 0; y < 10; y++) {
        bool row[10];
        zone_fill_row(&box, 10, 10, y, row);
        for (int x = 0; x < 10; x++) {
            assert_int_equal(row[x], x >= 1 && x <= 5 && y == 3);
        }
    }
}

// Corners on a coarse grid put many centres exactly on a border. One triangle meets two others
// along a side, and a zone is cut out of another.
static void zones_that_tile_hold_each_pixel_once(void **state)
{
    (void)state;
    uint32_t seed = 3;
    for (int n = 0; n < 500; n++) {
        const double t = random_between(&seed, 1, 19) / 20.0;
        const double u = random_between(&seed, 1, 9) / 10.0;
        struct zone_shape shapes[] = {
            shape_of((const double[][2]){{0, 0}, {u, 1}, {0, 1}}, 3),
            shape_of((const double[][2]){{0, 0}, {1, 0}, {t * u, t}}, 3),
            shape_of((const double[][2]){{t * u, t}, {u, 1}, {1, 0}}, 3),
            {.exclude.count = 3},
        };
        for (int z = 0; z < 3; z++) {
            shapes[3].exclude.items[z] = shapes[z].polygon;
        }
        const struct zone_shape rest = shape_of((const double[][2]){{1, 0}, {1, 1}, {u, 1}}, 3);
        const int width = 5 * random_between(&seed, 4, 12);
        const int height = 5 * random_between(&seed, 4, 12);
        for (int y = 0; y < height; y++) {
            bool rows[5][MAX_WIDTH];
            for (int z = 0; z < 5; z++) {
                zone_fill_row(z < 4 ? &shapes[z] : &rest, width, height, y, rows[z]);
            }
            for (int x = 0; x < width; x++) {
                assert_int_equal(rows[0][x] + rows[1][x] + rows[2][x] + rows[4][x], 1);
                assert_int_equal(rows[3][x], rows[4][x]);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pixel_belongs_by_its_centre),
        cmocka_unit_test(zones_that_tile_hold_each_pixel_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
