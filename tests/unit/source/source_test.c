#include "support/playback.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void only_cameras_addresses_and_commands_come_back(void **state)
{
    static const struct {
        const char *path;
        bool reopenable;
    } cases[] = {
        {"/dev/video-absent", true}, {"/dev/v4l/by-id/absent", true},
        {"/dev/null", false},        {"/dev/shm/absent", false},
        {"absent.y4m", false},       {"-", false},
        {"pattern", false},          {"rtsp://camera.invalid/", true},
    };
    struct playback *playback = *state;
    playback_command(playback, "true", NULL);
    assert_true(source_is_reopenable(&playback->request));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        playback->request.path = cases[i].path;
        assert_int_equal(source_is_reopenable(&playback->request), cases[i].reopenable);
    }
}

static void what_cannot_be_opened_is_named_with_its_cure(void **state)
{
    static const char *const cases[][2] = {
        {"absent.y4m", "absent.y4m: No such file or directory; check the path"},
        {"/dev/video-absent", "/dev/video-absent: no such camera; plug it in"},
        {"/", "/: is a folder"},
        {"rtmp://me:hunter2@camera.invalid/", "read any other with ffmpeg"},
        {"rtsp://me:hunter2/@camera.invalid/", "source.password_file"},
        {"http://me:hunter2@/", "names no host"},
    };
    struct playback *playback = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        playback->request.path = cases[i][0];
        assert_false(playback_open(playback));
        assert_int_equal(playback->error.code, EX_NOINPUT);
        assert_true(playback_said(playback, cases[i][1]));
        assert_false(playback_said(playback, "hunter2"));
    }
}

static void expect_refusal(const struct playback *playback, const char *key)
{
    struct option_problem problem;
    assert_false(source_options.check(&playback->settings, &problem));
    assert_string_equal(problem.key, key);
}

static void settings_that_cannot_work_are_refused(void **state)
{
    struct playback *playback = *state;
    struct option_problem problem;
    assert_true(source_options.check(&playback->settings, &problem));
    playback_describe(playback, "YUVY", 0, 0);
    expect_refusal(playback, "format");
    playback_describe(playback, "yuyv", 640, 480);
    playback->settings.stride = 640;
    expect_refusal(playback, "stride");
    playback->settings.stride = 1281;
    assert_true(source_options.check(&playback->settings, &problem));
    playback_describe(playback, "Y16", 640, 480);
    expect_refusal(playback, "stride");
    playback_command(playback, "", NULL);
    expect_refusal(playback, "command");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAYBACK_TEST(only_cameras_addresses_and_commands_come_back),
        PLAYBACK_TEST(what_cannot_be_opened_is_named_with_its_cure),
        PLAYBACK_TEST(settings_that_cannot_work_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
