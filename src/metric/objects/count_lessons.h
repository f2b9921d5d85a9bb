// How `camstat teach objects COUNT` works. A lesson's sample is a `struct count_survey`.
#pragma once

#include "model/learner.h"

extern const struct learner count_learner;
