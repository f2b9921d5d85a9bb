// Takes in live video on a thread of its own, and hands out each packet when it is due.
//
// What waits in a socket cannot be seen, so only this shows how far the decoder is behind. It also
// keeps UDP's buffer from overflowing, and fetches a playlist's next segment while one is playing.
#pragma once

#include "base/error.h"
#include "video/packets.h"

struct receiver;

// The packets belong to the thread until receiver_stop(). Returns NULL on failure.
struct receiver *receiver_start(struct packets *packets, struct error *error);
// Takes NULL.
void receiver_stop(struct receiver *receiver);
// As packets_read().
int receiver_read(struct receiver *receiver, struct video_packet *packet);
