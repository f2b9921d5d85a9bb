// The queue of commands from the page and the broker, whose threads must not wait for the daemon.
// They are answered in order. Any thread may make these calls, and only requests_wait() waits.
#pragma once

#include "base/json.h"

#include <pthread.h>
#include <stdint.h>

enum { REQUESTS_WAITING = 8, REQUESTS_KEPT = 64 };

// Where a command comes from. They are bits, so that a command can list those that may give it.
enum command_origin {
    FROM_SIGNAL = 1 << 0,
    FROM_SOCKET = 1 << 1,
    FROM_MQTT = 1 << 2,
    FROM_PAGE = 1 << 3,
    FROM_SOCKET_QUEUED = 1 << 4, // its client asks for the reply later, so it may take long
    FROM_DOWNLOAD = 1 << 5,      // one of the web server's paths for the history and backups
};

struct requests {
    int answered_fd; // an eventfd, written at each reply
    unsigned max_waiting;
    pthread_mutex_t lock;
    pthread_cond_t added;
    uint64_t last_added, last_answered; // tickets, from 1
    json_t *slots[REQUESTS_KEPT];       // each ticket's request, and then its reply
    enum command_origin origins[REQUESTS_KEPT];
};

#define REQUESTS_EMPTY                                                                             \
    {                                                                                              \
        -1, REQUESTS_WAITING, .lock = PTHREAD_MUTEX_INITIALIZER, .added = PTHREAD_COND_INITIALIZER \
    }

// Takes the request over. Returns its ticket, or 0 if too many are waiting.
uint64_t requests_add(struct requests *requests, enum command_origin origin, json_t *request);
// Hands the reply over, or returns NULL if there is none yet.
json_t *requests_take_reply(struct requests *requests, uint64_t ticket);

// For the one thread that answers. The request lasts until requests_answer(), which takes the reply
// over.
json_t *requests_wait(struct requests *requests, enum command_origin *origin);
void requests_answer(struct requests *requests, json_t *reply);
