// The daemon's main thread. It answers signals and the control socket, and never calls the device,
// so a stop does not wait for whatever the frame thread is stuck in.
#include "daemon/daemon.h"

#include "base/clock.h"
#include "base/thread.h"
#include "daemon/commands.h"
#include "daemon/control.h"
#include "daemon/edits_store.h"
#include "daemon/loop.h"
#include "daemon/old_folders.h"
#include "daemon/restore.h"
#include "gpu/device.h"

#include <errno.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

// Seconds for which a stop waits for the frame thread, and for a reader of stdout.
static const double FRAME_THREAD_WAIT = 0.25;
static const double PRINT_WAIT = 0.1;
// Seconds between looks at whether the state folder, and with it the socket, has been made again.
static const double SOCKET_CHECK_PERIOD = 0.5;
// Seconds that the page is given to receive its reply to a restore, before the daemon restarts.
static const double RESTART_DELAY = 0.5;
enum { PRINT_QUEUE_BYTES = 4 * MIB };
enum { MMAP_THRESHOLD_BYTES = 128 * KIB };

static const struct {
    int number;
    const char *command;
} signals[] = {{SIGINT, "stop"}, {SIGTERM, "stop"}, {SIGHUP, "reload"}, {SIGUSR1, "relearn"}};

// There is one for the whole process, since signals belong to the process.
static struct daemon {
    struct loop loop;
    struct writer printer;
    struct control_socket control;
    int signal_fd;
    bool succeeded;
    struct error error;
} self;

static struct review_queue review_queue = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool open_signals(struct error *error)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        sigaddset(&set, signals[i].number);
    }
    self.signal_fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    if (self.signal_fd < 0) {
        return error_set(error, EX_OSERR, "cannot watch for signals: %s", strerror(errno));
    }
    // With these blocked, a closed pipe or a file size limit only makes that one write fail.
    sigaddset(&set, SIGPIPE);
    sigaddset(&set, SIGXFSZ);
    sigaddset(&set, SIGCONT); // for process_was_suspended()
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    return true;
}

static void obey_signal(int number)
{
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        if (signals[i].number == number) {
            json_t *request = json_pack("{ss}", "command", signals[i].command);
            json_decref(
                commands_run(&self.loop.context, &self.loop.instance, FROM_SIGNAL, request));
            json_decref(request);
        }
    }
}

static json_t *answer_socket(json_t *request)
{
    return commands_run(&self.loop.context, &self.loop.instance, FROM_SOCKET, request);
}

// Opens the socket again if the state folder has been moved or made anew.
static void keep_socket(void)
{
    char folder[STORE_PATH_SIZE];
    pthread_mutex_lock(&self.loop.context.lock);
    struct store *store = ledger_store(self.loop.instance.ledger);
    const unsigned claim = store_claim(store);
    store_path(store, folder);
    pthread_mutex_unlock(&self.loop.context.lock);
    control_listen(&self.control, folder, claim);
}

static void *run_frames(void *unused)
{
    (void)unused;
    self.succeeded = loop_run(&self.loop, &self.error);
    context_ask(&self.loop.context, &self.loop.context.stopping);
    return NULL;
}

// Returns whether the daemon is to start again.
static bool serve(void)
{
    double restart_time = INFINITY;
    while (!self.loop.context.stopping) {
        if (self.loop.context.restoring) {
            restart_time = fmin(restart_time, clock_monotonic() + RESTART_DELAY);
        }
        if (clock_monotonic() >= restart_time) {
            context_ask(&self.loop.context, &self.loop.context.stopping);
            return true;
        }
        keep_socket();
        struct pollfd fds[] = {
            {.fd = self.control.fd, .events = POLLIN},
            {.fd = self.signal_fd, .events = POLLIN},
            {.fd = self.loop.context.stop_fd, .events = POLLIN},
        };
        poll(fds, COUNT_OF(fds), clock_poll_timeout(clock_monotonic() + SOCKET_CHECK_PERIOD));
        for (struct signalfd_siginfo signal; read(self.signal_fd, &signal, sizeof signal) > 0;) {
            obey_signal((int)signal.ssi_signo);
        }
        if (fds[0].revents) {
            control_serve(&self.control, answer_socket);
        }
    }
    return false;
}

