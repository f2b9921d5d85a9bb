#include "analyzer/health/reference.h"

#include "base/file.h"
#include "support/watch.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Version 1, by its offsets. Users have such files: this must not change with the code.
enum { V1_RECENT = 6352, V1_LANDMARKS = 12692, V1_CHECKSUM = 38228, V1_BYTES = 38236 };

// Likewise version 2, with one appearance.
enum { V2_FOCUS = 24790, V2_LANDMARKS = 24810, V2_BYTES = 50354 };

static uint8_t bytes[REFERENCE_MAX_BYTES + 1];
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

static void version_1_is_read_and_written_as_version_2(void **state)
{
    (void)state;
    make_version_1();
    assert_null(reference_decode(&reference, bytes, V1_BYTES));
    const size_t size = reference_encode(&reference, bytes);
    assert_int_equal(size, V2_BYTES);
    assert_memory_equal(bytes, "camstatR\x02\0\0\0\x01\0\x80\x02\xe0\x01\x34\x12\x34\x12", 22);
    assert_memory_equal(bytes + V2_FOCUS - 8, "\0\0\xc0\x3f\0\0\0\0\0\0\x80\x3f", 12);
    assert_memory_equal(bytes + V2_LANDMARKS + 133, "\x01\x02\x10\x03\x04\x09", 6);

    reference.appearances[1] = reference.appearances[0];
    reference.appearances[1].pose = (struct pose){1, 2, 3, 4};
    reference.count = 2;
    reference.stretched = true;
    static struct reference read;
    static uint8_t again[REFERENCE_MAX_BYTES];
    assert_null(reference_decode(&read, bytes, reference_encode(&reference, bytes)));
    assert_true(read.count == 2 && read.stretched && read.appearances[1].pose.turn == 3);
    assert_memory_equal(again, bytes, reference_encode(&read, again));
}

// The scene as 0.1.0 would have stored it, with a cell for each block.
static void store_as_version_1(const struct scene *scene)
{
    make_version_1();
    POKE(ENVELOPE_HEAD, "\x80\x00\x60\x00");
    uint8_t *at = bytes + ENVELOPE_HEAD + 4;
    for (int i = 0; i < BLOCK_COUNT; i++) {
        const uint16_t *cell =
            scene->cells + 2 * (i / BLOCK_COLUMNS * SCENE_COLUMNS + i % BLOCK_COLUMNS);
        const int mean = (cell[0] + cell[1] + cell[SCENE_COLUMNS] + cell[SCENE_COLUMNS + 1]) / 4;
        *at++ = (uint8_t)mean;
        *at++ = (uint8_t)(mean >> 8);
    }
    memcpy(at, scene->detail, sizeof scene->detail);
    envelope_seal(&(struct envelope){"camstatR", 1}, bytes, V1_BYTES - ENVELOPE_BYTES);
    assert_true(file_replace(scratch_path("reference"), bytes, V1_BYTES));
}

static void version_1_is_used_at_once(void **state)
{
    struct watch *watch = *state;
    watch_open(watch);
    WATCH(watch, 1, 0);
    watch_close(watch);
    store_as_version_1(&watch->scene);
    const struct staging stagings[] = {{.shift = 0.05}, {.cover = 1}, {.blur = 3}};
    const enum fault faults[] = {FAULT_MOVED, FAULT_COVERED, FAULT_BLURRED};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        watch_open(watch);
        watch_for(watch, 6, stagings[i]);
        assert_int_equal(watch->raised, 1U << faults[i]);
    }
    watch_open(watch);
    WATCH(watch, 0.25, 0);
    assert_int_equal(watch_state(watch, "moved"), STATE_OFF);
    assert_true(watch->values[HEALTH_FOCUS] > 0.95 && watch->values[HEALTH_SHIFT] < 0.2);
}

static void an_impossible_scene_is_refused_despite_its_checksum(void **state)
{
    (void)state;
    memset(&reference, 0, sizeof reference);
    for (reference.count = 0; reference.count < 2; reference.count++) {
        static struct reference read;
        assert_non_null(reference_decode(&read, bytes, reference_encode(&reference, bytes)));
        assert_int_equal(read.count, 0);
    }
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
    assert_int_equal(file_read(scratch_path("reference"), bytes, sizeof bytes), V2_BYTES);
    assert_int_equal(unlink(scratch_path("reference")) | mkdir(scratch_path("reference"), 0700), 0);

    watch_open(watch);
    WATCH(watch, 30, .shift = 0.1);
    assert_int_equal(watch_state(watch, "moved"), STATE_UNKNOWN);
    char draft[PATH_MAX];
    snprintf(draft, sizeof draft, "%s", scratch_path("draft"));
    assert_true(file_replace(draft, bytes, V2_BYTES));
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
        cmocka_unit_test(version_1_is_read_and_written_as_version_2),
        WATCH_TEST(version_1_is_used_at_once),
        cmocka_unit_test(an_impossible_scene_is_refused_despite_its_checksum),
        WATCH_TEST(each_damaged_file_is_set_aside_whole),
        WATCH_TEST(nothing_is_learned_in_place_of_one_that_cannot_be_read),
        WATCH_TEST(one_that_cannot_be_set_aside_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
