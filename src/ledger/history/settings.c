#include "ledger/history/settings.h"

static const struct option_spec options[] = {
    {OPTION(struct history_settings, enabled, BOOL), .on_page = true, .initial = true,
     .help = "Whether to record events and answers, for `camstat history` and the page."},
    {OPTION(struct history_settings, days, INT), .initial = 90, .min = 1, .max = 36500,
     .help = "Days for which events, their pictures and the values for each minute are kept. The "
             "values for each hour are kept for as long as there is room."},
    {OPTION(struct history_settings, mib, INT), .initial = 64, .min = 1, .max = 4096,
     .help =
         "The most disk that the history takes, in MiB. The oldest pictures are deleted first."},
    {OPTION(struct history_settings, pictures, BOOL), .on_page = true,
     .help = "Whether to keep a small picture with each event."},
};

const struct option_table history_options = {OPTION_TABLE(options)};
