// The values that Home Assistant's sensors read: the latest summary, rounded, and sent only now and
// then, since each change is a row in its database. They are not queued, so an old value is never
// replayed.
#pragma once

#include "base/text.h"
#include "model/report.h"

#include <pthread.h>

struct sensor_values {
    const struct schema *schema;
    double interval;

    pthread_mutex_t lock; // guards the next two members
    double *numbers;
    bool known;

    // Owned by the MQTT thread.
    struct text text;
    double due;
    bool repeats;
};

// Sets arena->failed if memory is short.
void sensor_values_init(struct sensor_values *values, const struct schema *schema, double interval,
                        struct arena *arena);
// From the frame loop. NULL says that the camera has gone.
void sensor_values_post(struct sensor_values *values, const struct summary *summary);

// This and the next are for the MQTT thread. Call it when the sensors have just been announced, and
// so have no values.
void sensor_values_restart(struct sensor_values *values);
// The message, if one is due. It lasts until the next call.
const struct text *sensor_values_take(struct sensor_values *values, double now);
