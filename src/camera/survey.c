#include "camera/survey.h"

#include "camera/learners.h"

#include <stdlib.h>
#include <string.h>

struct frame_survey {
    struct rerun rerun;                // the first member, so that measure() can cast to the survey
    struct pipeline_settings settings; // with just one metric enabled
    int metric;
    struct pipeline_request request;
    const struct frame_copy *frame;
    struct device_choice device;
    struct pipeline *pipeline; // of the last measurement, or NULL
};

bool survey_is_needed(const struct lesson *lessons, int count)
{
    for (int i = 0; i < count; i++) {
        if (lessons[i].needs_picture && lessons[i].learner->survey) {
            return true;
        }
    }
    return false;
}

static const struct report *measure(struct rerun *rerun, const void *settings, struct error *error)
{
    struct frame_survey *survey = (struct frame_survey *)rerun;
    pipeline_free(survey->pipeline);
    memcpy(metric_settings_to_change(&survey->settings.metrics, survey->metric), settings,
           metric_options.options[survey->metric].size);
    survey->pipeline = device_choice_plan(&survey->device, &survey->request,
                                          &(struct device_demands){.quiet = true}, error);
    if (!survey->pipeline) {
        return NULL;
    }
    uint8_t *staging = pipeline_staging(survey->pipeline);
    memcpy(staging, survey->frame->data, survey->frame->layout.bytes);
    const struct frame frame = {staging, .buffer = -1};
    if (!pipeline_upload(survey->pipeline, &frame, error) ||
        !pipeline_start(survey->pipeline, false, error)) {
        return NULL;
    }
    return pipeline_finish(survey->pipeline, error);
}

static bool survey_metrics(struct frame_survey *survey, const struct metric_settings *settings,
                           struct lesson *lessons, int count, struct error *error)
{
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        const struct learner *learner = metric_table[metric]->learner;
        const int own = learners_bring_to_front(learner, lessons, count);
        if (own == 0 || !learner->survey) {
            continue;
        }
        for (int other = 0; other < METRIC_COUNT; other++) {
            metric_settings_to_change(&survey->settings.metrics, other)->enabled = false;
        }
        survey->metric = metric;
        if (!learner->survey(metric_settings_at(settings, metric), &survey->rerun, lessons, own,
                             error)) {
            return false;
        }
    }
    return true;
}

bool survey_frame(const struct camera_settings *settings, const struct schema *schema,
                  const struct frame_copy *frame, struct lesson *lessons, int count,
                  struct error *error)
{
    struct frame_survey *survey = calloc(1, sizeof *survey);
    if (!survey || !frame->data) {
        free(survey);
        return error_no_memory(error);
    }
    survey->rerun.measure = measure;
    survey->settings = settings->pipeline;
    survey->settings.patches.count = 0;
    survey->request = (struct pipeline_request){
        .settings = &survey->settings,
        .schema = schema,
        .layout = frame->layout,
        .framing = settings->source.framing,
    };
    survey->frame = frame;
    const bool done = device_choice_open(&survey->device, &survey->settings.opencl, error) &&
                      survey_metrics(survey, &settings->pipeline.metrics, lessons, count, error);
    pipeline_free(survey->pipeline);
    device_choice_close(&survey->device);
    free(survey);
    return done;
}
