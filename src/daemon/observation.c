#include "daemon/observation.h"

#include "base/clock.h"
#include "base/process.h"
#include "camera/survey.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

// A running camera may still have no frame to show, as just after a reload. A request then waits
// for FRAME_WAIT seconds plus FRAME_WAIT_GAPS frame intervals.
static const double FRAME_WAIT = 3;
static const double FRAME_WAIT_GAPS = 2;

struct observation {
    struct lessons *lessons;
    double deadline;         // owned by the frame loop; 0 until it has seen the request
    struct frame_copy frame; // for a survey, which must wait for the next frame to copy it
    sem_t done;
    bool made;
    struct error refusal;
};

bool observation_make(struct daemon_context *context, struct lessons *lessons, struct error *error)
{
    struct observation observation = {.lessons = lessons};
    sem_init(&observation.done, 0, 0);
    context->observation = &observation;
    eventfd_write(context->wake_fd, 1);
    TEMP_FAILURE_RETRY(sem_wait(&observation.done));
    sem_destroy(&observation.done);
    *error = observation.refusal;
    bool made = observation.made;
    if (made && observation.frame.taken) {
        made = survey_frame(&lessons->config->camera, &lessons->config->schema, &observation.frame,
                            lessons->items, lessons->count, error);
        process_trim_memory();
    }
    free(observation.frame.data);
    return made;
}

// Returns whether the request has its answer.
static bool try_to_answer(struct observation *observation, struct instance *running)
{
    struct camera *camera = &running->camera;
    struct lessons *lessons = observation->lessons;
    if (lessons->config != running->config) {
        error_set(&observation->refusal, EX_TEMPFAIL,
                  "the configuration has changed meanwhile; try again");
        return true;
    }
    if (survey_is_needed(lessons->items, lessons->count) && !observation->frame.taken) {
        camera->copy = &observation->frame;
    } else if (camera->analyzed) {
        observation->made =
            camera_observe(camera, lessons->items, lessons->count, &observation->refusal);
        return true;
    }
    if (observation->deadline == 0) {
        observation->deadline = clock_monotonic() + FRAME_WAIT + FRAME_WAIT_GAPS * camera->gap;
    }
    if (camera->input.delivered && clock_monotonic() < observation->deadline) {
        return false;
    }
    error_set(&observation->refusal, EX_UNAVAILABLE,
              "the daemon has no frame to teach from; see `camstat status`");
    return true;
}

bool observation_serve(struct daemon_context *context, struct instance *running,
                       struct error *error)
{
    struct observation *observation = context->observation;
    if (!observation) {
        return true;
    }
    if (!camera_finish(&running->camera, error)) {
        return false;
    }
    if (try_to_answer(observation, running)) {
        running->camera.copy = NULL;
        context->observation = NULL;
        sem_post(&observation->done);
    }
    return true;
}

double observation_due(const struct daemon_context *context)
{
    const struct observation *observation = context->observation;
    return observation ? observation->deadline : INFINITY;
}
