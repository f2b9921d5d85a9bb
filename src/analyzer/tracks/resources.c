#include "analyzer/tracks/resources.h"

#include "analyzer/tracks/detected.h"
#include "analyzer/tracks/kind_examples.h"
#include "analyzer/tracks/settings.h"
#include "base/notice.h"

#include <stdlib.h>

void tracks_unload(void *loaded)
{
    struct tracks_resources *resources = loaded;
    detector_close(resources->detector);
    free(resources);
}

void *tracks_load(const struct analyzer_context *context, struct error *error)
{
    const struct tracks_settings *settings = context->settings;
    struct tracks_resources *resources = calloc(1, sizeof *resources);
    if (!resources) {
        error_no_memory(error);
        return NULL;
    }
    struct error unread;
    if (!kind_examples_load(settings->kind_examples, &resources->taught, &unread)) {
        notice_add("crossings get no taught kinds: %s", unread.message);
    }
    if (!tracks_have_detector(settings)) {
        return resources;
    }
    detected_list_labels(&resources->labels, &settings->kinds);
    const struct detector_request request = {&settings->detector, &resources->labels,
                                             .waits = context->store == NULL};
    resources->detector = detector_open(&request, error);
    if (!resources->detector) {
        tracks_unload(resources);
        return NULL;
    }
    return resources;
}
