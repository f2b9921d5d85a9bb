#include "actions/runner.h"

#include "actions/action_command.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/thread.h"
#include "report/message.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    MEMBERS_BYTES = 3 * KIB, // more than any event takes; with its head, it fits a pipe's one page
    HEAD_BYTES = 256,
    SHELF_BYTES = 4 * MIB,
};

// Seconds between looks at whether an event has its id and its picture, which take a moment.
static const double CHECK_PERIOD = 0.005;

struct action_job {
    struct message_stamp stamp;
    double added_at; // on the monotonic clock
    char caption[COMMAND_VARIABLE_BYTES];
    char members[MEMBERS_BYTES];
};

struct action_runner {
    atomic_int holders;
    struct arena arena;
    struct action_counts counts;
    struct picture_shelf shelf;
    pthread_t thread;
    int stop_fd;

    pthread_mutex_t lock; // over this paragraph
    pthread_cond_t changed;
    bool stopping;
    struct action_settings settings;
    char camera[OPTION_NAME_SIZE];
    struct outbox *outbox;
    struct action_job *jobs; // a circle of ACTION_QUEUE_EVENTS
    uint64_t taken, added;
    struct log_repeat drop_warning;

    // The thread's own: copies of what it is running, since a reload may come meanwhile.
    struct action_job job;
    struct action_settings job_settings;
    char job_camera[OPTION_NAME_SIZE];
    uint8_t *jpeg;
    struct action_command command;
    struct log_repeat failure_warning;
};

// Waits for the next job, and copies it. False once the runner is stopping.
static bool take_job(struct action_runner *runner)
{
    pthread_mutex_lock(&runner->lock);
    while (!runner->stopping && runner->taken == runner->added) {
        pthread_cond_wait(&runner->changed, &runner->lock);
    }
    const bool taken = !runner->stopping;
    if (taken) {
        runner->job = runner->jobs[runner->taken++ % ACTION_QUEUE_EVENTS];
        runner->job_settings = runner->settings;
        memcpy(runner->job_camera, runner->camera, sizeof runner->job_camera);
    }
    pthread_mutex_unlock(&runner->lock);
    return taken;
}

// As on the broker, an event goes out once it is written, or else with no id after a wait.
static uint64_t await_id(struct action_runner *runner)
{
    const struct action_job *job = &runner->job;
    for (;;) {
        pthread_mutex_lock(&runner->lock);
        const uint64_t id = outbox_event_id(runner->outbox, &job->stamp);
        const bool stopping = runner->stopping;
        pthread_mutex_unlock(&runner->lock);
        if (id != 0 || stopping || clock_monotonic() >= job->added_at + OUTBOX_DISK_TIMEOUT) {
            return id;
        }
        clock_sleep(-1, clock_monotonic() + CHECK_PERIOD);
    }
}

// Copies it to `jpeg`, and returns its size.
static size_t await_picture(struct action_runner *runner)
{
    const uint64_t seq = runner->job.stamp.seq;
    while (picture_shelf_awaits(&runner->shelf, seq)) {
        clock_sleep(-1, clock_monotonic() + CHECK_PERIOD);
    }
    size_t size = 0;
    if (runner->job_settings.picture) {
        size = picture_shelf_copy(&runner->shelf, seq, runner->jpeg, OUTBOX_MAX_PAYLOAD);
    }
    picture_shelf_release(&runner->shelf, seq);
    return size;
}

static void run_job(struct action_runner *runner)
{
    const struct action_job *job = &runner->job;
    char buffer[HEAD_BYTES + MEMBERS_BYTES];
    struct text json = text_over(buffer, sizeof buffer);
    message_head(&json, job->stamp.run, job->stamp.seq, job->stamp.time);
    message_event_id(&json, await_id(runner));
    text_add(&json, job->members);
    text_add(&json, "\n");
    const struct action_input input = {
        .camera = runner->job_camera,
        .caption = job->caption,
        .json = json.data,
        .jpeg = runner->jpeg,
        .jpeg_size = await_picture(runner),
    };
    struct action_command *command = &runner->command;
    if (action_command_run(command, &runner->job_settings, &input, runner->stop_fd)) {
        runner->failure_warning = (struct log_repeat){0};
        action_counts_add_run(&runner->counts, NULL);
        return;
    }
    log_warning_once(&runner->failure_warning, "the action %s has failed: %s%s%s",
                     runner->counts.name, command->failure, command->complaint[0] ? "; " : "",
                     command->complaint);
    action_counts_add_run(&runner->counts, command->failure);
}

