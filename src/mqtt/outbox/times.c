#include "mqtt/outbox/times.h"

#include "base/clock.h"
#include "base/envelope.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/util.h"

#include <endian.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(BYTE_ORDER == LITTLE_ENDIAN, "epochs are stored as they are");

static const struct envelope ENVELOPE = {"camstatC", 1};
enum {
    FILE_BYTES = ENVELOPE_BYTES + sizeof((struct message_times *)0)->epochs,
    LEAST_STEP_MS = 1000,
    HEAD_BYTES = 96, // hold a message's run, seq and time
};

static const char *decode(void *context, const uint8_t *bytes, size_t size)
{
    struct message_times *times = context;
    const char *damage = envelope_check(&ENVELOPE, bytes, size);
    if (!damage) {
        times->count = (size - ENVELOPE_BYTES) / sizeof times->epochs[0];
        memcpy(times->epochs, bytes + ENVELOPE_HEAD, times->count * sizeof times->epochs[0]);
    }
    return damage;
}

bool message_times_open(struct message_times *times, struct store *store)
{
    char boot[64] = "";
    file_read("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    *times = (struct message_times){
        .file = store_file(store, "clock", FILE_BYTES),
        .boot = hash_bytes(HASH_START, boot, sizeof boot),
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    if (times->file && store_read(times->file, decode, times) == STORE_UNREADABLE) {
        times->file = NULL;
        return true;
    }
    return times->file;
}

static void save(const struct message_times *times)
{
    uint8_t bytes[FILE_BYTES];
    const size_t size = times->count * sizeof times->epochs[0];
    memcpy(bytes + ENVELOPE_HEAD, times->epochs, size);
    if (times->file && size > 0) {
        store_write(times->file, bytes, envelope_seal(&ENVELOPE, bytes, size));
    }
}

void message_times_inherit(struct message_times *times, const struct message_times *previous)
{
    memcpy(times->epochs, previous->epochs, sizeof times->epochs);
    memcpy(times->next_seq, previous->next_seq, sizeof times->next_seq);
    times->count = previous->count;
    save(times);
}

static int64_t present_offset(void)
{
    return llround(1e3 * (clock_unix() - clock_since_boot()));
}

void message_times_note(struct message_times *times, enum outbox_kind kind, uint64_t run,
                        uint64_t seq)
{
    const int64_t offset = present_offset();
    pthread_mutex_lock(&times->lock);
    const struct clock_epoch *last = times->count > 0 ? &times->epochs[times->count - 1] : NULL;
    if (!last || last->run != run || llabs(last->offset - offset) >= LEAST_STEP_MS) {
        if (times->count == COUNT_OF(times->epochs)) {
            memmove(times->epochs, times->epochs + 1, --times->count * sizeof *last);
        }
        times->epochs[times->count++] = (struct clock_epoch){
            times->boot, run, {times->next_seq[0], times->next_seq[1]}, offset};
        save(times);
    }
    times->next_seq[kind == OUTBOX_EVENT] = seq + 1;
    pthread_mutex_unlock(&times->lock);
}

// In milliseconds: how far the clock was set after this message, in the same boot.
static int64_t correction(struct message_times *times, bool event, uint64_t run, uint64_t seq)
{
    const struct clock_epoch *own = NULL;
    int64_t latest = 0;
    pthread_mutex_lock(&times->lock);
    for (const struct clock_epoch *epoch = times->epochs; epoch < times->epochs + times->count;
         epoch++) {
        own = epoch->run == run && epoch->first_seq[event] <= seq ? epoch : own;
        latest = own && epoch->boot == own->boot ? epoch->offset : latest;
    }
    const int64_t step =
        own ? (own->boot == times->boot ? present_offset() : latest) - own->offset : 0;
    pthread_mutex_unlock(&times->lock);
    return llabs(step) >= LEAST_STEP_MS ? step : 0;
}

// Where the value after this key starts, or the end of the text.
static char *find_value(char *head, const char *key)
{
    char *found = strstr(head, key);
    return found ? found + strlen(key) : strchr(head, '\0');
}

void message_times_correct(struct message_times *times, struct outbox_record *record)
{
    char head[HEAD_BYTES] = "";
    memcpy(head, record->payload, MIN(record->size, sizeof head - 1));
    const int64_t step = correction(times, record->kind == OUTBOX_EVENT,
                                    strtoull(find_value(head, "\"run\":"), NULL, 10),
                                    strtoull(find_value(head, "\"seq\":"), NULL, 10));
    char *start = find_value(head, "\"time\":"), *end = start;
    const double time = strtod(start, &end) + (double)step / 1e3;
    if (step == 0 || end == start) {
        return;
    }
    char digits[OUTBOX_SLACK];
    const size_t length = snprintf(digits, sizeof digits, "%.15g", round(time * 1e3) / 1e3);
    char *place = record->payload + (start - head);
    memmove(place + length, record->payload + (end - head), record->size - (end - head));
    memcpy(place, digits, length);
    record->size += length - (end - start);
}
