// What the daemon keeps for as long as it runs, and what it builds from one configuration. A reload
// builds another instance beside the running one.
#pragma once

#include "analyzer/classifier/classifiers.h"
#include "camera/camera.h"
#include "daemon/outputs.h"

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
    struct outputs outputs;
    _Atomic(struct pending_edit *) edit;       // for the next reload to take, or NULL
    _Atomic(struct observation *) observation; // for the frame loop to answer, or NULL
    struct review_queue *review_queue;

    // A backup from the page is unpacked into this folder, and waits there until the daemon
    // restarts with it. `restoring` is set once the path is filled in.
    char restored_folder[STORE_PATH_SIZE];
    atomic_bool restoring;

    // What the frame loop is asked to do; see context_ask().
    atomic_bool stopping, reloads, relearns;
    atomic_bool wants_pause; // see instance_set_pause()
    int wake_fd;             // readable while the frame loop has a request to handle
    int stop_fd;             // readable once the daemon is stopping, for the main thread

    // The frame loop's callbacks and their `context`, for each new camera.
    struct camera_request callbacks;
    pthread_mutex_t lock; // guards the outputs and the running instance
    // Held while a reload reads the outputs, which keep working meanwhile.
    pthread_mutex_t preparing;
};

struct instance {
    struct config *config;
    struct ledger *ledger; // it outlasts the instance, unless the next is another camera
    struct camera camera;
    struct output_setup *setup;    // the outputs take ownership of it at the commit
    struct store_file *pause_file; // the file exists while the camera is paused
    bool committed;
};

// Sets `stopping`, `reloads` or `relearns`, and wakes the threads that watch it. Any thread may
// call it.
void context_ask(struct daemon_context *context, atomic_bool *flag);

// Opens everything except the source. The instance must have its configuration, and may have a
// ledger.
bool instance_open(struct instance *instance, struct daemon_context *context, struct error *error);
// Makes this the instance whose results are published. The lock must be held, unless there is no
// other thread yet.
void instance_commit(struct instance *instance, struct daemon_context *context);
// With the lock held: asks the frame loop to pause or to resume, and stores that for the next
// start.
void instance_set_pause(const struct instance *running, struct daemon_context *context,
                        bool paused);
// Frees all that `other`, which may be NULL, does not share. Safe on a half-open instance.
void instance_close(struct instance *instance, const struct instance *other);

// For other threads: returns the running configuration, which stays valid through a reload until
// the caller's config_free().
struct config *instance_hold_config(const struct instance *running, struct daemon_context *context);

struct source_request instance_source_request(const struct instance *instance,
                                              const struct daemon_context *context);
// Tells the log and systemd what is being measured, if the source has answered, or that it is
// paused.
void instance_announce(const struct instance *instance);
