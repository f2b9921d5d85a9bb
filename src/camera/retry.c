#include "camera/retry.h"

#include "base/util.h"

static const struct {
    double shortest, longest; // seconds
    double growth;            // a factor
} paces[] = {
    [RETRY_DEVICE] = {.shortest = 0.1, .longest = 2, .growth = 2},
    [RETRY_CONNECTION] = {.shortest = 1, .longest = 10, .growth = 2},
    // Cameras commonly allow five wrong logins in half an hour. The first delay is short, because
    // one that is still starting may refuse the right password too.
    [RETRY_LOGIN] = {.shortest = 30, .longest = 30 * 60, .growth = 8},
};

void retry_put_off(struct retry *retry, enum retry_pace pace, double opened_at, bool delivered)
{
    if (delivered || pace != retry->pace) {
        retry->delay = 0;
    }
    retry->pace = pace;
    retry->delay =
        CLAMP(paces[pace].growth * retry->delay, paces[pace].shortest, paces[pace].longest);
    retry->at = opened_at + retry->delay;
}
