#include "cli/analyze/annotated_video.h"

// Raw measurements would bury the answers that the video is there to check, so they are drawn only
// if there are no answers.
static unsigned choose_overlays(const struct schema *schema)
{
    for (int i = 0; i < schema->value_count; i++) {
        if (schema_is_answer(&schema->values[i])) {
            return OVERLAY_OBJECTS | OVERLAY_MOVERS | OVERLAY_LINES | OVERLAY_ZONES |
                   OVERLAY_ANSWERS | OVERLAY_TOTALS;
        }
    }
    return OVERLAY_ALL;
}

bool annotated_video_add(struct annotated_video *video, const struct report *report, double fps,
                         struct error *error)
{
    if (report->width != video->width || report->height != video->height) {
        annotator_close(video->annotator);
        video->annotator = annotator_open(report->schema, report->width, report->height,
                                          FRAME_MAX_SIDE, false, error);
        if (!video->annotator) {
            return false;
        }
        video->width = report->width;
        video->height = report->height;
    }
    // A frame that `every` skips has nothing to capture, and is drawn with the previous findings.
    annotator_capture(video->annotator, report);
    const struct canvas *canvas = annotator_draw_on(video->annotator, &report->source,
                                                    choose_overlays(report->schema), error);
    if (!canvas) {
        return false;
    }
    const double time = video->recording_start + report->time;
    video->end = time + 1 / fps;
    return video_writer_add(&video->writer, canvas, time, fps, error);
}

void annotated_video_end_recording(struct annotated_video *video)
{
    video->recording_start = video->end;
}

bool annotated_video_finish(struct annotated_video *video, struct error *error)
{
    annotator_close(video->annotator);
    video->annotator = NULL;
    return video_writer_finish(&video->writer, error);
}
