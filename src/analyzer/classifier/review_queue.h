// The latest patches that a classifier was unsure of, for the user to label. They are kept in
// memory only. Any thread may use them.
#pragma once

#include "base/option.h"
#include "model/patch.h"

#include <pthread.h>

enum { REVIEW_QUEUE_LENGTH = 24 };

struct review_item {
    uint64_t id; // from 1; 0 in an empty place
    char zone[OPTION_NAME_SIZE];
    double time;        // Unix seconds
    const char *reason; // a literal
    struct zone_patch patch;
};

// A ring. Zeroed but for its lock, it is empty.
struct review_queue {
    pthread_mutex_t lock;
    uint64_t last_id;
    struct review_item items[REVIEW_QUEUE_LENGTH];
};

// In place of the oldest.
void review_queue_add(struct review_queue *queue, const char *zone, const char *reason,
                      const struct zone_patch *patch);
// Copies the one that has `age` newer ones after it. False if that place is empty.
bool review_queue_get(struct review_queue *queue, int age, struct review_item *item);
void review_queue_remove(struct review_queue *queue, uint64_t id);
void review_queue_clear(struct review_queue *queue);
