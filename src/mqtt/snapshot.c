#include "mqtt/snapshot.h"

#include "base/clock.h"
#include "base/log.h"
#include "render/annotate.h"

#include <math.h>

enum { LONGEST_SIDE = 1920 };
// Seconds. A flood of commands or a flapping state cannot make pictures faster than this.
static const double LEAST_GAP = 1;

void snapshots_init(struct snapshots *snapshots, double interval)
{
    *snapshots = (struct snapshots){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .interval = interval,
        .last_time = -INFINITY,
    };
}

void snapshots_close(struct snapshots *snapshots)
{
    annotator_close(snapshots->annotator);
    snapshots->annotator = NULL;
}

void snapshots_request(struct snapshots *snapshots)
{
    snapshots->wanted = true;
}

bool snapshots_plan(struct snapshots *snapshots, const struct schema *schema, int width, int height,
                    struct error *error)
{
    pthread_mutex_lock(&snapshots->lock);
    if (atomic_exchange(&snapshots->captured, false)) {
        snapshots->wanted = true;
    }
    annotator_close(snapshots->annotator);
    snapshots->annotator = annotator_open(schema, width, height, LONGEST_SIDE, error);
    pthread_mutex_unlock(&snapshots->lock);
    return snapshots->annotator != NULL;
}

bool snapshots_are_due(const struct snapshots *snapshots)
{
    if (!snapshots->annotator) {
        return false;
    }
    const double age = clock_monotonic() - snapshots->last_time;
    return age >= LEAST_GAP &&
           (snapshots->wanted || (snapshots->interval > 0 && age >= snapshots->interval));
}

bool snapshots_capture(struct snapshots *snapshots, const struct report *report)
{
    if (!snapshots_are_due(snapshots) || pthread_mutex_trylock(&snapshots->lock) != 0) {
        return false;
    }
    const bool captured = annotator_capture(snapshots->annotator, report);
    if (captured) {
        snapshots->wanted = false;
        snapshots->captured = true;
        snapshots->last_time = clock_monotonic();
    }
    pthread_mutex_unlock(&snapshots->lock);
    return captured;
}

bool snapshots_publish(struct snapshots *snapshots, struct connection *connection,
                       const char *topic)
{
    if (!snapshots->captured) {
        return false;
    }
    pthread_mutex_lock(&snapshots->lock);
    struct annotation picture;
    struct error error;
    if (!atomic_exchange(&snapshots->captured, false)) {
        // A new plan has just replaced the annotator.
    } else if (annotator_render(snapshots->annotator, OVERLAY_ALL, &picture, &error)) {
        connection_publish(connection,
                           &(struct connection_message){topic, picture.jpeg, .size = picture.size});
    } else {
        log_warning("no snapshot: %s", error.message);
    }
    pthread_mutex_unlock(&snapshots->lock);
    return true;
}
