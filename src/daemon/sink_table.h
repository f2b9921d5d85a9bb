// Every sink. NAME.h declares `struct NAME_settings`, `NAME_options` and `NAME_sink`.
#pragma once

#include "mqtt/mqtt.h"
#include "web/http.h"

// clang-format off
#define EACH_SINK(row)                                                                             \
    row(http)                                                                                      \
    row(mqtt)
// clang-format on

#define SINK_MEMBER(name) struct name##_settings name;
struct sink_settings {
    EACH_SINK(SINK_MEMBER)
};

#define SINK_INDEX(name) SINK_##name,
enum { EACH_SINK(SINK_INDEX) SINK_COUNT };

extern const struct sink_type *const sink_table[SINK_COUNT];
// One group for each sink, in the same order.
extern const struct option_table sink_options;

const void *sink_settings_at(const struct sink_settings *settings, int index);
