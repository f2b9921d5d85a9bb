#include "report/requests.h"

#include <stdbool.h>
#include <sys/eventfd.h>

static void put(struct requests *requests, uint64_t ticket, json_t *object)
{
    json_decref(requests->slots[ticket % REQUESTS_KEPT]);
    requests->slots[ticket % REQUESTS_KEPT] = object;
}

uint64_t requests_add(struct requests *requests, enum command_origin origin, json_t *request)
{
    pthread_mutex_lock(&requests->lock);
    const bool fits = requests->last_added - requests->last_answered < requests->max_waiting;
    uint64_t ticket = 0;
    if (fits) {
        ticket = ++requests->last_added;
        put(requests, ticket, request);
        requests->origins[ticket % REQUESTS_KEPT] = origin;
        pthread_cond_signal(&requests->added);
    } else {
        json_decref(request);
    }
    pthread_mutex_unlock(&requests->lock);
    return ticket;
}

json_t *requests_take_reply(struct requests *requests, uint64_t ticket)
{
    json_t *reply = NULL;
    pthread_mutex_lock(&requests->lock);
    if (ticket <= requests->last_answered) {
        reply = json_incref(requests->slots[ticket % REQUESTS_KEPT]);
        put(requests, ticket, NULL);
    }
    pthread_mutex_unlock(&requests->lock);
    return reply;
}

json_t *requests_wait(struct requests *requests, enum command_origin *origin)
{
    pthread_mutex_lock(&requests->lock);
    while (requests->last_answered == requests->last_added) {
        pthread_cond_wait(&requests->added, &requests->lock);
    }
    const size_t place = (requests->last_answered + 1) % REQUESTS_KEPT;
    json_t *request = requests->slots[place];
    *origin = requests->origins[place];
    pthread_mutex_unlock(&requests->lock);
    return request;
}

void requests_answer(struct requests *requests, json_t *reply)
{
    pthread_mutex_lock(&requests->lock);
    put(requests, ++requests->last_answered, reply);
    pthread_mutex_unlock(&requests->lock);
    eventfd_write(requests->answered_fd, 1);
}
