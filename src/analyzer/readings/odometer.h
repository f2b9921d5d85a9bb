// Reads wheels and dials that are geared together as one number.
//
// Each part turns ten times as fast as the one before it. Read alone, a part that is near a digit
// may be taken for one too high or too low. But the faster parts say exactly where it should stand,
// so the answer is the position that explains all the parts best. A position counts the places of
// the fastest part.
#pragma once

#include "analyzer/readings/chances.h"
#include "analyzer/readings/settings.h"

enum { MAX_ODOMETER_PARTS = MAX_DIGITS + MAX_SMALL_DIALS };

// It starts zeroed.
struct odometer {
    int count;
    int wheel_count;
    // From the slowest part on: how well each place explains what was seen.
    float likelihoods[MAX_ODOMETER_PARTS][PLACES];
    bool fastest_is_hidden;
};

// Add the slowest part first, and the wheels before the dials.
void odometer_add(struct odometer *odometer, const struct chances *chances, bool is_wheel);
// Call this after the last part.
void odometer_finish(struct odometer *odometer);

struct odometer_reading {
    double position;   // NAN if none is sure
    double likelihood; // of the best position, even so
};

struct odometer_reading odometer_read(const struct odometer *odometer);
// The same, if the position is known to lie between two others. These may be beyond the range of
// the parts, which then go round. A span of very many turns gives no answer.
struct odometer_reading odometer_read_between(const struct odometer *odometer, double low,
                                              double high);
