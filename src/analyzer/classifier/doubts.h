// The latest patches that a classifier was unsure of, for the user to label. They are kept in
// memory only. Any thread may use them.
#pragma once

#include "base/option.h"
#include "model/patch.h"

#include <pthread.h>

enum { MAX_DOUBTS = 24 };

struct doubt {
    uint64_t id; // from 1; 0 in an empty place
    char zone[OPTION_NAME_SIZE];
    double time;        // Unix seconds
    const char *reason; // a literal
    struct zone_patch patch;
};

// A ring. Zeroed but for its lock, it is empty.
struct doubts {
    pthread_mutex_t lock;
    uint64_t last_id;
    struct doubt items[MAX_DOUBTS];
};

// In place of the oldest.
void doubts_add(struct doubts *doubts, const char *zone, const char *reason,
                const struct zone_patch *patch);
// Copies the one that has `age` newer ones after it. False if that place is empty.
bool doubts_get(struct doubts *doubts, int age, struct doubt *doubt);
void doubts_remove(struct doubts *doubts, uint64_t id);
void doubts_clear(struct doubts *doubts);
