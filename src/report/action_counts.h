// How one action has fared since the daemon started. Any thread may use it.
#pragma once

#include "base/json.h"
#include "base/option.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

enum { ACTION_CAUSE_BYTES = 128 };

struct action_counts {
    char name[OPTION_NAME_SIZE];
    _Atomic uint64_t runs;     // that have ended, well or not
    _Atomic uint64_t failures; // among those
    _Atomic uint64_t dropped;  // events for which the queue had no room
    _Atomic uint64_t waiting;  // events, with the one that it is running for
    atomic_bool failing;       // since its last success, a run has failed or an event was dropped

    pthread_mutex_t lock; // over the last failure
    double failure_time;  // Unix seconds
    char failure[ACTION_CAUSE_BYTES];
};

void action_counts_init(struct action_counts *counts, const char *name);
// `failure` is NULL for a success. Whoever can see the page can read it.
void action_counts_add_run(struct action_counts *counts, const char *failure);
// A new array with an object for each, for the page and `camstat status`.
json_t *action_counts_describe(struct action_counts *const *list, int count);
