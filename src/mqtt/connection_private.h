// What connection.c, which makes and ends connections, shares with flight.c, which tracks the
// messages in flight.
#pragma once

#include "base/log.h"
#include "mqtt/connection.h"
#include "mqtt/negotiation.h"
#include "mqtt/topic_backoff.h"

struct flight {
    char topic[TOPIC_SIZE];
    size_t size;
    double sent_at;
    int id, tag;
    bool answered;
    int reason; // an MQTT 5 reason code
};

enum connection_phase { BACKING_OFF, CONNECTING, AWAITING_CONNACK, UP };

struct connection {
    struct login login;
    struct telemetry *telemetry;
    struct connection_handlers handlers;
    struct connector *connector;
    struct mosquitto *client; // while awaiting the CONNACK, or up
    struct connection_state state;

    enum connection_phase phase;
    double due; // when to connect again, or to give up on an answer
    double delay, longest_delay;
    struct negotiation negotiation;
    bool reached;   // something answered at the broker's address
    int connack;    // the CONNACK's code, or -1
    int disconnect; // the reason in the broker's DISCONNECT, or 0
    bool was_up;
    bool unstable; // the last connection ended early, and this one is still new
    struct error visit_error;
    char failure[MQTT_FAILURE_SIZE];
    struct log_repeat warning, fallback_warning;

    struct flight flight[CONNECTION_MAX_FLIGHT]; // oldest first
    bool settled_any;
    uint64_t bytes_acknowledged; // by TCP
    double sending_until;        // until then, the socket counts as slowly sending
    struct topic_backoff backoff;
    uint64_t refusals_logged; // a bit for each topic's hash
};

// libmosquitto's callback for an answer.
void flight_answer(struct mosquitto *client, void *context, int id, int reason,
                   const mosquitto_property *properties);
// Calls the `settled` handler for the oldest messages that have been answered.
void flight_settle(struct connection *connection);
// Puts off the wait for an answer while the socket is still sending.
void flight_watch_progress(struct connection *connection);
// The broker has closed the connection. Backs off a topic that seems to be the cause.
void flight_note_hang_up(struct connection *connection);
