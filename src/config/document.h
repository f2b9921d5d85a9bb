// A configuration as a libconfig tree: a file's settings, with later files and the overrides merged
// in. It holds only groups, lists, floats, strings and booleans, and knows where each came from.
#pragma once

#include "base/error.h"
#include "base/json.h"

#include <libconfig.h>

enum { DOCUMENT_MAX_BYTES = 1 << 20 };

struct document {
    config_t tree;
    const char *path; // of the first file, or NULL
    // If not NULL, document_refuse() leaves here the setting that it objects to.
    const config_setting_t **refused;
};

// `path` may be NULL. It, and each override, must outlive the document.
void document_init(struct document *document, const char *path);
void document_destroy(struct document *document);

// Parses the file's contents, in UTF-8 or in UTF-16 with a byte-order mark. Call it at most once,
// before any other change to the document.
bool document_parse(struct document *document, const char *bytes, size_t size, struct error *error);
// Each key of `later` replaces the same key of `document`, and groups are merged key by key. The
// path of `later` must outlive `document`.
void document_merge(struct document *document, const struct document *later);
// Applies "key=value".
bool document_override(struct document *document, const char *assignment, struct error *error);

// Appends a copy of an item of `other` to a top-level list. The path of `other` must outlive
// `document`.
void document_append(struct document *document, const char *key, const struct document *other,
                     const config_setting_t *item);
// The same for an item given as JSON. False if JSON has what a configuration cannot, such as null.
bool document_append_json(struct document *document, const char *key, json_t *item);
// Adds a copy of another document's top-level setting. That document's path must outlive this one.
void document_add(struct document *document, const config_setting_t *setting);
// Adds a key that a top-level group lacks, and the group if need be. False if the value has a null.
bool document_add_json(struct document *document, const char *group, const char *key,
                       json_t *value);
// A setting as it was written, as a new object.
json_t *document_json(const config_setting_t *setting);

// The file that a setting was read from, or NULL if there is none. The result means nothing for a
// setting that comes from an override.
const char *document_file_of(const struct document *document, const config_setting_t *setting);
// Makes a setting's relative path absolute, in place. It is resolved from the folder of the
// setting's file or, for an override, from the current folder.
bool document_anchor(const struct document *document, const config_setting_t *setting, char *path,
                     size_t size, struct error *error);
// The deepest setting that exists along a path such as "zones.[2].name".
const config_setting_t *document_nearest(const config_setting_t *group, const char *path);
// Fills the error with the setting's file and line, and the message. Returns false.
bool document_refuse(const struct document *document, const config_setting_t *setting,
                     struct error *error, const char *format, ...) PRINTF_LIKE(4);
