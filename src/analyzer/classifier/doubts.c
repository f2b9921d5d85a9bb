#include "analyzer/classifier/doubts.h"

#include "base/clock.h"

#include <stdio.h>

void doubts_add(struct doubts *doubts, const char *zone, const char *reason,
                const struct zone_patch *patch)
{
    pthread_mutex_lock(&doubts->lock);
    const uint64_t id = ++doubts->last_id;
    struct doubt *doubt = &doubts->items[id % MAX_DOUBTS];
    *doubt = (struct doubt){id, .time = clock_unix(), .reason = reason, .patch = *patch};
    snprintf(doubt->zone, sizeof doubt->zone, "%s", zone);
    pthread_mutex_unlock(&doubts->lock);
}

bool doubts_get(struct doubts *doubts, int age, struct doubt *doubt)
{
    pthread_mutex_lock(&doubts->lock);
    *doubt = doubts->items[(doubts->last_id + MAX_DOUBTS - age) % MAX_DOUBTS];
    pthread_mutex_unlock(&doubts->lock);
    return doubt->id;
}

void doubts_remove(struct doubts *doubts, uint64_t id)
{
    pthread_mutex_lock(&doubts->lock);
    if (id > 0 && doubts->items[id % MAX_DOUBTS].id == id) {
        doubts->items[id % MAX_DOUBTS] = (struct doubt){0};
    }
    pthread_mutex_unlock(&doubts->lock);
}

void doubts_clear(struct doubts *doubts)
{
    struct doubt doubt;
    for (int age = 0; age < MAX_DOUBTS; age++) {
        doubts_get(doubts, age, &doubt);
        doubts_remove(doubts, doubt.id);
    }
}
