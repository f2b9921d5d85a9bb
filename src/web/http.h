// The web server: Prometheus metrics, a health check and the live page.
#pragma once

#include "base/option.h"
#include "report/sink.h"

enum { HTTP_MAX_FRAME_ANCESTORS = 8 };

struct http_origins {
    int count;
    char items[HTTP_MAX_FRAME_ANCESTORS][OPTION_TEXT_SIZE];
};

struct http_settings {
    bool enabled;
    char bind[OPTION_NAME_SIZE];
    int port;
    char password_file[OPTION_PATH_SIZE];
    char metrics_password_file[OPTION_PATH_SIZE];
    bool edit;
    struct http_origins frame_ancestors;
};

extern const struct option_table http_options;
extern const struct sink_type http_sink;
