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

// Reads the file's contents: UTF-8, or UTF-16 with its mark. Call it at most once, and first.
bool document_parse(struct document *document, const char *bytes, size_t size, struct error *error);
// Each key of the later document replaces this one's; groups are merged key by key. That one's path
// must outlive this.
void document_merge(struct document *document, const struct document *later);
// Applies "key=value".
bool document_override(struct document *document, const char *assignment, struct error *error);

// Adds a copy of another document's item to a top-level list. That one's path must outlive this.
void document_append(struct document *document, const char *key, const struct document *other,
                     const config_setting_t *item);
// The same for an item given as JSON. False if JSON has what a configuration cannot, such as null.
bool document_append_json(struct document *document, const char *key, json_t *item);
// Adds a copy of another document's top-level setting. That one's path must outlive this.
void document_add(struct document *document, const config_setting_t *setting);
// Adds a key that a top-level group lacks, and the group if need be. False if the value has a null.
bool document_add_json(struct document *document, const char *group, const char *key,
                       json_t *value);
// A setting as it was written, as a new object.
json_t *document_json(const config_setting_t *setting);

// The file that a setting was read from, if it is no override; or NULL.
const char *document_file_of(const struct document *document, const config_setting_t *setting);
// Makes a setting's path absolute in its buffer: from its file's folder or, for an override, from
// the current one.
bool document_anchor(const struct document *document, const config_setting_t *setting, char *path,
                     size_t size, struct error *error);
// The deepest setting that exists along a path such as "zones.[2].name".
const config_setting_t *document_nearest(const config_setting_t *group, const char *path);
// Fills the error with the setting's file and line, and the message. Returns false.
bool document_refuse(const struct document *document, const config_setting_t *setting,
                     struct error *error, const char *format, ...) PRINTF_LIKE(4);
