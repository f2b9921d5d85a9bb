// What the server answers at each path.
#pragma once

#include "base/password.h"
#include "base/text.h"
#include "render/picture_mailbox.h"
#include "report/latest.h"
#include "web/http.h"
#include "web/server.h"

struct passwords {
    char page[PASSWORD_SIZE], metrics[PASSWORD_SIZE];
};

// The web service, under one configuration.
struct http {
    struct arena arena;
    const struct http_settings *settings;
    json_t *schema;
    json_int_t id; // tells a page when the schema or the daemon has changed
    struct passwords passwords;
    char frame_ancestors[HTTP_MAX_FRAME_ANCESTORS * OPTION_TEXT_SIZE]; // with spaces between
    struct latest latest;
    struct picture_mailbox mailbox;
    struct text text;           // the server thread's
    struct http_server *server; // NULL before the start, if the previous one's will do
};

struct http_handler routes_handler(struct http *http);
