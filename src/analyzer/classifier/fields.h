// The values that classifiers add to the schema: each zone's class and confidence, and each
// classifier's count of the zones of each class.
#pragma once

#include "analyzer/classifier/settings.h"
#include "model/schema.h"

// Also refuses a classifier whose zones do not exist, or have another classifier.
bool class_fields_describe(const struct classifier_list *classifiers, struct schema *schema,
                           struct option_problem *problem);

// Whether it is a zone's class. Its name is then the zone's.
bool class_fields_is_class(const struct field *field);

// These give an index into a report's values. The counts are in the order of the classes, and that
// of the zones with no class comes last.
int class_fields_first_count(const struct schema *schema, const char *classifier);
int class_fields_confidence(const struct schema *schema, int zone);
