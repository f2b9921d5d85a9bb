#include "report/action_counts.h"

#include "base/clock.h"

#include <stdio.h>

void action_counts_init(struct action_counts *counts, const char *name)
{
    *counts = (struct action_counts){.lock = PTHREAD_MUTEX_INITIALIZER};
    snprintf(counts->name, sizeof counts->name, "%s", name);
}

void action_counts_add_run(struct action_counts *counts, const char *failure)
{
    pthread_mutex_lock(&counts->lock);
    if (failure) {
        counts->failure_time = clock_unix();
        snprintf(counts->failure, sizeof counts->failure, "%s", failure);
        counts->failures++;
    }
    counts->failing = failure != NULL;
    counts->runs++;
    pthread_mutex_unlock(&counts->lock);
}

static json_t *describe(struct action_counts *counts)
{
    pthread_mutex_lock(&counts->lock);
    json_t *failure = json_null();
    if (counts->failures > 0) {
        failure = json_pack("{sf so}", "time", counts->failure_time, "cause",
                            json_from_text(counts->failure));
    }
    json_t *description = json_pack(
        "{ss sI sI sI sI sb so}", "name", counts->name, "runs", (json_int_t)counts->runs,
        "failures", (json_int_t)counts->failures, "dropped", (json_int_t)counts->dropped, "waiting",
        (json_int_t)counts->waiting, "failing", (int)counts->failing, "last_failure", failure);
    pthread_mutex_unlock(&counts->lock);
    return description;
}

json_t *action_counts_describe(struct action_counts *const *list, int count)
{
    json_t *descriptions = json_array();
    for (int i = 0; i < count; i++) {
        json_array_append_new(descriptions, describe(list[i]));
    }
    return descriptions;
}
