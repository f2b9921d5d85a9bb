#include "video/receiver.h"

#include "base/clock.h"
#include "base/thread.h"
#include "source/video/playout.h"
#include "video/network.h"

// The longest time for which a playlist's segments are held before they are played.
static const double playlist_hold_seconds = 30;

struct receiver {
    struct packets *packets;
    struct video_packet incoming; // owned by the thread
    pthread_t thread;
    bool started;

    pthread_mutex_t lock; // guards the members below
    pthread_cond_t changed;
    struct playout playout;
    struct video_packet slots[PLAYOUT_SLOTS];
    int ending; // FFmpeg's code, once reading has failed or is to stop
};

// Returns false once there is no more to receive.
static bool receive_packet(struct receiver *receiver)
{
    struct video_packet *packet = &receiver->incoming;
    const int code = packets_read(receiver->packets, packet);
    pthread_mutex_lock(&receiver->lock);
    if (code < 0) {
        receiver->ending = code;
    }
    while (receiver->ending == 0 && playout_is_full(&receiver->playout)) {
        pthread_cond_wait(&receiver->changed, &receiver->lock);
    }
    const bool goes_on = receiver->ending == 0;
    if (goes_on) {
        const int slot =
            playout_add(&receiver->playout, packets_stamp(receiver->packets, packet->data),
                        packet->data->flags & AV_PKT_FLAG_KEY, clock_monotonic());
        packets_move(&receiver->slots[slot], packet);
    }
    pthread_cond_broadcast(&receiver->changed);
    pthread_mutex_unlock(&receiver->lock);
    return goes_on;
}

static void *receive(void *receiver)
{
    while (receive_packet(receiver)) {
    }
    return NULL;
}

static double allowed_hold(const struct video_input *input)
{
    if (input_is_recording(input)) {
        return INFINITY;
    }
    if (input_is(input, "hls") || input_is(input, "dash")) {
        return playlist_hold_seconds;
    }
    return 0;
}

struct receiver *receiver_start(struct packets *packets, struct error *error)
{
    struct receiver *receiver = calloc(1, sizeof *receiver);
    if (!receiver) {
        error_no_memory(error);
        return NULL;
    }
    receiver->packets = packets;
    pthread_mutex_init(&receiver->lock, NULL);
    pthread_cond_init(&receiver->changed, NULL);
    playout_init(&receiver->playout, allowed_hold(packets->input));
    receiver->incoming.data = av_packet_alloc();
    bool allocated = receiver->incoming.data;
    for (int slot = 0; allocated && slot < PLAYOUT_SLOTS; slot++) {
        receiver->slots[slot].data = av_packet_alloc();
        allocated = receiver->slots[slot].data;
    }
    if (allocated) {
        receiver->started = thread_start(&receiver->thread, "receiver", receive, receiver, error);
    } else {
        error_no_memory(error);
    }
    if (!receiver->started) {
        receiver_stop(receiver);
        return NULL;
    }
    return receiver;
}

void receiver_stop(struct receiver *receiver)
{
    if (!receiver) {
        return;
    }
    if (receiver->started) {
        pthread_mutex_lock(&receiver->lock);
        receiver->ending = AVERROR_EXIT;
        pthread_cond_broadcast(&receiver->changed);
        pthread_mutex_unlock(&receiver->lock);
        network_set_deadline(0);
        pthread_join(receiver->thread, NULL);
        network_set_deadline(INFINITY);
    }
    av_packet_free(&receiver->incoming.data);
    for (int slot = 0; slot < PLAYOUT_SLOTS; slot++) {
        av_packet_free(&receiver->slots[slot].data);
    }
    pthread_cond_destroy(&receiver->changed);
    pthread_mutex_destroy(&receiver->lock);
    free(receiver);
}

int receiver_read(struct receiver *receiver, struct video_packet *packet)
{
    pthread_mutex_lock(&receiver->lock);
    while (receiver->playout.count == 0 && receiver->ending == 0) {
        pthread_cond_wait(&receiver->changed, &receiver->lock);
    }
    const int code = receiver->playout.count == 0 ? receiver->ending : 0;
    while (code == 0) {
        int slot;
        const enum playout_action action =
            playout_take(&receiver->playout, clock_monotonic(), &slot);
        if (action != PLAYOUT_WAIT) {
            packets_move(packet, &receiver->slots[slot]);
            packet->skipped = action == PLAYOUT_SKIP;
            pthread_cond_broadcast(&receiver->changed);
            break;
        }
        // No packet that comes meanwhile can change when the oldest is due.
        const double due = playout_next_due(&receiver->playout);
        pthread_mutex_unlock(&receiver->lock);
        clock_sleep(-1, due);
        pthread_mutex_lock(&receiver->lock);
    }
    pthread_mutex_unlock(&receiver->lock);
    return code;
}
