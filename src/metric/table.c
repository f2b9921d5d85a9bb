#include "metric/table.h"

#define DESCRIPTOR(name) &name##_metric,
const struct metric *const metric_table[METRIC_COUNT] = {EACH_METRIC(DESCRIPTOR)};

_Static_assert((int)METRIC_COUNT <= (int)REPORT_MAX_POINT_LISTS,
               "each metric may attach a list of points");

#define GROUP(name) {OPTION(struct metric_settings, name, GROUP), .table = &name##_options},
static const struct option_spec groups[] = {EACH_METRIC(GROUP)};

const struct option_table metric_options = {OPTION_TABLE(groups)};

const struct metric_common *metric_settings_at(const struct metric_settings *settings, int index)
{
    return (const void *)((const char *)settings + groups[index].offset);
}

struct metric_common *metric_settings_to_change(struct metric_settings *settings, int index)
{
    return (void *)((char *)settings + groups[index].offset);
}

int metric_value_count(const struct metric_settings *settings, int index)
{
    const struct metric *metric = metric_table[index];
    if (!metric->list_length) {
        return metric->field_count;
    }
    return metric->field_count - 1 + metric->list_length(metric_settings_at(settings, index));
}
