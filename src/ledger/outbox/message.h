// A summary or an event on its way to the broker. It records the boot and the time since boot at
// which it was made, and gets its `time` only when it is sent. That is because a board with no
// battery starts measuring before its clock is set.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { OUTBOX_MAX_PAYLOAD = 256 * 1024 };

enum outbox_kind { OUTBOX_SUMMARY, OUTBOX_EVENT, OUTBOX_KINDS };

// It is stored byte for byte, which is safe because every supported machine is little-endian.
struct message_stamp {
    uint64_t run, seq;
    uint64_t boot;     // a hash of the boot's id, or 0 if that is not known
    double since_boot; // seconds
    double time;       // Unix seconds, by the clock of that moment; NAN if the text is whole JSON
};

struct outbox_message {
    uint32_t kind;         // enum outbox_kind
    uint32_t length;       // of the text
    uint32_t picture_size; // of an alarm's JPEG, which follows the text on its way to the sender
    struct message_stamp stamp;
    char text[]; // the JSON after `time`, from its comma to the closing brace
};

enum { OUTBOX_MESSAGE_BYTES = sizeof(struct outbox_message) + OUTBOX_MAX_PAYLOAD };

static inline size_t outbox_message_bytes(const struct outbox_message *message)
{
    return sizeof *message + message->length + message->picture_size;
}
