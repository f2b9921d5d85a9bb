// Chooses what to ask a broker for: MQTT 5 and a retained will, or less once it has shown that it
// cannot do those. MQTT 3.1.1 does not report refused messages, so falling back to it needs proof,
// and lasts for only one connection.
#pragma once

#include <stdbool.h>

// A zeroed one asks for everything.
struct negotiation {
    enum {
        TRYING_V5,
        PROBING_V3,    // MQTT 5 got no proper answer, but a dead proxy would look the same
        CONFIRMING_V5, // MQTT 3.1.1 works, so MQTT 5 gets one more try
        USING_V3,
    } step;
    bool no_retain;
};

bool negotiation_uses_v5(const struct negotiation *negotiation);
// Takes the result of an attempt: the CONNACK's code, or -1 if something answered at the broker's
// address without one. Returns whether to reconnect at once with other options, which can happen
// even after a success.
bool negotiation_advance(struct negotiation *negotiation, int connack);
