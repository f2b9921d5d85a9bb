// Reads the packets of an input's video, and marks those that the container shows to be at fault.
#pragma once

#include "video/input.h"

struct video_packet {
    AVPacket *data;
    bool damaged;
    bool after_gap; // data was lost before it, and with that an unknown number of packets
    bool skipped;   // to catch up with live video
};

// An error can show up to two packets after the one that it spoils, and so can the join between
// two recordings that explains it.
enum { PACKETS_WINDOW = 3 };

// One thread at a time may use it. A zeroed one is closed.
struct packets {
    struct video_input *input;
    struct video_packet window[PACKETS_WINDOW]; // read ahead, oldest first
    int held, most_held;
    int ending; // FFmpeg's code, once reading has failed
    bool ends_in_gap;
    int64_t count; // read so far
    double last_stamp;
    int next_entry;  // in an AVI's index
    bool miscounted; // FFmpeg has skipped some entries of that index
    bool suspect;    // the fault reported with the last packet may really be in the next one
};

// Returns false if memory is short. The caller closes it even so.
bool packets_open(struct packets *packets, struct video_input *input);
void packets_close(struct packets *packets);
// Fills in a packet whose `data` is allocated and empty. Returns FFmpeg's code.
int packets_read(struct packets *packets, struct video_packet *packet);
// The time in seconds at which a packet is to be decoded, or NAN.
double packets_stamp(const struct packets *packets, const AVPacket *data);
// Moves the marks and the data, and leaves `from` empty.
void packets_move(struct video_packet *to, struct video_packet *from);
// Whether the packet that was last read is known to be the last of all.
bool packets_are_over(const struct packets *packets);
