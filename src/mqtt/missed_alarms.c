#include "mqtt/missed_alarms.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/json.h"
#include "report/message.h"

#include <math.h>
#include <string.h>

// The first holds about 250 alarms, and the second the pictures of the last 20 or more.
enum { ALARM_BYTES = 40 * KIB, PICTURE_BYTES = 2 * MIB };
enum { JSON_BYTES = KIB }; // far more than an alarm takes

// Seconds. A broker notices a dead client within one and a half keepalive periods, and Home
// Assistant's period is a minute.
static const double LONGEST_WILL_DELAY = 120;
// Seconds for which an alarm is kept while there is no sign that Home Assistant is down.
static const double UNCONFIRMED_ALARM_LIFE = 24 * 3600;
// Seconds between two repeats, so that an automation can keep up.
static const double REPEAT_GAP = 0.05;

// The average rate of saving, in bytes a second. A longer list is saved less often, to spare the SD
// card.
static const double SAVING_RATE = 25;

static const uint64_t NO_ALARM = UINT64_MAX;

void missed_alarms_init(struct missed_alarms *missed, struct arena *arena)
{
    *missed = (struct missed_alarms){
        .picture = arena_reserve(arena, OUTBOX_MAX_PAYLOAD),
        .birth_time = -INFINITY,
        .unheard_from = NO_ALARM,
    };
    ring_init(&missed->alarms, arena, ALARM_BYTES);
    ring_init(&missed->pictures, arena, PICTURE_BYTES);
    char *json = arena_reserve(arena, 2 * JSON_BYTES);
    if (json) {
        missed->json = text_over(json, 2 * JSON_BYTES);
    }
}

// Forgets the alarms before this id.
static void forget(struct missed_alarms *missed, uint64_t end_id)
{
    if (end_id > 0) {
        ring_release(&missed->alarms, end_id - 1);
    }
    struct ring_entry entry;
    while (ring_peek(&missed->pictures, 0, &entry, NULL) && entry.tag < end_id) {
        ring_release(&missed->pictures, entry.id);
    }
}

static void forget_older(struct missed_alarms *missed, double time)
{
    struct ring_entry entry;
    while (ring_peek(&missed->alarms, 0, &entry, NULL) && entry.time < time) {
        forget(missed, entry.id + 1);
    }
}

// Copies the first alarm from `id` on into the text.
static bool read_alarm(struct missed_alarms *missed, uint64_t id, struct ring_entry *entry)
{
    if (!ring_peek(&missed->alarms, id, entry, missed->json.data)) {
        return false;
    }
    missed->json.length = entry->size;
    missed->json.data[entry->size] = '\0';
    return true;
}

// Returns false if it is no alarm, or is there already.
static bool add_alarm(struct missed_alarms *missed, const char *json, size_t size)
{
    const uint64_t hash = hash_bytes(HASH_START, json, size);
    if (size > JSON_BYTES || !message_is_alarm(json) ||
        ring_copy_tagged(&missed->alarms, hash, missed->json.data, JSON_BYTES) > 0) {
        return false;
    }
    ring_push(&missed->alarms, hash, json, size);
    return true;
}

bool missed_alarms_note(struct missed_alarms *missed, const struct outbox_payload *event,
                        double now)
{
    const uint64_t id = ring_level(&missed->alarms).next;
    if (!add_alarm(missed, event->json, event->size)) {
        return false;
    }
    if (event->picture_size > 0) {
        ring_push(&missed->pictures, id, event->picture, event->picture_size);
    }
    if (missed->away) {
        missed->unsaved = true;
    } else {
        forget_older(missed, now - UNCONFIRMED_ALARM_LIFE);
    }
    return true;
}

static void start_repeats(struct missed_alarms *missed, bool heard)
{
    const struct ring_level level = ring_level(&missed->alarms);
    missed->next_repeat = level.first;
    missed->end_repeat = level.next;
    missed->repeats_are_heard = heard;
    missed->away = false;
    if (level.first == level.next) {
        missed->unheard_from = NO_ALARM;
    }
}

void missed_alarms_hear_birth(struct missed_alarms *missed, double now)
{
    if (!missed->away) {
        forget_older(missed, now - UNCONFIRMED_ALARM_LIFE);
    }
    missed->birth_time = now;
    start_repeats(missed, true);
}

void missed_alarms_hear_will(struct missed_alarms *missed, double now)
{
    // If Home Assistant restarts quickly, the will of its old connection may come after its new
    // birth message.
    const bool is_surely_down = now > missed->birth_time + LONGEST_WILL_DELAY;
    if (is_surely_down && !missed->away) {
        forget_older(missed, now - LONGEST_WILL_DELAY);
        missed->unheard_from = MIN(missed->unheard_from, ring_level(&missed->alarms).next);
    }
    missed->away = true;
    missed->end_repeat = missed->next_repeat;
    missed->repeats_are_heard = false;
    missed->unsaved = ring_level(&missed->alarms).next > ring_level(&missed->alarms).first;
}

