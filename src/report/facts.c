#include "report/facts.h"

#include "base/clock.h"

json_t *facts_of_camera(const struct camera_info *info)
{
    json_t *camera =
        json_pack("{so so si si so so s{sI sI}}", "source", json_from_text(info->source), "format",
                  json_from_text(info->format), "width", info->width, "height", info->height, "fps",
                  json_from_number(info->fps), "device", json_from_text(info->device), "memory",
                  "plan", (json_int_t)info->plan_bytes, "capture", (json_int_t)info->capture_bytes);
    for (void *member = json_object_iter(camera); member && info->width == 0;
         member = json_object_iter_next(camera, member)) {
        json_object_iter_set_new(camera, member, json_null());
    }
    return camera;
}

json_t *facts_of_frames(const struct telemetry *telemetry)
{
    return json_pack("{sf sI sI sf}", "now", clock_monotonic(), "frames",
                     (json_int_t)telemetry->frames, "dropped", (json_int_t)telemetry->dropped,
                     "seconds", (double)telemetry->frame_nanoseconds / 1e9);
}
