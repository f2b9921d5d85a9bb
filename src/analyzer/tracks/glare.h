// Finds vehicles at night by their lamps. Their beams and the reflections in a wet road are far
// larger than they are, and join them all into one component.
#pragma once

#include "analyzer/tracks/components.h"

// If some components are glare with lamps in it, it takes all glare out of the list and the mask,
// and adds a component for each pair of lamps, and each single one.
void glare_find_vehicles(struct components *components, struct motion *motion);
