// Where a configuration comes from. Each part overrides those before it.
#pragma once

enum { CONFIG_MAX_SETS = 256 };

struct config_origin {
    const char *path;                  // NULL for the built-in defaults
    const char *sets[CONFIG_MAX_SETS]; // "key=value"
    int set_count;
    const char *source; // a path that replaces the source, or NULL
};
