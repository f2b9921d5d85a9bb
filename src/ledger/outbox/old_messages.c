#include "ledger/outbox/old_messages.h"

#include "base/envelope.h"
#include "base/file.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CLOCK_FILE "clock"

static const struct envelope ENVELOPE = {"camstatC", 1};

enum { HEAD_BYTES = 96 }; // enough for a message's run, seq and time

// Without the file, messages are sent with the times that they were stored with.
void old_clock_read(struct old_clock *clock, const char *folder, struct boots *boots)
{
    char path[PATH_MAX];
    uint8_t bytes[ENVELOPE_BYTES + sizeof clock->epochs];
    const ssize_t size = file_read(file_path_in(folder, CLOCK_FILE, path), bytes, sizeof bytes);
    if (size < 0 || envelope_check(&ENVELOPE, bytes, size)) {
        return;
    }
    clock->count = (size - ENVELOPE_BYTES) / sizeof clock->epochs[0];
    memcpy(clock->epochs, bytes + ENVELOPE_HEAD, clock->count * sizeof clock->epochs[0]);
    for (size_t i = 0; i < clock->count; i++) {
        boots_note(boots, clock->epochs[i].boot, (double)clock->epochs[i].offset / 1e3);
    }
}

void old_clock_remove(const char *folder)
{
    char path[PATH_MAX];
    unlink(file_path_in(folder, CLOCK_FILE, path));
}

// Moves past `key` if the text starts with it, and otherwise to the end.
static char *after(char *text, const char *key)
{
    if (strncmp(text, key, strlen(key)) != 0) {
        return strchr(text, '\0');
    }
    return text + strlen(key);
}

// Returns how many bytes the run, seq and time take, or 0 if the JSON does not start with them.
static size_t read_head(const struct outbox_record *record, struct message_stamp *stamp)
{
    char head[HEAD_BYTES] = "";
    memcpy(head, record->payload, MIN(record->size, sizeof head - 1));
    char *end = head;
    stamp->run = strtoull(after(end, "{\"run\":"), &end, 10);
    stamp->seq = strtoull(after(end, ",\"seq\":"), &end, 10);
    stamp->time = strtod(after(end, ",\"time\":"), &end);
    if (*end != ',' || !isfinite(stamp->time)) {
        stamp->time = NAN;
        return 0;
    }
    return (size_t)(end - head);
}

void old_message_convert(const struct old_clock *clock, const struct outbox_record *record,
                         struct outbox_message *message)
{
    const enum outbox_kind kind = record->kind == RECORD_OLD_EVENT ? OUTBOX_EVENT : OUTBOX_SUMMARY;
    struct message_stamp stamp = {0};
    const size_t head = read_head(record, &stamp);
    for (size_t i = 0; i < clock->count; i++) {
        const struct clock_epoch *epoch = &clock->epochs[i];
        if (epoch->run == stamp.run && epoch->first_seq[kind] <= stamp.seq) {
            stamp.boot = epoch->boot;
            stamp.since_boot = stamp.time - (double)epoch->offset / 1e3;
        }
    }
    memmove(message->text, record->payload + head, record->size - head);
    message->kind = kind;
    message->length = record->size - (uint32_t)head;
    message->stamp = stamp;
}
