// The text of edits.conf, which docs/development/stored-formats.md describes.
#pragma once

#include "base/option.h"
#include "config/document.h"

// Reads text into a new document, and checks that it has only what the page may set. `table`
// describes the whole configuration. The error is EX_DATAERR for what damage could have caused, and
// EX_CONFIG for a later version or a setting that belongs in the configuration file.
bool edits_file_parse(struct document *document, const struct option_table *table,
                      const char *bytes, size_t size, struct error *error);
// Whether a file that parses has lost its end, as when it was cut between two lists.
bool edits_file_is_cut_short(const char *bytes, size_t size);
// A whole file around the text of some lists. Returns text to free(), or NULL.
char *edits_file_wrap(const char *lists_text);
