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

    // A backup from the page waits in this folder until the daemon has stopped, and is then started
    // with. The flag is set once the path is there.
    char restored_folder[STORE_PATH_SIZE];
    atomic_bool restoring;

    // What the frame loop is asked to do; see context_ask().
    atomic_bool stopping, reloads, relearns;
    atomic_bool wants_pause; // see instance_set_pause()
    int wake_fd;             // readable while it has something to look at
    int stop_fd;             // readable once the daemon is stopping, for the main thread

    // The frame loop's, with `context`.
    struct camera_request callbacks;
    pthread_mutex_t lock;      // over the outputs and the running instance
    pthread_mutex_t preparing; // held while a reload reads the outputs, which does not stop them
};

struct instance {
    struct config *config;
    struct ledger *ledger; // it outlasts the instance, unless the next is another camera
    struct camera camera;
    struct output_setup *setup;    // the outputs take it over at the commit
    struct store_file *pause_file; // it is there while the camera is paused
    bool committed;
};

// From any thread: sets one of the context's three flags, and wakes whoever looks at it.
void context_ask(struct daemon_context *context, atomic_bool *flag);

// Opens all but the source, for an instance that has only its configuration and perhaps a ledger.
bool instance_open(struct instance *instance, struct daemon_context *context, struct error *error);
// Makes it the one whose results go out. The lock must be held, unless there is no other thread
// yet.
void instance_commit(struct instance *instance, struct daemon_context *context);
// With the lock held: asks the frame loop to pause or to resume, and stores that for the next
// start.
void instance_set_pause(const struct instance *running, struct daemon_context *context,
                        bool paused);
// Frees all that `other`, which may be NULL, does not share. Safe on a half-open instance.
void instance_close(struct instance *instance, const struct instance *other);

// From another thread: the running configuration, which then outlasts a reload until config_free().
struct config *instance_hold_config(const struct instance *running, struct daemon_context *context);

struct source_request instance_source_request(const struct instance *instance,
                                              const struct daemon_context *context);
// Tells the log and systemd what is being measured, if the source has answered, or that it is
// paused.
void instance_announce(const struct instance *instance);
