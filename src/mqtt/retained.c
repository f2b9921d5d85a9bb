#include "mqtt/retained.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>

static void add_retained(struct retained *retained, const char *topic, const char *word,
                         const struct retained *previous)
{
    for (int i = RETAINED_CAMERA; previous && i < previous->count; i++) {
        if (strcmp(previous->retained_topics[i].topic, topic) == 0) {
            word = previous->retained_topics[i].word;
        }
    }
    retained->retained_topics[retained->count].topic = topic;
    retained->retained_topics[retained->count++].word = word;
}

void retained_init(struct retained *retained, const struct topics *topics, uint64_t outbox_bytes,
                   const struct retained *previous)
{
    *retained = (struct retained){
        .info_topic = topics->info,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .layout = "\"source\":null,\"format\":null,\"width\":null,\"height\":null,\"fps\":null,"
                  "\"device\":null,\"memory\":null",
        .outbox_bytes = outbox_bytes,
    };
    add_retained(retained, topics->status, "online", NULL);
    add_retained(retained, topics->camera, "offline", previous);
    for (int i = 0; i < topics->state_count; i++) {
        add_retained(retained, topics->states[i], "None", previous);
    }
}

void retained_post_camera(struct retained *retained, bool online)
{
    retained->retained_topics[RETAINED_CAMERA].word = online ? "online" : "offline";
}

bool retained_post_state(struct retained *retained, int state, enum state value)
{
    static const char *const words[] = {"None", "OFF", "ON"};
    const char *word = words[value - STATE_UNKNOWN];
    return strcmp(atomic_exchange(&retained->retained_topics[RETAINED_STATES + state].word, word),
                  word) != 0;
}

// Cut to a length that fits even if every byte needs an escape.
static void put_name(struct text *text, const char *key, const char *name)
{
    char start[400];
    snprintf(start, sizeof start, "%s", name);
    text_printf(text, "\"%s\":", key);
    text_json_string(text, start);
    text_add(text, ",");
}

void retained_post_layout(struct retained *retained, const struct sink_layout *layout)
{
    pthread_mutex_lock(&retained->lock);
    struct text text = text_over(retained->layout, sizeof retained->layout);
    put_name(&text, "source", layout->source);
    put_name(&text, "format", layout->format);
    text_printf(&text, "\"width\":%d,\"height\":%d,\"fps\":", layout->width, layout->height);
    text_json_number(&text, layout->fps);
    text_add(&text, ",");
    put_name(&text, "device", layout->device);
    text_printf(&text, "\"memory\":{\"plan\":%zu,\"capture\":%zu}", layout->plan_bytes,
                layout->capture_bytes);
    pthread_mutex_unlock(&retained->lock);
    retained->info_told = false;
}

void retained_tell_again(struct retained *retained)
{
    for (int i = 0; i < retained->count; i++) {
        retained->retained_topics[i].told = NULL;
    }
    retained->info_told = false;
}

void retained_tell_status_again(struct retained *retained)
{
    retained->retained_topics[RETAINED_STATUS].told = NULL;
}

static const char *write_info(struct retained *retained)
{
    struct text text = text_over(retained->info, sizeof retained->info);
    text_add(&text, "{\"version\":\"" CAMSTAT_VERSION "\",");
    pthread_mutex_lock(&retained->lock);
    text_add(&text, retained->layout);
    pthread_mutex_unlock(&retained->lock);
    text_printf(&text, ",\"outbox\":{\"bytes\":%" PRIu64 ",\"dropped\":%" PRIu64 "}}",
                retained->outbox_bytes, retained->drops_told);
    return retained->info;
}

static bool tell(struct connection_message *message, const char *topic, const char *payload)
{
    *message = (struct connection_message){topic, payload, strlen(payload), .retain = true};
    return true;
}

bool retained_take(struct retained *retained, uint64_t outbox_drops,
                   struct connection_message *message)
{
    for (int i = 0; i < retained->count; i++) {
        struct retained_topic *retained_topic = &retained->retained_topics[i];
        const char *word = retained_topic->word;
        if (!retained_topic->told || strcmp(word, retained_topic->told) != 0) {
            retained_topic->told = word;
            return tell(message, retained_topic->topic, word);
        }
    }
    if (atomic_exchange(&retained->info_told, true) && outbox_drops == retained->drops_told) {
        return false;
    }
    retained->drops_told = outbox_drops;
    return tell(message, retained->info_topic, write_info(retained));
}
