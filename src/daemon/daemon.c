// The daemon's main thread. It answers signals and the control socket, and never calls the device,
// so a stop takes under a second whatever the frame thread is stuck in.
#include "daemon/daemon.h"

#include "base/clock.h"
#include "daemon/control.h"
#include "daemon/loop.h"
#include "daemon/status.h"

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
    struct writer printer;
    struct control_socket control;
    int signal_fd, event_fd; // the second wakes the main thread
    bool succeeded;
    struct error error;
} self;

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

// Changes nothing unless every name is right.
static json_t *reset(struct sinks *sinks, const json_t *names)
{
    const size_t count = json_array_size(names);
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < MAX(count, 1); i++) {
            const char *name = json_string_value(json_array_get(names, i));
            if (!sinks_reset(sinks, name, pass == 0)) {
                return control_refusal(EX_USAGE,
                                       "there are no totals%s%s; lines have them, and rules with "
                                       "totals = true",
                                       name ? " named " : "", name ? name : "");
            }
        }
    }
    return json_object();
}

// For `camstat teach`: a zone's latest patch, as a list of levels.
static json_t *give_patch(const struct instance *instance, const char *name)
{
    const struct schema *schema = &instance->config->schema;
    const int value = name ? schema_findf(schema, "zones.%s.confidence", name) : -1;
    struct zone_patch patch;
    if (value < 0) {
        return control_refusal(EX_CONFIG, "the daemon has no classifier for this zone; reload it");
    }
    if (!classifiers_latest(instance->camera.classifiers, schema->values[value].zone, &patch)) {
        return control_refusal(EX_UNAVAILABLE,
                               "the daemon has no frame to teach from; see `camstat status`");
    }
    json_t *levels = json_array();
    for (size_t i = 0; i < sizeof patch; i++) {
        json_array_append_new(levels, json_integer(patch.pixels[i / 3][i % 3]));
    }
    return json_pack("{so}", "patch", levels);
}

static json_t *answer(const char *name, const json_t *request)
{
    json_t *reply = NULL;
    pthread_mutex_lock(&self.loop.context.lock);
    struct sinks *sinks = self.loop.instance.sinks;
    if (strcmp(name, "status") == 0) {
        reply = status_describe(sinks);
    } else if (strcmp(name, "reset") == 0) {
        reply = reset(sinks, json_object_get(request, "names"));
    } else if (strcmp(name, "patch") == 0) {
        reply =
            give_patch(&self.loop.instance, json_string_value(json_object_get(request, "zone")));
    } else if (strcmp(name, "relearn") == 0) {
        command(COMMAND_RELEARN);
        reply = json_object();
    } else {
        reply = control_refusal(EX_PROTOCOL, "the daemon does not know this command; restart it");
    }
    pthread_mutex_unlock(&self.loop.context.lock);
    return reply;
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
        (context->wake_fd = thread_event(error)) < 0 || (self.event_fd = thread_event(error)) < 0) {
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
    sinks_start(instance->sinks, NULL);
    keep_socket();
    return true;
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
        pthread_mutex_lock(&self.loop.context.lock);
    }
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
