// Fits the threshold or the splitting to the counts that a user has told.
//
// A picture that has been counted is not kept. It is surveyed instead: counted at each step of each
// of a few knobs. The fit is the setting whose counts come nearest to those told, in all the
// surveys together.
#pragma once

#include "metric/objects/settings.h"

enum knob {
    KNOB_NONE,      // its one step is what camstat does untold
    KNOB_THRESHOLD, // a fixed threshold
    KNOB_SHARE,     // a threshold that follows each frame's typical contrast
    KNOB_SPLITTING, // every peak counts, up to some diameter
    KNOB_COUNT,
};

enum { KNOB_MAX_STEPS = 32 };

struct count_survey {
    int32_t counts[KNOB_COUNT][KNOB_MAX_STEPS]; // 0 where the settings have no such knob
};

struct told_count {
    int truth;
    struct count_survey survey;
};

struct knob_setting {
    enum knob knob;
    double step;  // which may lie between two whole ones
    double error; // the root mean square over the counts that were told
};

struct fit_result {
    struct knob_setting setting;
    struct objects_fit fit;
};

const char *fit_knob_name(enum knob knob);
int fit_knob_steps(enum knob knob);
bool fit_has_knob(const struct objects_settings *settings, enum knob knob);
struct objects_fit fit_at(const struct objects_settings *settings, enum knob knob, double step);

struct fit_result fit_find(const struct objects_settings *settings, const struct told_count *told,
                           int count);
// What a surveyed picture counts at a setting. Between two steps that is an estimate.
int fit_estimate(const struct count_survey *survey, enum knob knob, double step);
// The difference, as a share of the truth.
double fit_error(int found, int truth);
