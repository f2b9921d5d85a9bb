// The web server: Prometheus metrics, a health check and the live page.
#pragma once

#include "base/option.h"
#include "report/sink.h"

struct http_settings {
    bool enabled;
    char bind[OPTION_NAME_SIZE];
    int port;
    char password_file[OPTION_PATH_SIZE];
    char metrics_password_file[OPTION_PATH_SIZE];
    bool edit;
};

extern const struct option_table http_options;
extern const struct sink_type http_sink;
