// Chooses what the MQTT thread sends next, in this order of priority: the retained topics, events
// with their pictures, summaries, messages for Home Assistant, a snapshot, and the frames' reports.
#pragma once

#include "mqtt/publisher.h"

// Sends what it can, and returns when to come back.
double dispatch_send(struct publisher *publisher);
// The connection's handler for the broker's verdict on a message. `context` is the publisher.
void dispatch_settle(void *context, int tag, const char *topic, enum connection_verdict verdict);
// A new installation has the default broker address, and there may never be a broker there.
bool dispatch_lacks_broker(const struct publisher *publisher);
