// Turns signals into requests to the frame loop, and sees to it that a stop takes under a second.
//
// A kernel compile or a hung device cannot be interrupted. So the loop holds a lock at all times
// except inside calls to the device; if it does not answer a stop, the thread here takes that
// lock, says goodbye in its place and ends the process.
#pragma once

#include "base/error.h"

#include <pthread.h>
#include <stdatomic.h>

enum request { REQUEST_STOP = 1 << 0, REQUEST_RELOAD = 1 << 1, REQUEST_RELEARN = 1 << 2 };

struct signals {
    int wake_fd; // readable while a request waits
    atomic_uint requests;
    atomic_bool answered;
    pthread_mutex_t lock;
    pthread_t thread;
    void (*say_goodbye)(void *context);
    void *context;
};

// Call it before any other thread starts, OpenCL's included. The caller becomes the frame loop.
// Unless this fails, end with signals_close().
bool signals_open(struct signals *signals, void (*say_goodbye)(void *), void *context,
                  struct error *error);
void signals_close(struct signals *signals);

// The requests since the last call.
unsigned signals_take(struct signals *signals);
// The loop is saying goodbye itself, and must not be cut short.
void signals_answer_stop(struct signals *signals);
void signals_enter_device(struct signals *signals);
void signals_leave_device(struct signals *signals);

// From any thread.
void signals_request_relearn(void);
