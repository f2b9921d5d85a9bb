#include "support/playback.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void only_cameras_and_commands_come_back(void **state)
{
    static const struct {
        const char *path;
        bool reopenable;
    } cases[] = {
        {"/dev/video-absent", true}, {"/dev/v4l/by-id/absent", true}, {"/dev/null", false},
        {"/dev/shm/absent", false},  {"absent.y4m", false},           {"-", false},
        {"pattern", false},
    };
    struct feed *feed = *state;
    feed_command(feed, "true", NULL);
    assert_true(source_is_reopenable(&feed->request));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        feed->request.path = cases[i].path;
        assert_int_equal(source_is_reopenable(&feed->request), cases[i].reopenable);
    }
}

static void what_cannot_be_opened_is_named_with_its_cure(void **state)
{
    static const char *const cases[][2] = {
        {"absent.y4m", "absent.y4m: No such file or directory; check the path"},
        {"/dev/video-absent", "/dev/video-absent: no such camera; plug it in"},
        {"/", "/: is a folder"},
        {"rtsp://me:hunter2@camera.invalid/", "read it with ffmpeg"},
    };
    struct feed *feed = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        feed->request.path = cases[i][0];
        assert_false(feed_open(feed));
        assert_int_equal(feed->error.code, EX_NOINPUT);
        assert_true(feed_said(feed, cases[i][1]));
        assert_false(feed_said(feed, "hunter2"));
    }
}

static void expect_refusal(const struct feed *feed, const char *key)
{
    struct option_problem problem;
    assert_false(source_options.check(&feed->settings, &problem));
    assert_string_equal(problem.key, key);
}

static void settings_that_cannot_work_are_refused(void **state)
{
    struct feed *feed = *state;
    struct option_problem problem;
    assert_true(source_options.check(&feed->settings, &problem));
    feed_describe(feed, "YUVY", 0, 0);
    expect_refusal(feed, "format");
    feed_describe(feed, "yuyv", 640, 480);
    feed->settings.stride = 640;
    expect_refusal(feed, "stride");
    feed->settings.stride = 1281;
    assert_true(source_options.check(&feed->settings, &problem));
    feed_describe(feed, "Y16", 640, 480);
    expect_refusal(feed, "stride");
    feed_command(feed, "", NULL);
    expect_refusal(feed, "command");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FEED_TEST(only_cameras_and_commands_come_back),
        FEED_TEST(what_cannot_be_opened_is_named_with_its_cure),
        FEED_TEST(settings_that_cannot_work_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
