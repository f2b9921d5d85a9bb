#include "base/thread.h"

#include "base/clock.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>

bool thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument,
                  struct error *error)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int cause = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (cause != 0) {
        return error_set(error, EX_OSERR,
                         "cannot start the %s thread: %s; raise the limits on tasks and memory",
                         name, strerror(cause));
    }
    pthread_setname_np(*thread, name);
    return true;
}

int thread_event(struct error *error)
{
    const int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (fd < 0) {
        error_set(error, EX_OSERR, "cannot make an event: %s; raise the limit on open files",
                  strerror(errno));
    }
    return fd;
}

// pthread_timedjoin_np() would follow the wall clock, which may be set meanwhile.
bool thread_join_within(pthread_t thread, double seconds)
{
    for (const double end = clock_monotonic() + seconds; pthread_tryjoin_np(thread, NULL) != 0;) {
        if (clock_monotonic() >= end) {
            pthread_detach(thread);
            return false;
        }
        poll(NULL, 0, 1);
    }
    return true;
}