void missed_alarms_lose_track(struct missed_alarms *missed)
{
    missed->repeat_in_flight = false;
    if (missed->away) {
        start_repeats(missed, false);
    }
}

bool missed_alarms_take(struct missed_alarms *missed, double now, struct outbox_payload *alarm)
{
    struct ring_entry entry;
    if (missed->next_repeat >= missed->end_repeat || missed->repeat_in_flight ||
        now < missed->repeat_time || !read_alarm(missed, missed->next_repeat, &entry)) {
        return false;
    }
    missed->next_repeat = entry.id;
    missed->repeat_in_flight = true;
    if (entry.id < missed->unheard_from) {
        message_add_flag(&missed->json, "repeat");
    }
    *alarm = (struct outbox_payload){
        .kind = OUTBOX_EVENT,
        .json = missed->json.data,
        .size = missed->json.length,
        .picture = missed->picture,
        .picture_size =
            ring_copy_tagged(&missed->pictures, entry.id, missed->picture, OUTBOX_MAX_PAYLOAD),
    };
    return true;
}

void missed_alarms_settle(struct missed_alarms *missed, double now)
{
    missed->repeat_in_flight = false;
    missed->repeat_time = now + REPEAT_GAP;
    if (missed->next_repeat >= missed->end_repeat) {
        return; // Home Assistant has gone down again meanwhile
    }
    missed->next_repeat++;
    if (missed->repeats_are_heard) {
        forget(missed, missed->next_repeat);
    }
    if (missed->next_repeat >= missed->end_repeat) {
        missed->unheard_from = NO_ALARM;
        missed->unsaved = true;
    }
}

// The record is JSON: whether Home Assistant was away, and each alarm as a string, with the Unix
// time at which it was sent.
static const char *decode(void *context, const uint8_t *bytes, size_t size)
{
    struct missed_alarms *missed = context;
    json_t *saved = json_loadb((const char *)bytes, size, 0, NULL);
    if (!saved) {
        return "it is damaged";
    }
    missed->away = json_is_true(json_object_get(saved, "away"));
    const json_t *alarms = json_object_get(saved, "alarms");
    for (size_t i = 0; i < json_array_size(alarms); i++) {
        const char *json;
        double sent;
        if (json_unpack(json_array_get(alarms, i), "[Fs]", &sent, &json) == 0 &&
            (missed->away || sent > clock_unix() - UNCONFIRMED_ALARM_LIFE)) {
            add_alarm(missed, json, strlen(json));
        }
    }
    json_decref(saved);
    return NULL;
}

void missed_alarms_load(struct missed_alarms *missed, struct store_file *record)
{
    forget(missed, ring_level(&missed->alarms).next);
    missed->away = false;
    missed->unheard_from = NO_ALARM;
    missed->end_repeat = 0;
    missed->unsaved = false;
    store_read(record, decode, missed);
    missed_alarms_lose_track(missed);
}

// Returns the record's size.
static size_t write_record(struct missed_alarms *missed, struct store_file *record)
{
    const double clock_offset = clock_unix() - clock_monotonic();
    json_t *alarms = json_array();
    struct ring_entry entry;
    for (uint64_t id = 0; read_alarm(missed, id, &entry); id = entry.id + 1) {
        json_array_append_new(alarms, json_pack("[fo]", floor(entry.time + clock_offset),
                                                json_from_text(missed->json.data)));
    }
    const bool is_empty = json_array_size(alarms) == 0;
    const bool owed = missed->away || missed->next_repeat < missed->end_repeat;
    json_t *saved = json_pack("{sb so}", "away", owed, "alarms", alarms);
    // The picture buffer can serve as scratch space, since the sender works from its own copy.
    char *bytes = (char *)missed->picture;
    size_t size = 0;
    if (!is_empty) {
        size = json_dumpb(saved, bytes, MISSED_ALARMS_RECORD_BYTES, JSON_FORMAT);
    }
    json_decref(saved);
    store_write(record, bytes, size);
    missed->unsaved = false;
    return size;
}

void missed_alarms_save(struct missed_alarms *missed, struct store_file *record)
{
    write_record(missed, record);
}

double missed_alarms_poll(struct missed_alarms *missed, struct store_file *record, double now)
{
    if (missed->unsaved && now >= missed->save_time) {
        missed->save_time = now + (double)write_record(missed, record) / SAVING_RATE;
    }
    return missed->unsaved ? missed->save_time : INFINITY;
}
