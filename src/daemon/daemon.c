// The daemon's main thread. It answers signals and the control socket, and never calls the device,
// so a stop takes under a second whatever the frame thread is stuck in.
#include "daemon/daemon.h"

#include "base/clock.h"
#include "daemon/commands.h"
#include "daemon/control.h"
#include "daemon/editor.h"
#include "daemon/edits_store.h"
#include "daemon/loop.h"

#include <errno.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

// All in seconds.
static const double FRAME_THREAD_WAIT = 0.25, PRINT_WAIT = 0.1, SOCKET_CHECK_PERIOD = 0.5;

// A process has one, since it has one set of signals.
static struct daemon {
    struct loop loop;
    struct editor editor;
    struct writer printer;
    struct control_socket control;
    int signal_fd, event_fd; // the second wakes the main thread
    bool succeeded;
    struct error error;
} self;

static struct review_queue review_queue = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void command(enum command which)
{
    if (which == COMMAND_STOP) {
        self.loop.context.stopping = true;
        eventfd_write(self.event_fd, 1);
    }
    self.loop.commands |= which;
    eventfd_write(self.loop.context.wake_fd, 1);
}

static bool open_signals(struct error *error)
{
    sigset_t set;
    sigemptyset(&set);
    const int handled[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1};
    for (size_t i = 0; i < COUNT_OF(handled); i++) {
        sigaddset(&set, handled[i]);
    }
    self.signal_fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    // A closed pipe or a file size limit is an error of that one write.
    sigaddset(&set, SIGPIPE);
    sigaddset(&set, SIGXFSZ);
    sigaddset(&set, SIGCONT); // for process_was_suspended()
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    return self.signal_fd >= 0 ||
           error_set(error, EX_OSERR, "cannot watch for signals: %s", strerror(errno));
}

static void take_signals(void)
{
    for (struct signalfd_siginfo signal; read(self.signal_fd, &signal, sizeof signal) > 0;) {
        command(signal.ssi_signo == SIGHUP    ? COMMAND_RELOAD
                : signal.ssi_signo == SIGUSR1 ? COMMAND_RELEARN
                                              : COMMAND_STOP);
    }
}

static json_t *answer(const char *name, const json_t *request)
{
    return commands_answer(&self.loop.context, &self.loop.instance, name, request);
}

// The socket follows the state folder through a new name, and is made again with it.
static void keep_socket(void)
{
    char folder[STORE_PATH_SIZE];
    pthread_mutex_lock(&self.loop.context.lock);
    const unsigned claim = store_claim(self.loop.instance.store);
    snprintf(folder, sizeof folder, "%s", store_path(self.loop.instance.store));
    pthread_mutex_unlock(&self.loop.context.lock);
    control_listen(&self.control, folder, claim);
}

static void *run_frames(void *unused)
{
    (void)unused;
    self.succeeded = loop_run(&self.loop, &self.error);
    command(COMMAND_STOP);
    return NULL;
}

static void serve(void)
{
    while (!self.loop.context.stopping) {
        keep_socket();
        struct pollfd fds[] = {
            {self.control.fd, POLLIN, 0}, {self.signal_fd, POLLIN, 0}, {self.event_fd, POLLIN, 0}};
        poll(fds, COUNT_OF(fds), clock_poll_timeout(clock_monotonic() + SOCKET_CHECK_PERIOD));
        take_signals();
        if (fds[0].revents) {
            control_serve(&self.control, answer);
        }
    }
}

static bool start(const struct config *config, bool prints, struct error *error)
{
    struct daemon_context *context = &self.loop.context;
    struct instance *instance = &self.loop.instance;
    if (!open_signals(error) || !log_queue(error) ||
        (prints && !writer_start(&self.printer, STDOUT_FILENO, 4 * MIB, error)) ||
        (context->wake_fd = thread_event(error)) < 0 || (self.event_fd = thread_event(error)) < 0 ||
        (context->requests.answered_fd = thread_event(error)) < 0) {
        return false;
    }
    context->printer = prints ? &self.printer : NULL;
    loop_init(&self.loop);
    instance->config = config;
    const struct source_request request = instance_source_request(instance, context);
    if (!instance_open(instance, &(struct instance){0}, context, error) ||
        !camera_restart(&instance->camera, &request, error)) {
        return false;
    }
    identity_visit_former(&config->identity, config->name, sinks_adopt, instance->sinks);
    edits_keep(&config->edits, instance->store);
    sinks_start(instance->sinks, NULL);
    keep_socket();
    self.editor = (struct editor){context, instance};
    return editor_start(&self.editor, error);
}

bool daemon_run(const struct config_origin *origin, const struct config *config, bool prints,
                struct error *error)
{
    // Left to itself, glibc raises this at the first large free; the heap then keeps the large
    // blocks of each old plan and stream.
    mallopt(M_MMAP_THRESHOLD, 128 * KIB);
    // One thread frees what another has allocated, which a heap for each would keep.
    mallopt(M_ARENA_MAX, 1);
    // Else the kernel, over time, rounds the heap and the stacks up to pages of 2 MiB.
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);

    struct instance *instance = &self.loop.instance;
    self.loop.context = (struct daemon_context){.origin = origin,
                                                .command = command,
                                                .requests = REQUESTS_EMPTY,
                                                .review_queue = &review_queue,
                                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                                .preparing = PTHREAD_MUTEX_INITIALIZER};
    self.control.fd = -1;
    pthread_t frames;
    const bool started =
        start(config, prints, error) && thread_start(&frames, "frames", run_frames, NULL, error);
    if (started) {
        serve();
    }
    service_stopping();
    control_close(&self.control);
    const bool stuck = started && !thread_join_within(frames, FRAME_THREAD_WAIT);

    if (stuck) {
        pthread_mutex_lock(&self.loop.context.preparing);
    }
    // It is kept, so that no other thread uses the instance again.
    pthread_mutex_lock(&self.loop.context.lock);
    sinks_close(instance->sinks);
    instance->sinks = NULL;
    writer_flush(&self.printer, PRINT_WAIT);
    if (stuck) {
        // It is in a compile or a hung device. The exit ends the children too.
        store_flush(instance->store);
        log_flush();
        _exit(0);
    }
    instance_close(instance, &(struct instance){0});
    if (started && !self.succeeded) {
        *error = self.error;
    }
    return started && self.succeeded;
}
