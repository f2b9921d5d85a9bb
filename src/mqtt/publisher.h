// The MQTT thread. It keeps the connection to the broker, sends what the frame loop leaves for it,
// and passes on the commands that it hears. It never touches the disk.
#pragma once

#include "base/log.h"
#include "mqtt/event_sender.h"
#include "mqtt/missed_alarms.h"
#include "mqtt/setup.h"

#include <semaphore.h>

struct publisher {
    pthread_t thread;
    int wake_fd;
    atomic_bool drains; // no more messages will come, so it reconnects quickly
    atomic_bool closing;

    // For a change of setup, the caller sets `next_setup` and `changes`, and the thread posts
    // `changed` when it is done.
    struct mqtt_setup *next_setup;
    atomic_bool changes;
    sem_t changed;

    // Owned by the thread.
    struct mqtt_setup *setup; // NULL while MQTT is off
    struct connection *connection;
    bool broker_known; // a broker has been connected to, in this run or an earlier one
    bool draining;
    bool after_outage;     // this connection follows an outage
    double status_check;   // when to say "online" once more
    double alarm_deadline; // when to stop holding back the states that have turned on, or INFINITY
    struct log_repeat command_warning;
    struct event_sender sender;
    struct missed_alarms missed;
    struct arena arena;
};

// Starts the thread, which has nothing to do until it is given a setup.
bool publisher_open(struct publisher *publisher, struct error *error);
// Switches the thread to this setup, which may be NULL, and returns once it no longer uses the old
// one. If that ends the connection, the thread first delivers what it can, for at most a third of a
// second.
void publisher_change(struct publisher *publisher, struct mqtt_setup *setup);
// Ends the thread, which must have no setup.
void publisher_close(struct publisher *publisher);
