// Finds examples that were left behind when a class or a classifier was renamed or removed.
#pragma once

#include "analyzer/classifier/settings.h"

// Adds a notice for each folder of examples that none of these classifiers reads.
void unused_examples_report(const struct classifier_list *classifiers);
