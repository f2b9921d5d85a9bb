#include "mqtt/retained.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>

static void add_notice(struct board *board, const char *topic, const char *word,
                       const struct board *previous)
{
    for (int i = BOARD_CAMERA; previous && i < previous->count; i++) {
        if (strcmp(previous->notices[i].topic, topic) == 0) {
            word = previous->notices[i].word;
        }
    }
    board->notices[board->count].topic = topic;
    board->notices[board->count++].word = word;
}

void board_init(struct board *board, const struct topics *topics, uint64_t outbox_bytes,
                const struct board *previous)
{
    *board = (struct board){
        .info_topic = topics->info,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .layout = "\"source\":null,\"format\":null,\"width\":null,\"height\":null,\"fps\":null,"
                  "\"device\":null,\"memory\":null",
        .outbox_bytes = outbox_bytes,
    };
    add_notice(board, topics->status, "online", NULL);
    add_notice(board, topics->camera, "offline", previous);
    for (int i = 0; i < topics->state_count; i++) {
        add_notice(board, topics->states[i], "None", previous);
    }
}

void board_post_camera(struct board *board, bool online)
{
    board->notices[BOARD_CAMERA].word = online ? "online" : "offline";
}

bool board_post_state(struct board *board, int state, enum state value)
{
    static const char *const words[] = {"None", "OFF", "ON"};
    const char *word = words[value - STATE_UNKNOWN];
    return strcmp(atomic_exchange(&board->notices[BOARD_STATES + state].word, word), word) != 0;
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

void board_post_layout(struct board *board, const struct sink_layout *layout)
{
    pthread_mutex_lock(&board->lock);
    struct text text = text_over(board->layout, sizeof board->layout);
    put_name(&text, "source", layout->source);
    put_name(&text, "format", layout->format);
    text_printf(&text, "\"width\":%d,\"height\":%d,\"fps\":", layout->width, layout->height);
    text_json_number(&text, layout->fps);
    text_add(&text, ",");
    put_name(&text, "device", layout->device);
    text_printf(&text, "\"memory\":{\"plan\":%zu,\"capture\":%zu}", layout->plan_bytes,
                layout->capture_bytes);
    pthread_mutex_unlock(&board->lock);
    board->info_told = false;
}

void board_tell_again(struct board *board)
{
    for (int i = 0; i < board->count; i++) {
        board->notices[i].told = NULL;
    }
    board->info_told = false;
}

void board_tell_status_again(struct board *board)
{
    board->notices[BOARD_STATUS].told = NULL;
}

static const char *write_info(struct board *board)
{
    struct text text = text_over(board->info, sizeof board->info);
    text_add(&text, "{\"version\":\"" CAMSTAT_VERSION "\",");
    pthread_mutex_lock(&board->lock);
    text_add(&text, board->layout);
    pthread_mutex_unlock(&board->lock);
    text_printf(&text, ",\"outbox\":{\"bytes\":%" PRIu64 ",\"dropped\":%" PRIu64 "}}",
                board->outbox_bytes, board->drops_told);
    return board->info;
}

static bool tell(struct link_message *message, const char *topic, const char *payload)
{
    *message = (struct link_message){topic, payload, strlen(payload), .retain = true};
    return true;
}

bool board_take(struct board *board, uint64_t outbox_drops, struct link_message *message)
{
    for (int i = 0; i < board->count; i++) {
        struct notice *notice = &board->notices[i];
        const char *word = notice->word;
        if (!notice->told || strcmp(word, notice->told) != 0) {
            notice->told = word;
            return tell(message, notice->topic, word);
        }
    }
    if (atomic_exchange(&board->info_told, true) && outbox_drops == board->drops_told) {
        return false;
    }
    board->drops_told = outbox_drops;
    return tell(message, board->info_topic, write_info(board));
}
