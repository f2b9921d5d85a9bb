// Takes in live video on a thread of its own, and hands out each packet when it is due.
//
// Data that waits in a socket has no arrival time, so only reading it at once shows how far the
// decoder is behind. The thread also keeps UDP's buffer from overflowing, and fetches a playlist's
// next segment while one is playing.
#pragma once

#include "base/error.h"
#include "video/packets.h"

struct receiver;

// The packets belong to the thread until receiver_stop(). Returns NULL on failure.
struct receiver *receiver_start(struct packets *packets, struct error *error);
// Accepts NULL.
void receiver_stop(struct receiver *receiver);
// As packets_read().
int receiver_read(struct receiver *receiver, struct video_packet *packet);
