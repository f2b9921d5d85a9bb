#include "mqtt/publisher.h"

#include "base/clock.h"
#include "base/thread.h"
#include "mqtt/dispatch.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

// Both in seconds.
static const double STOP_WAIT = 0.2;
static const double GOODBYE_WAIT = 0.15;

// By this many keepalive periods, the broker has sent the will of any earlier connection.
static const double LATE_WILL_KEEPALIVES = 3;

static void on_connected(void *context)
{
    struct publisher *publisher = context;
    struct mqtt_setup *setup = publisher->setup;
    retained_cleanup_begin(setup->cleanup);
    retained_resend_all(&setup->retained);
    publisher->broker_known = true;
    publisher->after_outage =
        setup->context->telemetry->reconnects > 0 || outbox_depth(setup->outbox) > 0;

    // The will of a process that died on a dead link comes late, after our "online". So "online" is
    // sent again on hearing the will, and once more when the will must have passed, in case the
    // broker does not let us subscribe.
    connection_subscribe(publisher->connection, setup->topics.status, false);
    publisher->status_check = clock_monotonic() + LATE_WILL_KEEPALIVES * setup->settings->keepalive;
    if (setup->settings->commands) {
        connection_subscribe(publisher->connection, setup->topics.any_command, true);
    }
    if (setup->settings->home_assistant) {
        connection_subscribe(publisher->connection, setup->topics.home_assistant_status, false);
    }
}

static void on_lost(void *context)
{
    struct publisher *publisher = context;
    outbox_rewind(publisher->setup->outbox);
    event_sender_abandon(&publisher->sender);
    missed_alarms_lose_track(&publisher->missed);
    publisher->status_check = INFINITY;
    publisher->alarm_deadline = INFINITY;
}

// The daemon's table of commands knows which there are, and logs a refusal.
static void pass_command_on(struct publisher *publisher, const char *topic, const char *payload)
{
    json_t *request = json_pack("{so so}", "command", json_from_text(strrchr(topic, '/') + 1),
                                "payload", json_from_text(payload));
    if (!requests_add(publisher->setup->context->requests, FROM_MQTT, request)) {
        log_warning_once(&publisher->command_warning,
                         "ignoring a command from the broker: too many are waiting");
    }
}

static void hear_home_assistant(struct publisher *publisher, const char *status)
{
    if (strcmp(status, "online") == 0) {
        retained_cleanup_describe_again(publisher->setup->cleanup);
        missed_alarms_hear_birth(&publisher->missed, clock_monotonic());
    } else if (strcmp(status, "offline") == 0) {
        missed_alarms_hear_will(&publisher->missed, clock_monotonic());
    }
}

static void on_heard(void *context, const char *topic, const char *payload, bool retained)
{
    struct publisher *publisher = context;
    struct mqtt_setup *setup = publisher->setup;
    if (strcmp(topic, setup->topics.status) == 0) {
        if (!retained && strcmp(payload, "offline") == 0) {
            publisher->status_check = 0;
        }
    } else if (strcmp(topic, setup->topics.home_assistant_status) == 0) {
        if (!retained) {
            hear_home_assistant(publisher, payload);
        }
    } else if (setup->settings->commands && !retained) {
        pass_command_on(publisher, topic, payload);
    } else if (setup->settings->commands && payload[0]) {
        log_warning_once(&publisher->command_warning,
                         "ignoring the retained %s: send commands without the retain flag", topic);
    }
}

static bool is_flushed(struct publisher *publisher)
{
    const struct connection_state *state = connection_state(publisher->connection);
    const bool empty = outbox_depth(publisher->setup->outbox) == 0;
    if (state->up) {
        return empty && state->flight_count == 0;
    }
    // Without a connection, it is worth waiting only while the first attempt is still under way.
    return empty || !state->starting;
}

static void flush(struct publisher *publisher)
{
    const double end = clock_monotonic() + STOP_WAIT;
    double next = dispatch_send(publisher);
    while (!is_flushed(publisher) && clock_monotonic() < end) {
        connection_turn(publisher->connection, publisher->wake_fd, fmin(next, end));
        next = dispatch_send(publisher);
    }
}

