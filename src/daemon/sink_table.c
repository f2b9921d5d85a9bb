#include "daemon/sink_table.h"

#define TYPE(name) &name##_sink,
const struct sink_type *const sink_table[SINK_COUNT] = {EACH_SINK(TYPE)};

#define GROUP(name) {OPTION(struct sink_settings, name, GROUP), .table = &name##_options},
static const struct option_spec groups[] = {EACH_SINK(GROUP)};

const struct option_table sink_options = {OPTION_TABLE(groups)};

const void *sink_settings_at(const struct sink_settings *settings, int index)
{
    return (const char *)settings + groups[index].offset;
}
