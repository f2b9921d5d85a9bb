// How `camstat teach ZONE CLASS` adds examples: the classifiers' part of a `struct learner`. A
// lesson's sample is a `struct zone_patch`.
#pragma once

#include "analyzer/classifier/settings.h"
#include "model/learner.h"

bool class_lessons_name(const struct schema *schema, int index, char name[SCHEMA_PATH_SIZE]);
bool class_lessons_parse(const struct learner_context *context, const char *value,
                         struct lesson *lesson, struct error *error);
bool class_lessons_learn(const struct learner_context *context, const struct lesson *lessons,
                         int count, struct error *error);
const char *class_lessons_folder(const void *settings, int item);

// The name of a lesson's zone, and the index of that zone's classifier.
const char *class_lessons_zone(const struct learner_context *context, const struct lesson *lesson);
int class_lessons_classifier(const struct learner_context *context, const struct lesson *lesson);
// Whether any of the lessons is for this classifier.
bool class_lessons_concern(const struct learner_context *context, const struct lesson *lessons,
                           int count, int classifier);
