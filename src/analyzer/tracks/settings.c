#include "analyzer/tracks/settings.h"

#include "analyzer/tracks/counting.h"
#include "analyzer/tracks/detected.h"
#include "analyzer/tracks/kind_examples.h"
#include "analyzer/tracks/zone_motion.h"
#include "base/log.h"

#include <stdio.h>

const struct field detector_down_field = {STATE_FIELD("detector_down"), .fault = true,
                                          .device_class = "problem"};

bool tracks_have_detector(const struct tracks_settings *settings)
{
    return settings->detector.command.count > 0;
}

bool tracks_enabled(const void *values, const struct product_settings *products)
{
    const struct tracks_settings *settings = values;
    return products->tracks || settings->lines.count > 0 || tracks_have_detector(settings);
}

void tracks_place_files(void *values, const char *folder)
{
    struct tracks_settings *settings = values;
    if (folder[0]) {
        snprintf(settings->kind_examples, sizeof settings->kind_examples, "%s/" KIND_EXAMPLES_FILE,
                 folder);
    }
}

bool tracks_describe(const void *values, struct schema *schema, struct option_problem *problem)
{
    (void)problem;
    const struct tracks_settings *settings = values;
    zone_motion_describe(schema);
    counting_describe(schema, &settings->lines, &settings->kinds);
    if (tracks_have_detector(settings)) {
        schema_add(schema, WHOLE_FRAME, "states", &detector_down_field, 0);
    }
    return true;
}

void tracks_warn(const void *values, int width, int height)
{
    const struct tracks_settings *settings = values;
    for (int i = 0; i < settings->lines.count; i++) {
        const struct line_settings *line = &settings->lines.items[i];
        if (!line_can_be_crossed(line, width, height)) {
            log_warning("line \"%s\" is so near the picture's edge that nothing can cross it: move "
                        "it inwards, until a whole mover fits on each side",
                        line->name);
        }
    }
}

void tracks_choose_kinds(struct tracks_settings *settings, const struct tracking_settings *tracking)
{
    settings->kinds = tracking->kinds;
    if (tracking->kinds.count >= 0) {
        return;
    }
    settings->kinds.count = 0;
    if (tracks_have_detector(settings)) {
        detected_default_kinds(&settings->kinds);
    }
}
