// The paths of the history and of backups. They need the disk, so the server only passes each
// request on, as a command that has the path for its name, the query's arguments, and any `body`.
//
// The reply is a refusal, or an object to send as JSON, or else has an open file `fd`, its `type`
// and perhaps a `name`.
#pragma once

#include "report/requests.h"
#include "web/server.h"

bool download_routes_has(const struct http_request *request);
// Holds the request with a ticket, or refuses it.
void download_routes_answer(struct requests *downloads, struct http_request *request,
                            bool editable);
// Returns false if there is no reply yet.
bool download_routes_reply(struct requests *downloads, struct http_request *request,
                           uint64_t ticket);
