// All that the daemon builds from one configuration. A reload builds another beside it.
#pragma once

#include "analyzer/classifier/classifiers.h"
#include "camera/camera.h"
#include "daemon/sinks.h"

#include <semaphore.h>

// An edit on its way through a reload.
struct pending_edit {
    struct edit edit;
    sem_t done;
    bool taken;
    struct error refusal;
};

// What outlasts every reload.
struct daemon_context {
    const struct config_origin *origin;
    struct telemetry telemetry;
    struct writer *printer; // or NULL
    void (*command)(enum command command);
    struct requests requests;
    _Atomic(struct pending_edit *) edit; // for the next reload to take, or NULL
    struct review_queue *review_queue;
    atomic_bool stopping;
    int wake_fd; // readable while the frame loop has a command to obey
    // The frame loop's, with `context`.
    struct camera_request callbacks;
    pthread_mutex_t lock;      // over the running instance's sinks, configuration and store
    pthread_mutex_t preparing; // held while a reload reads those sinks, which does not stop them
};

struct instance {
    const struct config *config;
    struct config *owned_config; // the same, unless it is the one that the daemon started with
    struct store *store;
    struct camera camera;
    struct sinks *sinks;
};

// Opens all but the source, for an instance that has only its configuration. It shares the store of
// `previous` if the name is the same; for the first instance, pass a zeroed one.
bool instance_open(struct instance *instance, const struct instance *previous,
                   struct daemon_context *context, struct error *error);
// Frees all that `other` does not share. Safe on a half-open instance.
void instance_close(struct instance *instance, const struct instance *other);

struct source_request instance_source_request(const struct instance *instance,
                                              const struct daemon_context *context);
// Tells the log and systemd what is being measured, if the source has answered.
void instance_announce(const struct instance *instance);
