// The MQTT thread. It sends to the broker what the frame loop leaves for it, in order of worth: the
// retained topics, events with their pictures, summaries, what is for Home Assistant, a snapshot,
// the frames' reports. It never touches the disk.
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

    // A change of setup: the caller sets the first two, and the thread posts the third.
    struct mqtt_setup *next_setup;
    atomic_bool changes;
    sem_t changed;

    // The thread's own.
    struct mqtt_setup *setup; // NULL while MQTT is off
    struct connection *connection;
    bool broker_known; // one has taken this camera's messages, now or in an earlier run
    bool draining;
    bool after_outage;     // this connection follows one
    double status_check;   // when to say "online" once more
    double alarm_deadline; // when to stop holding back the states that have turned on, or INFINITY
    struct log_repeat command_warning;
    struct event_sender sender;
    struct missed_alarms missed;
    struct arena arena;
};

// Starts the thread, which has nothing to do until it is given a setup.
bool publisher_open(struct publisher *publisher, struct error *error);
// Returns once the thread has left its last setup for this one, which may be NULL. If that ends the
// connection, it first delivers what it can, which takes at most a third of a second.
void publisher_change(struct publisher *publisher, struct mqtt_setup *setup);
// Ends the thread, which must have no setup.
void publisher_close(struct publisher *publisher);
