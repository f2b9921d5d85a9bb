// Any payload that an old outbox file holds becomes a message that ends in the same text.
#include "ledger/outbox/old_messages.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct old_clock clock = {.count = 1, .epochs = {{.boot = 1, .offset = 3600000}}};
    struct outbox_message *message = malloc(sizeof *message + size);
    assert(message);
    const struct outbox_record record = {0, RECORD_OLD_SUMMARY, (uint32_t)size, (char *)data};
    old_message_convert(&clock, &record, message);
    assert(message->length <= size);
    assert(memcmp(message->text, data + size - message->length, message->length) == 0);
    assert(isnan(message->stamp.time) ? message->length == size : message->text[0] == ',');
    free(message);
    return 0;
}
