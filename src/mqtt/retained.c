#include "mqtt/retained.h"

#include "base/text.h"
#include "report/facts.h"

#include <math.h>
#include <string.h>

static const char UNKNOWN[] = "None";

static void add_topic(struct retained *retained, const char *name, const char *word,
                      const struct field *field, int value)
{
    struct retained_topic *topic = &retained->topics[retained->count++];
    *topic = (struct retained_topic){.field = field, .value = value, .word = word, .number = NAN};
    memcpy(topic->name, name, TOPIC_SIZE);
}

static bool has_topic(const struct field *field)
{
    return field->kind == VALUE_LABEL || field->reading;
}

void retained_init(struct retained *retained, const struct topics *topics,
                   const struct schema *schema, uint64_t outbox_bytes, struct arena *arena)
{
    size_t count = RETAINED_LABELS;
    for (int i = 0; i < schema->value_count; i++) {
        if (has_topic(schema->values[i].field)) {
            count++;
        }
    }
    *retained = (struct retained){
        .topics = arena_alloc(arena, count * sizeof(struct retained_topic)),
        .info_topic = topics->info,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .outbox_bytes = outbox_bytes,
    };
    if (!retained->topics) {
        return;
    }
    add_topic(retained, topics->status, "online", NULL, -1);
    add_topic(retained, topics->camera, "offline", NULL, -1);
    for (int i = 0; i < schema->value_count; i++) {
        char name[TOPIC_SIZE] = "";
        const struct field *field = schema->values[i].field;
        if (has_topic(field)) {
            add_topic(retained, topics_label(topics, field, name), UNKNOWN, field, i);
        }
    }
}

void retained_post_camera(struct retained *retained, bool online, bool paused)
{
    const char *word = "offline";
    if (online) {
        word = "online";
    } else if (paused) {
        word = "paused";
    }
    retained->topics[RETAINED_CAMERA].word = word;
    for (int i = RETAINED_LABELS; !online && i < retained->count; i++) {
        retained->topics[i].word = UNKNOWN;
        retained->topics[i].number = NAN;
    }
}

// Returns whether it has changed.
static bool post_value(struct retained_topic *topic, double value)
{
    if (topic->field->reading) {
        const double old = atomic_exchange(&topic->number, value);
        return old != value && !(isnan(old) && isnan(value));
    }
    const char *label = field_label(topic->field, value);
    const char *word = label ? label : UNKNOWN;
    return atomic_exchange(&topic->word, word) != word;
}

bool retained_post_labels(struct retained *retained, const double *values)
{
    bool changed = false;
    for (int i = RETAINED_LABELS; i < retained->count; i++) {
        changed |= post_value(&retained->topics[i], values[retained->topics[i].value]);
    }
    return changed;
}

void retained_post_info(struct retained *retained, const struct camera_info *camera)
{
    pthread_mutex_lock(&retained->lock);
    retained->camera = *camera;
    pthread_mutex_unlock(&retained->lock);
    retained->info_sent = false;
}

void retained_resend_all(struct retained *retained)
{
    for (int i = 0; i < retained->count; i++) {
        retained->topics[i].sent = NULL;
        retained->topics[i].alarm_waits = false;
    }
    retained->info_sent = false;
}

void retained_resend(struct retained *retained, const char *topic)
{
    for (int i = 0; i < retained->count; i++) {
        if (strcmp(retained->topics[i].name, topic) == 0) {
            retained->topics[i].sent = NULL;
        }
    }
    if (strcmp(retained->info_topic, topic) == 0) {
        retained->info_sent = false;
    }
}

// Returns its length, or 0 if memory is short.
static size_t write_info(struct retained *retained)
{
    json_t *info = json_pack("{ss}", "version", CAMSTAT_VERSION);
    pthread_mutex_lock(&retained->lock);
    json_object_update_new(info, facts_of_camera(&retained->camera));
    pthread_mutex_unlock(&retained->lock);
    json_object_set_new(info, "outbox",
                        json_pack("{sI sI}", "bytes", (json_int_t)retained->outbox_bytes, "dropped",
                                  (json_int_t)retained->drops_sent));
    const size_t size = json_dumpb(info, retained->info, sizeof retained->info, JSON_FORMAT);
    json_decref(info);
    return size;
}

static bool is_unsent(const struct retained_topic *topic, const char *word)
{
    return !topic->sent || strcmp(word, topic->sent) != 0;
}

static bool is_alarm(const struct retained_topic *topic, const char *word)
{
    return topic->field && field_is_state(topic->field) && word == state_labels[STATE_ON];
}

bool retained_note_alarms(struct retained *retained)
{
    bool any_waits = false;
    for (int i = RETAINED_LABELS; i < retained->count; i++) {
        struct retained_topic *topic = &retained->topics[i];
        const char *word = topic->word;
        if (is_alarm(topic, word) && is_unsent(topic, word)) {
            topic->alarm_waits = true;
        }
        any_waits |= topic->alarm_waits;
    }
    return any_waits;
}

// NULL if the broker has been sent this number.
static const char *spell_number(struct retained_topic *topic, double number)
{
    char digits[RETAINED_DIGITS_SIZE];
    struct text text = text_over(digits, sizeof digits);
    text_json_number(&text, number);
    if (!is_unsent(topic, digits)) {
        return NULL;
    }
    topic->sent = NULL; // it may point to the digits
    return memcpy(topic->digits, digits, sizeof digits);
}

// NULL if there is nothing to send now. An alarm that was held is sent even if it is over by now.
static const char *word_to_send(struct retained_topic *topic, bool holds_alarms)
{
    const double number = topic->number;
    if (!isnan(number)) {
        return spell_number(topic, number);
    }
    if (topic->alarm_waits) {
        return holds_alarms ? NULL : state_labels[STATE_ON];
    }
    const char *word = topic->word;
    if (!is_unsent(topic, word) || is_alarm(topic, word)) {
        return NULL; // an alarm here is newer than the last retained_note_alarms()
    }
    return word;
}

bool retained_take(struct retained *retained, const struct connection *connection,
                   bool holds_alarms, uint64_t outbox_drops, struct connection_message *message)
{
    for (int i = 0; i < retained->count; i++) {
        struct retained_topic *topic = &retained->topics[i];
        const char *word = word_to_send(topic, holds_alarms);
        if (word && connection_accepts(connection, topic->name)) {
            topic->alarm_waits = false;
            topic->sent = word;
            *message = (struct connection_message){topic->name, word, strlen(word), .retain = true};
            return true;
        }
    }
    if (!connection_accepts(connection, retained->info_topic) ||
        (atomic_exchange(&retained->info_sent, true) && outbox_drops == retained->drops_sent)) {
        return false;
    }
    retained->drops_sent = outbox_drops;
    *message = (struct connection_message){retained->info_topic, retained->info,
                                           write_info(retained), .retain = true};
    return message->size > 0;
}