// The camera's folder is found here, once. It holds part of the configuration: the page's edits.
static struct config *load_config(const struct config_origin *origin, struct error *error)
{
    struct config_draft *draft = config_begin(origin, error);
    if (!draft) {
        return NULL;
    }
    struct folder_query query = config_query(draft);
    query.starts = true;
    struct camera_folder folder;
    folder_find(&query, &folder);
    folder_go_home(&folder);
    old_folders_gather(&query, &folder);
    return config_finish(draft, &folder, error);
}

static bool open_context(bool prints, struct error *error)
{
    struct daemon_context *context = &self.loop.context;
    if (!open_signals(error) || !log_queue(error) ||
        (prints && !writer_start(&self.printer, STDOUT_FILENO, PRINT_QUEUE_BYTES, error))) {
        return false;
    }
    context->wake_fd = thread_event(error);
    context->stop_fd = thread_event(error);
    if (context->wake_fd < 0 || context->stop_fd < 0) {
        return false;
    }
    return outputs_open(&context->outputs, prints ? &self.printer : NULL, error);
}

static bool start(bool prints, struct error *error)
{
    struct daemon_context *context = &self.loop.context;
    struct instance *instance = &self.loop.instance;
    instance->config = load_config(context->origin, error);
    if (!instance->config || !open_context(prints, error)) {
        return false;
    }
    loop_init(&self.loop);
    const struct source_request request = instance_source_request(instance, context);
    if (!instance_open(instance, context, error) ||
        !camera_restart(&instance->camera, &request, error)) {
        return false;
    }
    edits_keep(&instance->config->edits, ledger_store(instance->ledger));
    instance_commit(instance, context);
    keep_socket();
    return commands_start(context, instance, error);
}

static void tune_memory(void)
{
    // Unless the threshold is set, glibc raises it at the first large free. The heap would then
    // keep the large blocks of each old plan and stream.
    mallopt(M_MMAP_THRESHOLD, MMAP_THRESHOLD_BYTES);
    // Threads free each other's memory, and with an arena for each thread it would not be reused.
    mallopt(M_ARENA_MAX, 1);
    // Else the kernel, over time, rounds the heap and the stacks up to pages of 2 MiB.
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
}

// Commits a restore that is waiting, and restarts the daemon. Every analyzer holds state from the
// old folder, so a fresh program is the only sure way to take up the restored one. execvp() keeps
// the process id, so systemd or a container sees only a reload.
static void finish_restore(char *const *command_line, bool restarts)
{
    const struct daemon_context *context = &self.loop.context;
    if (!context->restoring) {
        return;
    }
    struct error error;
    if (!restore_commit(context->restored_folder, &error)) {
        log_error("%s", error.message);
    }
    if (restarts) {
        log_flush();
        execvp(command_line[0], command_line);
        self.succeeded =
            error_set(&self.error, EX_OSERR, "cannot run %s again: %s; start it by hand",
                      command_line[0], strerror(errno));
    }
}

bool daemon_run(const struct config_origin *origin, char *const *command_line, bool prints,
                struct error *error)
{
    tune_memory();
    gpu_set_environment();
    struct daemon_context *context = &self.loop.context;
    *context = (struct daemon_context){
        .origin = origin,
        .review_queue = &review_queue,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .preparing = PTHREAD_MUTEX_INITIALIZER,
    };
    self.control.fd = -1;
    pthread_t frames;
    const bool started =
        start(prints, error) && thread_start(&frames, "frames", run_frames, NULL, error);
    const bool restarts = started && serve();
    if (restarts) {
        service_reloading();
    } else {
        service_stopping();
    }
    control_close(&self.control);
    const bool stuck = started && !thread_join_within(frames, FRAME_THREAD_WAIT);

    // The locks are never released, so that no other thread uses the outputs or the instance again.
    if (stuck) {
        pthread_mutex_lock(&context->preparing);
    }
    pthread_mutex_lock(&context->lock);
    outputs_close(&context->outputs);
    writer_flush(&self.printer, PRINT_WAIT);
    if (stuck) {
        // The frame thread is stuck in a compile or a hung device. Exiting ends the child processes
        // too.
        finish_restore(command_line, restarts);
        log_flush();
        _exit(restarts ? EX_OSERR : 0);
    }
    instance_close(&self.loop.instance, NULL);
    finish_restore(command_line, restarts);
    if (started && !self.succeeded) {
        *error = self.error;
    }
    return started && self.succeeded;
}
