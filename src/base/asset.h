// Text files built into the binary: the kernels and the web page.
#pragma once

struct asset {
    const char *path;
    const char *text;
};

extern const struct asset assets[];

// The text of the file at `path` in the source tree, or NULL.
const char *asset_find(const char *path);
