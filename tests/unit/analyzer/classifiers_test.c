#include "analyzer/classifier/classifiers.h"

#include "base/clock.h"

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

// Seconds after which a test that hangs is ended.
enum { WATCHDOG = 30 };

static atomic_bool disk_stalled, thread_stuck;

static void pause_briefly(void)
{
    clock_sleep(-1, clock_monotonic() + 0.005);
}

// Takes the place of the C library's, as an empty disk that can stop answering.
int fstatat(int fd, const char *restrict file, struct stat *restrict buf, int flag)
{
    (void)fd, (void)file, (void)buf, (void)flag;
    while (disk_stalled) {
        thread_stuck = true;
        pause_briefly();
    }
    thread_stuck = false;
    errno = ENOENT;
    return -1;
}

static void closing_does_not_wait_for_a_stalled_disk(void **state)
{
    (void)state;
    alarm(WATCHDOG);
    struct classifier_list *settings = calloc(1, sizeof *settings);
    assert_non_null(settings);
    settings->items[settings->count++] = (struct classifier_settings){
        "door", .classes = {2, {"shut", "open"}}, .examples = "/nonexistent"};
    struct classifiers *classifiers = classifiers_open(settings, true, &(struct error){0});
    assert_non_null(classifiers);
    disk_stalled = true;
    while (!thread_stuck) {
        pause_briefly();
    }
    classifiers_close(classifiers);
    assert_true(thread_stuck);

    // The thread outlives the configuration. A sanitizer sees it if it still reads that.
    free(settings);
    disk_stalled = false;
    clock_sleep(-1, clock_monotonic() + 0.1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(closing_does_not_wait_for_a_stalled_disk)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
