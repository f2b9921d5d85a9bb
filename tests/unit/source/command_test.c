#include "support/playback.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#define ONE_FRAME "printf 'P5 16 16 255\\n%256s' ''; "

static void assert_no_children(void)
{
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    assert_int_equal(errno, ECHILD);
}

static void arguments_reach_the_program_as_they_are(void **state)
{
    struct playback *playback = *state;
    playback_command(playback, "printf", "P5 16 16 255\\n%-256s", "$HOME;*", NULL);
    assert_string_equal(playback_story(playback), "FE");
    assert_memory_equal(playback->staging, "$HOME;* ", 8);
    assert_string_equal(source_info(playback->source)->name, "printf");
    assert_no_children();
}

static void one_picture_is_a_slow_camera_but_two_are_a_stream(void **state)
{
    struct playback *playback = *state;
    playback->request.realtime = true;
    playback->settings.fps = 50;
    playback_command(playback, "sh", "-c", "printf 'P5 16 16 255\\n%-256s' $$", NULL);
    char before[8] = "";
    for (int i = 0; i < 3; i++) {
        assert_int_equal(playback_read(playback), SOURCE_FRAME);
        assert_memory_not_equal(playback->staging, before, sizeof before);
        memcpy(before, playback->staging, sizeof before);
    }
    assert_int_equal(playback->layouts, 1);

    playback_command(playback, "printf", "P5 16 16 255\\n%-256s", "one", "two", NULL);
    const char *story = playback_story(playback);
    assert_string_equal(story + strspn(story, "F"), "E");
    assert_no_children();
}

static void a_failure_is_explained_without_the_arguments(void **state)
{
    struct playback *playback = *state;
    playback->request.realtime = true;
    playback_command(
        playback, "sh", "-c",
        "seq 100000 >&2; echo \"$0 (or '${0#*me:}'): $(echo Pbaarpgvba|tr a-zP n-za-mC)\" "
        ">&2; exit 3",
        "rtsp://me:hunter%32@camera.invalid", NULL);
    assert_string_equal(playback_story(playback), "X");
    assert_string_equal(
        playback->error.message,
        "sh: source.command ended with status 3, after saying: *** *** *** Connection");

    playback_command(playback, "ffmpeg -i rtsp://me:hunter2@camera.invalid", NULL);
    if (playback_notices_missing_programs()) {
        assert_false(playback_open(playback));
        assert_true(playback_said(playback, "there is no shell"));
    } else {
        assert_string_equal(playback_story(playback), "X");
        assert_true(playback_said(playback, "ended with status 127"));
    }
    assert_false(playback_said(playback, "hunter"));
    assert_no_children();
}

static void silence_is_a_failure_and_not_a_frame(void **state)
{
    struct playback *playback = *state;
    playback->request.realtime = true;
    playback_command(playback, "sh", "-c", ONE_FRAME "exec sleep 600", NULL);
    assert_int_equal(playback_read(playback), SOURCE_FRAME);
    playback->settings.timeout = 0.1;
    assert_int_equal(playback_read(playback), SOURCE_FAILED);
    assert_true(playback_said(playback, "no frame came for 0.1 s"));
}

static void closing_ends_a_stubborn_program_and_its_children(void **state)
{
    struct playback *playback = *state;
    playback->request.realtime = true;
    int witness[2];
    assert_int_equal(pipe(witness), 0);
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), witness[1]);
    playback_command(playback, "sh", "-c",
                     "trap '' TERM PIPE; exec 3>$0; sleep 600 & " ONE_FRAME "wait", path, NULL);
    assert_int_equal(playback_read(playback), SOURCE_FRAME);
    close(witness[1]);
    playback_clear(playback);
    assert_no_children();
    struct pollfd all_gone = {.fd = witness[0]};
    assert_int_equal(poll(&all_gone, 1, 60000), 1);
    close(witness[0]);
}

static void *read_a_frame(void *playback)
{
    playback_read(playback);
    return NULL;
}

static void the_group_outlives_the_thread_that_started_it_but_not_camstat(void **state)
{
    struct playback *playback = *state;
    playback->request.realtime = true;
    int witness[2];
    assert_int_equal(pipe(witness), 0);
    const pid_t camstat = fork();
    if (camstat == 0) {
        char path[64];
        snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), witness[1]);
        playback_command(playback, "sh", "-c",
                         "trap '' TERM HUP IO; exec 3>$0; sleep 60 & " ONE_FRAME
                         "sleep 0.2; echo >&3; wait",
                         path, NULL);
        pthread_t thread;
        pthread_create(&thread, NULL, read_a_frame, playback);
        pthread_join(thread, NULL);
        pause();
    }
    close(witness[1]);
    struct pollfd group = {.fd = witness[0], .events = POLLIN};
    const int alive = poll(&group, 1, 20000);
    kill(camstat, SIGKILL);
    waitpid(camstat, NULL, 0);
    assert_int_equal(alive, 1);
    group.events = 0; // only the hang-up
    assert_int_equal(poll(&group, 1, 20000), 1);
    close(witness[0]);
}

static void the_program_inherits_no_descriptor_and_no_blocked_signal(void **state)
{
    struct playback *playback = *state;
    sigset_t term;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    sigprocmask(SIG_BLOCK, &term, NULL);
    const int inheritable = dup2(playback->file, 77);
    playback_command(playback, "sh", "-c", "test -e /proc/$$/fd/77 || kill $$", NULL);
    assert_string_equal(playback_story(playback), "X");
    assert_true(playback_said(playback, "ended with signal 15"));
    close(inheritable);
    sigprocmask(SIG_UNBLOCK, &term, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAYBACK_TEST(arguments_reach_the_program_as_they_are),
        PLAYBACK_TEST(one_picture_is_a_slow_camera_but_two_are_a_stream),
        PLAYBACK_TEST(a_failure_is_explained_without_the_arguments),
        PLAYBACK_TEST(silence_is_a_failure_and_not_a_frame),
        PLAYBACK_TEST(closing_ends_a_stubborn_program_and_its_children),
        PLAYBACK_TEST(the_group_outlives_the_thread_that_started_it_but_not_camstat),
        PLAYBACK_TEST(the_program_inherits_no_descriptor_and_no_blocked_signal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
