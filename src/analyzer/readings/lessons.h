// `camstat teach NAME VALUE` for readings: a counter is told its true value, and a dial gets an
// example of its pointer.
#pragma once

#include "model/learner.h"

// The state that it observes must start with a struct instrument_list.
extern const struct learner readings_learner;
