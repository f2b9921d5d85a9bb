// What the two methods of the objects metric share.
#pragma once

#include "cl/objects/shared.h"
#include "cl/objects/tuning.h"
#include "metric/objects/settings.h"
#include "ops/float_plane.h"

// So many work-items of a tile kernel share the counting of a row.
enum { OBJECTS_ROW_PARTS = 64 };

struct objects_planner {
    const struct objects_settings *settings;
    struct float_stage stage;
    struct plane grey;        // the plane's 8 bits
    int sign;                 // 1 for bright objects, -1 for dark ones
    struct gpu_memory *noise; // a struct noise

    const struct zone_map *zones;
    struct gpu_results *results;   // a count for each region
    struct gpu_memory *row_counts; // a word for each row of the plane
    struct gpu_memory *list;       // NULL if no frame will be inspected
};

// Means of 2 x 2 pixels, in scratch memory that `level` chooses: 1 for the plane's half,
// 2 for that one's, and so on. A plane lasts until the one two levels on is made.
struct plane objects_halve(const struct objects_planner *planner, const struct plane *plane,
                           int level);

// Builds a method's program.
struct gpu_program *objects_program(const struct objects_planner *planner, const char *path);

// A method's last kernel takes a row for each work-item, and ends with LIST_PARAMS from
// cl/objects/list.cl. It runs once to count and, if there is a list, again to fill that in order.
#define OBJECTS_COUNT(planner, program, kernel, rows, ...)                                         \
    for (int listing = 0; listing <= ((planner)->list != NULL); listing++) {                       \
        const int *group = (planner)->stage.style.group;                                           \
        GPU_LAUNCH((planner)->stage.plan, program, kernel, divide_up(rows, group[0] * group[1]),   \
                   (planner)->stage.style.tile && !listing ? OBJECTS_ROW_PARTS : 1, __VA_ARGS__,   \
                   GPU_ZONES((planner)->zones), GPU_RESULTS((planner)->results),                   \
                   GPU_MEMORY((planner)->row_counts),                                              \
                   GPU_MEMORY(listing ? (planner)->list : NULL),                                   \
                   GPU_INT((planner)->settings->capacity), GPU_INSPECTING);                        \
    }

// The channel of a colour frame that shows the objects best. `grey` must be the frame's luma.
struct plane objects_plan_channel(const struct objects_planner *planner,
                                  const struct layout *layout);

void objects_plan_spots(const struct objects_planner *planner);
void objects_plan_regions(const struct objects_planner *planner);
