#include "analyzer/classifier/review_queue.h"

#include "base/clock.h"

#include <stdio.h>

void review_queue_add(struct review_queue *queue, const char *zone, const char *reason,
                      const struct zone_patch *patch)
{
    pthread_mutex_lock(&queue->lock);
    const uint64_t id = ++queue->last_id;
    struct review_item *item = &queue->items[id % REVIEW_QUEUE_LENGTH];
    *item = (struct review_item){id, .time = clock_unix(), .reason = reason, .patch = *patch};
    snprintf(item->zone, sizeof item->zone, "%s", zone);
    pthread_mutex_unlock(&queue->lock);
}

bool review_queue_get(struct review_queue *queue, int age, struct review_item *item)
{
    pthread_mutex_lock(&queue->lock);
    *item = queue->items[(queue->last_id + REVIEW_QUEUE_LENGTH - age) % REVIEW_QUEUE_LENGTH];
    pthread_mutex_unlock(&queue->lock);
    return item->id;
}

void review_queue_remove(struct review_queue *queue, uint64_t id)
{
    pthread_mutex_lock(&queue->lock);
    if (id > 0 && queue->items[id % REVIEW_QUEUE_LENGTH].id == id) {
        queue->items[id % REVIEW_QUEUE_LENGTH] = (struct review_item){0};
    }
    pthread_mutex_unlock(&queue->lock);
}

void review_queue_clear(struct review_queue *queue)
{
    struct review_item item;
    for (int age = 0; age < REVIEW_QUEUE_LENGTH; age++) {
        review_queue_get(queue, age, &item);
        review_queue_remove(queue, item.id);
    }
}
