// A connection to the broker that is made again for ever, with a bounded number of messages in
// flight. No call blocks but connection_turn(). One thread uses it.
#pragma once

#include "mqtt/connector.h"

enum { CONNECTION_MAX_FLIGHT = 20 }; // what mosquitto takes from one client by default

enum connection_verdict {
    CONNECTION_DELIVERED,
    CONNECTION_TOO_LARGE, // this broker will never take it
    CONNECTION_REFUSED,
};

struct connection_receipt {
    const char *topic;
    int tag;
    enum connection_verdict verdict;
    const char *reason;
};

// Called from connection_turn().
struct connection_handlers {
    void *context;
    void (*connected)(void *context);
    // What was in flight gets no receipt.
    void (*lost)(void *context);
    // In the order of publishing. False gives up the connection, to try again later.
    bool (*settled)(void *context, const struct connection_receipt *receipt);
    void (*heard)(void *context, const char *topic, const char *payload, bool retained);
};

struct connection_message {
    const char *topic;
    const void *payload;
    size_t size;
    bool retain;
    int tag; // comes back in the receipt
};

struct connection;

// The telemetry must outlive it. The will is a retained "offline".
struct connection *connection_open(const struct login *login, struct telemetry *telemetry,
                                   struct error *error);
// Before the first turn. If the connection is up, the new handlers are told at once.
void connection_set_handlers(struct connection *connection, struct connection_handlers handlers);
// Takes NULL. Unless connection_hang_up() came first, the broker sends the will.
void connection_close(struct connection *connection);
// Disconnects in a way that cancels the will.
void connection_hang_up(struct connection *connection);

// Sleeps until there is work, `wake_fd` is readable or the deadline passes; then does the work.
void connection_turn(struct connection *connection, int wake_fd, double deadline);
// From now on, retries with the shortest delay.
void connection_hurry(struct connection *connection);

bool connection_is_up(const struct connection *connection);
// Whether the first attempt to connect is still under way.
bool connection_is_starting(const struct connection *connection);
int connection_flight_count(const struct connection *connection);
size_t connection_flight_bytes(const struct connection *connection);

// These need a connection that is up, and connection_publish() room in its flight.
void connection_publish(struct connection *connection, const struct connection_message *message);
// With `as_published`, a message that was sent as retained says so even when it comes live.
void connection_subscribe(struct connection *connection, const char *filter, bool as_published);
