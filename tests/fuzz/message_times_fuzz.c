// Any payload that an outbox file holds can have its time corrected, within the room allowed.
#include "mqtt/outbox/times.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    // Run 0, which is also what a payload with no run counts as, was measured an hour early.
    static struct message_times times = {
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .count = 2,
        .epochs = {{.boot = 1}, {.boot = 1, .run = 1, .offset = 3600000}},
    };
    struct outbox_record record = {.payload = malloc(size + OUTBOX_SLACK), .size = size};
    memcpy(record.payload, data, size);
    message_times_correct(&times, &record);
    assert(record.size <= size + OUTBOX_SLACK);
    free(record.payload);
    return 0;
}
