#include "analyzer/health/reference.h"

#include "base/file.h"
#include "support/watch.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Version 1, by its offsets. Users have such files: this must not change with the code.
enum { V1_RECENT = 6352, V1_LANDMARKS = 12692, V1_CHECKSUM = 38228, V1_BYTES = 38236 };

static uint8_t bytes[V1_BYTES + 1];
static struct reference reference;

#define POKE(offset, text) memcpy(bytes + (offset), text, sizeof(text) - 1)

static void make_version_1(void)
{
    memset(bytes, 0, sizeof bytes);
    POKE(0, "camstatR\x01\x00\x00\x00\x80\x02\xe0\x01\x34\x12");
    POKE(V1_RECENT - 4, "\x00\x00\xc0\x3f\x40\x01\xf0\x00\x00\x00\x78\x56");
    POKE(V1_LANDMARKS + 133, "\x01\x02\x10\x03\x04\x09");
    POKE(V1_CHECKSUM, "\x0d\x00\x53\xa0\x97\xb9\x94\x49");
}

static void version_1_is_read_and_written(void **state)
{
    (void)state;
    make_version_1();
    assert_null(reference_decode(&reference, bytes, V1_BYTES));
    assert_true(reference.anchor.width == 640 && reference.anchor.height == 480);
    assert_int_equal(reference.anchor.cells[0], 0x1234);
    assert_true(reference.anchor.detail[SCENE_TILES - 1] == 1.5F);
    assert_true(reference.recent.width == 320 && reference.recent.cells[1] == 0x5678);
    const struct landmark *landmark = &reference.landmarks.items[1];
    assert_true(landmark->present && landmark->x == 0x1002 && landmark->y == 0x0403);
    assert_int_equal(landmark->descriptor[0], 9);

    static uint8_t written[REFERENCE_BYTES];
    reference_encode(&reference, written);
    assert_int_equal(sizeof written, V1_BYTES);
    assert_memory_equal(written, bytes, V1_BYTES);
}

static void an_impossible_scene_is_refused_despite_its_checksum(void **state)
{
    (void)state;
    reference = (struct reference){0};
    reference_encode(&reference, bytes);
    assert_non_null(reference_decode(&reference, bytes, V1_BYTES));
}

static void each_damaged_file_is_set_aside_whole(void **state)
{
    struct watch *watch = *state;
    const struct {
        size_t size, flipped;
    } cases[] = {{0, 0},        {100, 200},       {V1_BYTES + 1, V1_BYTES}, {V1_BYTES, 0},
                 {V1_BYTES, 8}, {V1_BYTES, 9000}, {V1_BYTES, V1_BYTES - 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        make_version_1();
        bytes[cases[i].flipped] ^= 2;
        assert_true(file_replace(scratch_path("reference"), bytes, cases[i].size));
        watch_open(watch);
        watch_close(watch);
        assert_int_equal(access(scratch_path("reference"), F_OK), -1);

        char name[32];
        snprintf(name, sizeof name, "reference.damaged-%zu", i + 1);
        static uint8_t kept[sizeof bytes];
        assert_int_equal(file_read(scratch_path(name), kept, sizeof kept), cases[i].size);
        assert_memory_equal(kept, bytes, cases[i].size);
    }
}

static void one_that_cannot_be_set_aside_is_left_alone(void **state)
{
    struct watch *watch = *state;
    for (int number = 1; number <= 100; number++) {
        char name[32];
        snprintf(name, sizeof name, "reference.damaged-%d", number);
        assert_int_equal(symlink(".", scratch_path(name)), 0);
    }
    assert_true(file_replace(scratch_path("reference"), "junk", 4));
    watch_open(watch);
    analyzers_relearn(watch->analyzers);
    WATCH(watch, 11, 0);
    assert_int_equal(watch_state(watch, "covered"), STATE_OFF);
    watch_close(watch);
    assert_int_equal(file_read(scratch_path("reference"), bytes, sizeof bytes), 4);
}

// A folder in the file's place cannot be read, even by root.
static void nothing_is_learned_in_place_of_one_that_cannot_be_read(void **state)
{
    struct watch *watch = *state;
    watch_open(watch);
    WATCH(watch, 11, 0);
    watch_close(watch);
    assert_int_equal(file_read(scratch_path("reference"), bytes, sizeof bytes), V1_BYTES);
    assert_int_equal(unlink(scratch_path("reference")) | mkdir(scratch_path("reference"), 0700), 0);

    watch_open(watch);
    WATCH(watch, 30, .shift = 0.1);
    assert_int_equal(watch_state(watch, "moved"), STATE_UNKNOWN);
    char draft[PATH_MAX];
    snprintf(draft, sizeof draft, "%s", scratch_path("draft"));
    assert_true(file_replace(draft, bytes, V1_BYTES));
    assert_int_equal(
        renameat2(AT_FDCWD, draft, AT_FDCWD, scratch_path("reference"), RENAME_EXCHANGE), 0);
    for (int tries = 0; tries < 1000 && watch_state(watch, "moved") != STATE_ON; tries++) {
        usleep(10000);
        WATCH(watch, 1, .shift = 0.1);
    }
    assert_int_equal(watch_state(watch, "moved"), STATE_ON);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_is_read_and_written),
        cmocka_unit_test(an_impossible_scene_is_refused_despite_its_checksum),
        WATCH_TEST(each_damaged_file_is_set_aside_whole),
        WATCH_TEST(nothing_is_learned_in_place_of_one_that_cannot_be_read),
        WATCH_TEST(one_that_cannot_be_set_aside_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
