// Writes settings as a configuration that reads back the same, secrets aside.
#pragma once

#include "base/option.h"

#include <stdio.h>

void printer_write(const struct option_table *table, const void *settings, FILE *out);

// Single values, in the configuration's syntax.
void printer_put_string(const char *string, FILE *out);
void printer_put_number(double number, FILE *out);
