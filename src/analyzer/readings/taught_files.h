// What a reading has been taught, as files in its folder: a dial's examples, and a counter's true
// value. docs/development/stored-formats.md describes both.
#pragma once

#include "analyzer/readings/pointer_model.h"
#include "base/error.h"

#include <limits.h>

struct told_value {
    double value;
    double time; // Unix seconds; 0 if the counter was never told
};

// These make the folder if need be. A picture that is taught again replaces its example. `path`
// gets the name of the file.
bool taught_write_example(const char *folder, const struct dial_example *example,
                          char path[PATH_MAX], struct error *error);
bool taught_write_value(const char *folder, struct told_value told, char path[PATH_MAX],
                        struct error *error);

// These warn of a file that they cannot use, and leave it out. The folder need not exist.
void taught_read_examples(const char *folder, struct pointer_model *model);
struct told_value taught_read_value(const char *folder);

// These return NULL, or what is wrong with the file.
const char *taught_decode_example(const uint8_t *file, size_t size, struct dial_example *example);
const char *taught_decode_value(const uint8_t *file, size_t size, struct told_value *told);
