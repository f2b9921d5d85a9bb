// A connection to the broker that is made again for ever, with a bounded number of messages in
// flight. No call blocks but link_turn(). One thread uses it.
#pragma once

#include "mqtt/mqtt.h"

enum { LINK_MAX_FLIGHT = 20 }; // what mosquitto takes from one client by default

enum link_verdict {
    LINK_DELIVERED,
    LINK_TOO_LARGE, // this broker will never take it
    LINK_REFUSED,
};

struct link_receipt {
    const char *topic;
    int tag;
    enum link_verdict verdict;
    const char *reason;
};

// Called from link_turn().
struct link_handlers {
    void *context;
    void (*connected)(void *context);
    // What was in flight gets no receipt.
    void (*lost)(void *context);
    // In the order of publishing. False gives up the connection, to try again later.
    bool (*settled)(void *context, const struct link_receipt *receipt);
    void (*heard)(void *context, const char *topic, const char *payload, bool retained);
};

struct link_message {
    const char *topic; // must last until the receipt
    const void *payload;
    size_t size;
    bool retain;
    int tag; // comes back in the receipt
};

struct link;

// The settings and the telemetry must outlive it. The will is a retained "offline".
struct link *link_open(const struct mqtt_settings *settings, const char *will_topic,
                       struct telemetry *telemetry, const struct link_handlers *handlers,
                       struct error *error);
// Takes NULL. Unless link_hang_up() came first, the broker sends the will.
void link_close(struct link *link);
// Disconnects in a way that cancels the will.
void link_hang_up(struct link *link);

// Sleeps until there is work, `wake_fd` is readable or the deadline passes; then does the work.
void link_turn(struct link *link, int wake_fd, double deadline);
// From now on, retries with the shortest delay.
void link_hurry(struct link *link);

bool link_is_up(const struct link *link);
// Whether the first attempt to connect is still under way.
bool link_is_starting(const struct link *link);
int link_flight_count(const struct link *link);
size_t link_flight_bytes(const struct link *link);

// These need a link that is up, and link_publish() room in its flight.
void link_publish(struct link *link, const struct link_message *message);
// With `as_published`, a message that was sent as retained says so even when it comes live.
void link_subscribe(struct link *link, const char *filter, bool as_published);
