// Gives each frame of a source a single time, which every analyzer and report then uses.
//
// The time is the source's own timestamp if it has one. Otherwise it is the time of arrival for a
// live source, or else the frame's number divided by the rate. It starts at 0 and always rises: an
// implausible timestamp is replaced, and frames that come in a burst are spread out at the usual
// interval.
//
// This is a plain state machine that reads no clock. One thread at a time may use it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { FRAME_CLOCK_INTERVALS = 7 };

// What a source knows about when a frame was taken. Times are in seconds, and NAN if not known.
struct frame_timing {
    uint64_t number; // within the source, where frames that were passed over count too
    double fps;      // as stated or configured; the default if neither
    double stamp;    // the source's own time, from any origin
    double arrival;  // on the monotonic clock, for a live source
    // The stamp and arrival of the following frame, if that has already been read.
    double next_stamp, next_arrival;
};

// A zeroed clock has seen no frame. Only frame_clock.c reads the members.
struct frame_clock {
    bool started;
    struct frame_timing last;
    double position; // where the last frame's stamp or arrival puts it on the timeline
    double time; // the time that it was given, which differs from `position` if a burst was spread

    // These are added to a stamp or an arrival to get a position.
    double stamp_offset, arrival_offset;
    // The new `stamp_offset` if the last stamp turns out to be from a clock that was reset, or NAN.
    double trial_offset;

    // The number and position of the frame since which positions have followed the stated rate
    // exactly.
    uint64_t steady_number;
    double steady_position;

    // The last frame before the present burst. A frame on its own is a burst of one.
    uint64_t burst_number;
    double burst_position;
    double intervals[FRAME_CLOCK_INTERVALS]; // between frames, in the latest bursts; newest first
};

// A frame of which only the number and the rate are known.
struct frame_timing frame_timing_make(uint64_t number, double fps);

// Returns the frame's time. Frame numbers must increase from call to call.
double frame_clock_place(struct frame_clock *clock, const struct frame_timing *timing);
// The usual seconds between frames. There must have been a frame.
double frame_clock_interval(const struct frame_clock *clock);
// A late frame was delayed in transit if another comes right behind it. Otherwise the frames before
// it were lost. Returns how many seconds after its arrival it is worth waiting to find out which,
// or 0 if the frame is on time.
double frame_clock_lookahead(const struct frame_clock *clock, const struct frame_timing *timing);
