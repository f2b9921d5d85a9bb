// Where the pictures of events wait for one of their users. An event leaves the frame loop before
// its picture has been made, so that user can also ask whether one is still to come.
//
// Events are known by their `seq`, and must come in that order. When the shelf is full the oldest
// pictures go. Any thread may make these calls, and none waits.
#pragma once

#include "base/ring.h"

#include <stdatomic.h>

struct picture_shelf {
    struct ring pictures;          // tagged with their events' `seq`
    _Atomic uint64_t expected_end; // the `seq` after the last that is to have a picture
    _Atomic uint64_t settled_end;  // likewise, after the last that has got it or never will
};

// Sets arena->failed if memory is short. Only the room that is used costs any.
void picture_shelf_init(struct picture_shelf *shelf, size_t bytes, struct arena *arena);
// Before the event is passed on. A picture_shelf_put() must follow.
void picture_shelf_expect(struct picture_shelf *shelf, uint64_t seq);
// A size of 0 says that it has no picture after all.
void picture_shelf_put(struct picture_shelf *shelf, uint64_t seq, const uint8_t *jpeg, size_t size);
bool picture_shelf_awaits(const struct picture_shelf *shelf, uint64_t seq);
// Returns the picture's size, or 0 if there is none that fits.
size_t picture_shelf_copy(struct picture_shelf *shelf, uint64_t seq, void *jpeg, size_t capacity);
// Removes the pictures of this event and of all before it.
void picture_shelf_release(struct picture_shelf *shelf, uint64_t seq);
