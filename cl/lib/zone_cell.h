// One cell of the zone map, for the host and the kernels alike.
#pragma once

enum { CELL_WIDTH = 32, CELL_HEIGHT = 16 };

struct zone_cell {
    unsigned inside; // a bit for each zone that holds all the cell
    unsigned partly; // a bit for each zone that has a mask here
    unsigned masks;  // where those masks start, in the zones' order
};
