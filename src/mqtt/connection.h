// A connection to the broker that reconnects for as long as it is open, with a bounded number of
// messages in flight. Only connection_turn() blocks. Only one thread may use it.
#pragma once

#include "mqtt/connector.h"

enum { CONNECTION_MAX_FLIGHT = 20 }; // what mosquitto takes from one client by default

enum connection_verdict {
    CONNECTION_DELIVERED,
    CONNECTION_UNHEARD,    // delivered, and the broker says that nobody subscribes to it
    CONNECTION_TOO_LARGE,  // this broker will never take it
    CONNECTION_OVER_QUOTA, // after this verdict and the next, the topic is held back for a while
    CONNECTION_REFUSED,
};

struct connection_message {
    const char *topic;
    const void *payload;
    size_t size;
    bool retain;
    int tag; // comes back with its verdict
};

// Called from connection_turn().
struct connection_handlers {
    void *context;
    void (*connected)(void *context);
    // The messages that were in flight get no verdict.
    void (*lost)(void *context);
    // Verdicts come in the order in which the messages were published.
    void (*settled)(void *context, int tag, const char *topic, enum connection_verdict verdict);
    void (*heard)(void *context, const char *topic, const char *payload, bool retained);
};

// The connection's current state. Times are in seconds.
struct connection_state {
    bool up;
    bool starting;        // the first attempt to connect is still under way
    bool reports_unheard; // the broker can report that a message had no subscriber
    double up_since;      // on the monotonic clock
    double round_trip;    // the shortest on this connection
    int flight_count;
    size_t flight_bytes;
};

struct connection;

// The telemetry must outlive it. The will is a retained "offline".
struct connection *connection_open(const struct login *login, struct telemetry *telemetry,
                                   struct error *error);
// Call it before the first connection_turn(). If the connection is up, the new `connected` handler
// is called at once.
void connection_set_handlers(struct connection *connection, struct connection_handlers handlers);
// Accepts NULL. Unless connection_hang_up() came first, the broker sends the will.
void connection_close(struct connection *connection);
// Disconnects in a way that cancels the will.
void connection_hang_up(struct connection *connection);

// Sleeps until there is work, `wake_fd` is readable or the deadline passes; then does the work.
void connection_turn(struct connection *connection, int wake_fd, double deadline);
// From now on, retries with the shortest delay.
void connection_hurry(struct connection *connection);
const struct connection_state *connection_state(const struct connection *connection);
// For a login that is `visiting`: why it has failed, or NULL if it has not.
const struct error *connection_visit_error(const struct connection *connection);

// Whether a message on this topic may be published now. One slot is always kept free for the final
// "offline".
bool connection_accepts(const struct connection *connection, const char *topic);
// Whether the broker has refused this topic recently, so that it is being held back.
bool connection_backs_off(const struct connection *connection, const char *topic);
// Both need a connection that is up.
void connection_publish(struct connection *connection, const struct connection_message *message);
// With `as_published`, a message that was published as retained keeps that flag even when it is
// delivered live.
void connection_subscribe(struct connection *connection, const char *filter, bool as_published);
