// The alarms that Home Assistant may have missed. A broker keeps nothing for it while it is down,
// so they are sent again when it says that it is back. Only the MQTT thread uses this.
//
// An alarm that it may have received after all is marked as a `repeat`. The entity's template then
// drops it, unless it is newer than the entity's last alarm; see discovery.c.
#pragma once

#include "base/ring.h"
#include "ledger/outbox/outbox.h"
#include "store/store.h"

enum { MISSED_ALARMS_RECORD_BYTES = 128 * KIB };

struct missed_alarms {
    struct ring alarms;   // their JSON, tagged with its hash
    struct ring pictures; // of the latest, tagged with their alarms' ids
    struct text json;
    uint8_t *picture;

    // Times are monotonic, and ids are those of `alarms`.
    bool away;             // Home Assistant's will has come, and no birth message since
    double birth_time;     // when the last birth message came
    uint64_t unheard_from; // Home Assistant has certainly missed the alarms from this id on

    uint64_t next_repeat, end_repeat;
    bool repeat_in_flight;
    // Home Assistant is known to be back, so an alarm can be forgotten once it has been repeated.
    bool repeats_are_heard;
    double repeat_time; // the earliest time for the next repeat

    bool unsaved;
    double save_time; // the earliest to save again
};

// Sets arena->failed if memory is short.
void missed_alarms_init(struct missed_alarms *missed, struct arena *arena);

// Keeps an alarm that is being published. Returns false if it has that one already, or if the event
// is no alarm.
bool missed_alarms_note(struct missed_alarms *missed, const struct outbox_payload *event,
                        double now);
// Home Assistant's birth message, and its will.
void missed_alarms_hear_birth(struct missed_alarms *missed, double now);
void missed_alarms_hear_will(struct missed_alarms *missed, double now);
// The connection to the broker has been lost, so either of those may have been missed.
void missed_alarms_lose_track(struct missed_alarms *missed);

// The next alarm to send again, which lasts until the next call. False if none may go now.
bool missed_alarms_take(struct missed_alarms *missed, double now, struct outbox_payload *alarm);
// The broker has answered for it.
void missed_alarms_settle(struct missed_alarms *missed, double now);

// The alarms outlast a restart, without their pictures. Loading replaces all that are in memory.
void missed_alarms_load(struct missed_alarms *missed, struct store_file *record);
void missed_alarms_save(struct missed_alarms *missed, struct store_file *record);
// Saves them if that is due, and returns when it will next be.
double missed_alarms_poll(struct missed_alarms *missed, struct store_file *record, double now);