static void *run(void *argument)
{
    struct action_runner *runner = argument;
    while (take_job(runner)) {
        run_job(runner);
        runner->counts.waiting--;
    }
    return NULL;
}

static bool start(struct action_runner *runner, struct error *error)
{
    runner->jobs = arena_reserve(&runner->arena, ACTION_QUEUE_EVENTS * sizeof *runner->jobs);
    runner->jpeg = arena_reserve(&runner->arena, OUTBOX_MAX_PAYLOAD);
    picture_shelf_init(&runner->shelf, SHELF_BYTES, &runner->arena);
    action_command_init(&runner->command, &runner->arena);
    if (runner->arena.failed) {
        return error_no_memory(error);
    }
    runner->stop_fd = thread_event(error);
    if (runner->stop_fd < 0) {
        return false;
    }
    if (!thread_start(&runner->thread, "action", run, runner, error)) {
        close(runner->stop_fd);
        return false;
    }
    return true;
}

struct action_runner *action_runner_open(const char *name, struct error *error)
{
    struct action_runner *runner = calloc(1, sizeof *runner);
    if (!runner) {
        error_no_memory(error);
        return NULL;
    }
    runner->holders = 1;
    action_counts_init(&runner->counts, name);
    pthread_mutex_init(&runner->lock, NULL);
    pthread_cond_init(&runner->changed, NULL);
    if (!start(runner, error)) {
        arena_free(&runner->arena);
        free(runner);
        return NULL;
    }
    return runner;
}

struct action_runner *action_runner_hold(struct action_runner *runner)
{
    runner->holders++;
    return runner;
}

void action_runner_close(struct action_runner *runner)
{
    if (--runner->holders > 0) {
        return;
    }
    pthread_mutex_lock(&runner->lock);
    runner->stopping = true;
    pthread_cond_signal(&runner->changed);
    pthread_mutex_unlock(&runner->lock);
    eventfd_write(runner->stop_fd, 1);
    pthread_join(runner->thread, NULL);
    if (runner->added > runner->taken) {
        log_warning("the action %s is stopped, and has not run for its last %" PRIu64 " events",
                    runner->counts.name, runner->added - runner->taken);
    }
    close(runner->stop_fd);
    arena_free(&runner->arena);
    free(runner);
}

void action_runner_configure(struct action_runner *runner, const struct action_settings *settings,
                             const char *camera, struct outbox *outbox)
{
    pthread_mutex_lock(&runner->lock);
    runner->settings = *settings;
    snprintf(runner->camera, sizeof runner->camera, "%s", camera);
    runner->outbox = outbox;
    pthread_mutex_unlock(&runner->lock);
}

struct action_counts *action_runner_counts(struct action_runner *runner)
{
    return &runner->counts;
}

struct picture_shelf *action_runner_shelf(struct action_runner *runner)
{
    return &runner->shelf;
}

static void drop_oldest(struct action_runner *runner)
{
    runner->taken++;
    runner->counts.waiting--;
    runner->counts.dropped++;
    runner->counts.failing = true;
    log_warning_once(
        &runner->drop_warning,
        "the action %s cannot keep up, so the oldest of the %d events that wait for it "
        "are dropped; make its command faster, or give it fewer events",
        runner->counts.name, ACTION_QUEUE_EVENTS);
}

void action_runner_add(struct action_runner *runner, const struct outbox_message *event,
                       const char *caption)
{
    pthread_mutex_lock(&runner->lock);
    if (runner->added == runner->taken) {
        runner->drop_warning = (struct log_repeat){0};
    }
    if (runner->added - runner->taken == ACTION_QUEUE_EVENTS) {
        drop_oldest(runner);
    }
    struct action_job *job = &runner->jobs[runner->added++ % ACTION_QUEUE_EVENTS];
    job->stamp = event->stamp;
    job->added_at = clock_monotonic();
    snprintf(job->caption, sizeof job->caption, "%s", caption);
    snprintf(job->members, sizeof job->members, "%.*s", (int)event->length, event->text);
    runner->counts.waiting++;
    pthread_cond_signal(&runner->changed);
    pthread_mutex_unlock(&runner->lock);
}
