#include "daemon/signals.h"

#include "base/clock.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

// Seconds after a stop. A goodbye takes up to half a second.
static const double TAKE_OVER_AFTER = 0.25;
static const double GIVE_UP_AFTER = 0.75;

static sigset_t handled_signals(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SIGHUP);
    sigaddset(&set, SIGUSR1);
    return set;
}

static void block_signals(void)
{
    sigset_t set = handled_signals();
    // A closed pipe or a file size limit is an error of that one write.
    sigaddset(&set, SIGPIPE);
    sigaddset(&set, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
}

static void enforce_stop(struct signals *signals)
{
    const double start = clock_monotonic();
    while (!signals->answered) {
        const double waited = clock_monotonic() - start;
        if (waited > TAKE_OVER_AFTER && pthread_mutex_trylock(&signals->lock) == 0) {
            signals->say_goodbye(signals->context);
            _exit(0);
        }
        // It waits on a stalled stdout, or on the broker at the end of a file. The outbox is
        // already on the disk, and the broker sends the will.
        if (waited > GIVE_UP_AFTER) {
            _exit(0);
        }
        poll(NULL, 0, 5);
    }
}

static void *watch(void *context)
{
    struct signals *signals = context;
    const sigset_t set = handled_signals();
    for (unsigned request = 0; request != REQUEST_STOP;) {
        int number = 0;
        sigwait(&set, &number);
        request = number == SIGHUP    ? REQUEST_RELOAD
                  : number == SIGUSR1 ? REQUEST_RELEARN
                                      : REQUEST_STOP;
        atomic_fetch_or(&signals->requests, request);
        eventfd_write(signals->wake_fd, 1);
    }
    enforce_stop(signals);
    return NULL;
}

bool signals_open(struct signals *signals, void (*say_goodbye)(void *), void *context,
                  struct error *error)
{
    block_signals();
    *signals = (struct signals){
        .wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .say_goodbye = say_goodbye,
        .context = context,
    };
    pthread_mutex_lock(&signals->lock);
    const int cause =
        signals->wake_fd < 0 ? errno : pthread_create(&signals->thread, NULL, watch, signals);
    if (cause != 0) {
        pthread_mutex_unlock(&signals->lock);
        close(signals->wake_fd);
        return error_set(error, EX_OSERR, "cannot watch for signals: %s", strerror(cause));
    }
    return true;
}

void signals_close(struct signals *signals)
{
    signals_answer_stop(signals);
    pthread_kill(signals->thread, SIGINT);
    pthread_join(signals->thread, NULL);
    pthread_mutex_unlock(&signals->lock);
    close(signals->wake_fd);
}

unsigned signals_take(struct signals *signals)
{
    eventfd_t count = 0;
    eventfd_read(signals->wake_fd, &count);
    return atomic_exchange(&signals->requests, 0);
}

void signals_answer_stop(struct signals *signals)
{
    signals->answered = true;
}

void signals_enter_device(struct signals *signals)
{
    pthread_mutex_unlock(&signals->lock);
}

void signals_leave_device(struct signals *signals)
{
    pthread_mutex_lock(&signals->lock);
}

void signals_request_relearn(void)
{
    kill(getpid(), SIGUSR1);
}
