// How spots that meet in one cell of the objects' grid are kept apart.
#include "cl/objects/cell.h"
#include "support/measure.h"

enum { TRIALS = 1000 };

static unsigned random_bits(uint32_t *seed, int bits)
{
    return random_between(seed, 0, (1 << bits) - 1);
}

static struct cell_fields random_spot(uint32_t *seed)
{
    struct cell_fields spot;
    spot.strength = random_bits(seed, CELL_STRENGTH_BITS);
    spot.level = random_bits(seed, CELL_LEVEL_BITS);
    spot.x = random_bits(seed, CELL_PLACE_BITS);
    spot.y = random_bits(seed, CELL_PLACE_BITS);
    spot.contrast = random_bits(seed, CELL_CONTRAST_BITS);
    spot.size = random_bits(seed, CELL_SIZE_BITS);
    spot.traits = random_bits(seed, CELL_TRAIT_BITS);
    return spot;
}

// As the kernel's atomic maxima do.
static void assert_winner(struct cell_fields winner, struct cell_fields loser)
{
    struct spot_cell cell = cell_pack(winner);
    const struct spot_cell other = cell_pack(loser);
    for (int i = 0; i < CELL_WORDS; i++) {
        cell.words[i] = MAX(cell.words[i], other.words[i]);
    }
    const struct cell_fields kept = cell_unpack(cell);
    assert_memory_equal(&kept, &winner, sizeof kept);
}

static void the_stronger_spot_is_kept_whole(void **state)
{
    (void)state;
    uint32_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct cell_fields stronger = random_spot(&seed), weaker = random_spot(&seed);
        stronger.strength |= 1;
        weaker.strength = stronger.strength - 1;
        assert_winner(stronger, weaker);
    }
}

static void spots_of_equal_strength_are_not_mixed(void **state)
{
    (void)state;
    uint32_t seed = 2;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct cell_fields coarser = random_spot(&seed), finer = random_spot(&seed);
        coarser.level |= 1;
        finer.level = coarser.level - 1;
        finer.strength = coarser.strength;
        assert_winner(coarser, finer);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_stronger_spot_is_kept_whole),
        cmocka_unit_test(spots_of_equal_strength_are_not_mixed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
