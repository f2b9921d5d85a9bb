// The keys under `history`.
#pragma once

#include "base/option.h"

struct history_settings {
    bool enabled;
    int days;
    int mib;
    bool pictures;
};

extern const struct option_table history_options;
