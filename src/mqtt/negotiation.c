#include "mqtt/negotiation.h"

#include <mqtt_protocol.h>

bool negotiation_uses_v5(const struct negotiation *negotiation)
{
    return negotiation->step == TRYING_V5 || negotiation->step == CONFIRMING_V5;
}

bool negotiation_advance(struct negotiation *negotiation, int connack)
{
    if (negotiation->step == PROBING_V3 && connack == 0) {
        negotiation->step = CONFIRMING_V5;
        return true;
    }
    if (connack == 0) {
        return false;
    }
    if (!negotiation_uses_v5(negotiation)) {
        *negotiation = (struct negotiation){0};
        return false;
    }
    if (connack == MQTT_RC_RETAIN_NOT_SUPPORTED && !negotiation->no_retain) {
        negotiation->no_retain = true;
        return true;
    }
    if (connack == MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION ||
        connack == CONNACK_REFUSED_PROTOCOL_VERSION ||
        (connack < 0 && negotiation->step == CONFIRMING_V5)) {
        negotiation->step = USING_V3;
        return true;
    }
    negotiation->step = connack < 0 ? PROBING_V3 : TRYING_V5;
    return false;
}
