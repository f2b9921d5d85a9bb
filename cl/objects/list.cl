// Counts and lists objects. A kernel gives each work-item one row, and is launched twice: first
// with no list, to count; then with one, when each row's place in it is known from the counts of
// the rows above. So the list has the same order, and is cut at the same point, on every run.
#include "lib/results.cl"
#include "lib/zones.cl"
#include "objects/shared.h"

#define LIST_PARAMS                                                                                \
    ZONE_PARAMS, RESULTS_PARAMS, global uint *row_counts, global struct object *list,              \
        int capacity, int inspecting
#define LIST ZONE_MAP, all_results, results_offset, row_counts, list, capacity, inspecting

// Returns whether this work-item's row needs to be searched, and starts its `place`.
INLINE bool begin_row(LIST_PARAMS, int rows, int *place)
{
    const int row = launch_place();
    *place = 0;
    if (row >= rows) {
        return false;
    }
    if (!list) {
        return true;
    }
    if (!inspecting || !row_counts[row]) {
        return false;
    }
    for (int above = 0; above < row; above++) {
        *place += row_counts[above];
    }
    return *place < capacity;
}

// The first column that this work-item searches, a multiple of `step`, and the one after its last.
// Counting needs no order, so several rows of work-groups may share that.
INLINE int2 part_of_row(int columns, int step)
{
    const int parts = get_num_groups(1), length = ((columns - 1) / (parts * step) + 1) * step;
    const int first = get_group_id(1) * length;
    return (int2)(first, min(first + length, columns));
}

// The object's centre must be in the frame.
INLINE void add_object(LIST_PARAMS, struct object object, int *place)
{
    if (!list) {
        count_at(ZONE_MAP, (int)(object.x + 0.5f), (int)(object.y + 0.5f), RESULTS, 1);
        atomic_inc(row_counts + launch_place());
    } else if (*place < capacity) {
        list[(*place)++] = object;
    }
}
