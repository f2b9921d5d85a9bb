// What to ask a broker for: MQTT 5 and a retained will, or less once it has shown that it takes no
// more. MQTT 3.1.1 hides refusals, so a fallback needs proof, and lasts for one connection.
#pragma once

#include <stdbool.h>

// A zeroed one asks for everything.
struct negotiation {
    enum {
        TRYING_V5,
        PROBING_V3,    // MQTT 5 got no proper answer, as it does from a dead proxy too
        CONFIRMING_V5, // MQTT 3.1.1 works
        USING_V3,
    } step;
    bool no_retain;
};

bool negotiation_uses_v5(const struct negotiation *negotiation);
// Takes the end of an attempt: the CONNACK's code, or -1 if the broker's address answered without
// one. Returns whether to try again at once, with something else, even after a success.
bool negotiation_advance(struct negotiation *negotiation, int connack);
