// Fills settings from a document, by walking their option table.
#pragma once

#include "base/option.h"
#include "config/document.h"

// Every error is EX_CONFIG, and names the file and the line.
bool loader_fill(const struct document *document, const struct option_table *table, void *settings,
                 struct error *error);
// Checks one setting by itself, whatever it refers to.
bool loader_check_value(const struct document *document, const struct option_spec *option,
                        const config_setting_t *setting, struct error *error);
// Turns the objection of a check on `group` into such an error. Returns false.
bool loader_refuse(const struct document *document, const config_setting_t *group,
                   const struct option_problem *problem, struct error *error);