// False if the broker has not confirmed it.
static bool say_goodbye(struct publisher *publisher)
{
    struct connection *connection = publisher->connection;
    const struct connection_message message = {
        .topic = publisher->setup->topics.status,
        .payload = "offline",
        .size = strlen("offline"),
        .retain = true,
    };
    connection_publish(connection, &message);
    const double end = clock_monotonic() + GOODBYE_WAIT;
    while (connection_state(connection)->flight_count > 0 && clock_monotonic() < end) {
        connection_turn(connection, -1, end);
    }
    return connection_state(connection)->flight_count == 0;
}

// Whether the next connection will have the same status topic on the same broker.
static bool keeps_status(const struct login *before, const struct mqtt_setup *next)
{
    return next && strcmp(before->will_topic, next->login.will_topic) == 0 &&
           strcmp(before->host, next->login.host) == 0 && before->port == next->login.port;
}

static void disconnect(struct publisher *publisher, const struct mqtt_setup *next)
{
    struct connection *connection = publisher->connection;
    flush(publisher);
    // A clean disconnect cancels the will. So if the broker has not confirmed our "offline", the
    // connection is just closed, and the will says it instead.
    if (keeps_status(&publisher->setup->login, next) ||
        (connection_state(connection)->up && say_goodbye(publisher))) {
        connection_hang_up(connection);
    }
    connection_close(connection);
    publisher->connection = NULL;
    missed_alarms_save(&publisher->missed, publisher->setup->missed_alarms);
    on_lost(publisher);
    outbox_set_outlook(publisher->setup->outbox,
                       (struct outbox_outlook){.no_broker = dispatch_lacks_broker(publisher)});
    outbox_set_sender(publisher->setup->outbox, -1);
}

static void change_setup(struct publisher *publisher)
{
    struct mqtt_setup *next = publisher->next_setup;
    if (publisher->connection && (!next || next->connection)) {
        disconnect(publisher, next);
    }
    const struct mqtt_setup *last = publisher->setup;
    publisher->setup = next;
    if (!next) {
        return;
    }
    if (!last || last->missed_alarms != next->missed_alarms) {
        missed_alarms_load(&publisher->missed, next->missed_alarms);
    }
    if (next->connection) {
        publisher->connection = next->connection;
        next->connection = NULL;
    }
    publisher->broker_known |= retained_cleanup_has_list(next->cleanup);
    publisher->status_check = INFINITY;
    outbox_set_sender(next->outbox, publisher->wake_fd);
    connection_set_handlers(
        publisher->connection,
        (struct connection_handlers){publisher, on_connected, on_lost, dispatch_settle, on_heard});
}

static void work(struct publisher *publisher)
{
    if (publisher->drains && !publisher->draining) {
        connection_hurry(publisher->connection);
        publisher->draining = true;
    }
    const double next = dispatch_send(publisher);
    connection_turn(publisher->connection, publisher->wake_fd, publisher->changes ? 0 : next);
}

static void *run(void *argument)
{
    struct publisher *publisher = argument;
    while (!publisher->closing) {
        if (atomic_exchange(&publisher->changes, false)) {
            change_setup(publisher);
            sem_post(&publisher->changed);
        } else if (publisher->setup) {
            work(publisher);
        } else {
            clock_sleep(publisher->wake_fd, INFINITY);
            eventfd_read(publisher->wake_fd, &(eventfd_t){0});
        }
    }
    return NULL;
}

bool publisher_open(struct publisher *publisher, struct error *error)
{
    *publisher = (struct publisher){.wake_fd = thread_event(error), .alarm_deadline = INFINITY};
    if (publisher->wake_fd < 0) {
        return false;
    }
    sem_init(&publisher->changed, 0, 0);
    event_sender_init(&publisher->sender, &publisher->arena);
    missed_alarms_init(&publisher->missed, &publisher->arena);
    if (publisher->arena.failed) {
        error_no_memory(error);
    } else if (thread_start(&publisher->thread, "mqtt", run, publisher, error)) {
        return true;
    }
    arena_free(&publisher->arena);
    close(publisher->wake_fd);
    return false;
}

void publisher_change(struct publisher *publisher, struct mqtt_setup *setup)
{
    publisher->next_setup = setup;
    publisher->changes = true;
    eventfd_write(publisher->wake_fd, 1);
    TEMP_FAILURE_RETRY(sem_wait(&publisher->changed));
}

void publisher_close(struct publisher *publisher)
{
    publisher->closing = true;
    eventfd_write(publisher->wake_fd, 1);
    pthread_join(publisher->thread, NULL);
    arena_free(&publisher->arena);
    close(publisher->wake_fd);
}
