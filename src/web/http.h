// The web server: Prometheus metrics, a health check and the live page.
#pragma once

#include "base/option.h"
#include "report/service.h"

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

// Checks, for `camstat check` and before a reload, the files that the settings name.
bool http_verify(const struct http_settings *settings, struct error *error);

// The service under one configuration.
struct http;

// Does every step that can fail, with no visible effect: `running`, which may be NULL, keeps
// serving. The settings and the context must outlive the result.
struct http *http_prepare(const struct http_settings *settings,
                          const struct service_context *context, const struct http *running,
                          struct error *error);
// Starts serving in place of `running`, and frees it. The charts' history is kept, and so is the
// listening server unless its address has changed. Either argument may be NULL.
void http_commit(struct http *http, struct http *running);
// Takes NULL.
void http_close(struct http *http);

// The rest are for the frame loop, also before the commit, and do nothing for NULL. Only the first
// may wait or allocate.
bool http_layout(struct http *http, const struct camera_info *info, struct error *error);
void http_camera(struct http *http, bool online);
bool http_wants_inspection(struct http *http);
void http_frame(struct http *http, const struct report *report);
