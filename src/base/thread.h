#pragma once

#include "base/error.h"

#include <pthread.h>

// The thread takes no signal. Its name, a literal of at most 15 bytes, shows in `top -H`.
bool thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument,
                  struct error *error);
// An eventfd to wake a thread with, or -1.
int thread_event(struct error *error);
// Joins the thread or, if it has not ended within `seconds`, detaches it and returns false.
bool thread_join_within(pthread_t thread, double seconds);
