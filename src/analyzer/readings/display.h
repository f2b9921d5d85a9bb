// The number that the cells of a seven-segment display make together.
#pragma once

#include "analyzer/readings/row.h"

// The number without its point. If that is not sure, returns NAN and gives the reason.
double display_number(const struct row *row, const char **doubt);
