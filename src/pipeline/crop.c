#include "pipeline/crop.h"

#include <math.h>
#include <string.h>

// A stage's launches take about as long as this many pixels do.
enum { LAUNCH_PIXELS = 30000 };

// What a crop must cover, and for whom.
struct demand {
    int from[2], to[2]; // x and y, perhaps outside the frame
    int grid;
    uint32_t zones[METRIC_COUNT];
};

static int common_multiple(int a, int b)
{
    int multiple = a;
    while (multiple % b != 0) {
        multiple += a;
    }
    return multiple;
}

static struct demand joined(struct demand a, const struct demand *b)
{
    for (int axis = 0; axis < 2; axis++) {
        a.from[axis] = MIN(a.from[axis], b->from[axis]);
        a.to[axis] = MAX(a.to[axis], b->to[axis]);
    }
    a.grid = common_multiple(a.grid, b->grid);
    for (int m = 0; m < METRIC_COUNT; m++) {
        a.zones[m] |= b->zones[m];
    }
    return a;
}

static struct demand demand_of(const struct pipeline_settings *settings, const struct view *view,
                               const struct layout *frame, int zone, int metric)
{
    const struct metric *type = metric_table[metric];
    struct metric_reach reach = {FRAME_MAX_SIDE, 1};
    if (type->reach) {
        reach = type->reach(metric_settings_at(&settings->metrics, metric));
    }
    // Whole cells keep the sums of deep planes, and the chroma samples, as they are in the frame.
    struct demand demand = {.grid = common_multiple(reach.grid, CELL_WIDTH)};
    demand.zones[metric] = 1U << zone;
    for (int axis = 0; axis < 2; axis++) {
        const int margin = MAX(reach.pixels + filter_reach(view->filters, axis), FRAME_MIN_SIDE);
        const int side = axis ? frame->height : frame->width;
        double low, high;
        zone_extent(&settings->zones.items[view->zones[zone]].shape, axis, &low, &high);
        demand.from[axis] = (int)floor(low * side) - margin;
        demand.to[axis] = (int)ceil(high * side) + margin;
    }
    return demand;
}

static struct rectangle area_of(const struct demand *demand, const struct layout *frame)
{
    const int left = MAX(demand->from[0], 0) / demand->grid * demand->grid;
    const int top = MAX(demand->from[1], 0) / demand->grid * demand->grid;
    return (struct rectangle){left, top, MIN(demand->to[0], frame->width) - left,
                              MIN(demand->to[1], frame->height) - top};
}

// Making the plane counts as one stage, and each metric as another.
static double cost_of(const struct demand *demand, const struct layout *frame)
{
    const struct rectangle area = area_of(demand, frame);
    int stages = 1;
    for (int m = 0; m < METRIC_COUNT; m++) {
        if (demand->zones[m]) {
            stages++;
        }
    }
    return stages * ((double)area.width * area.height + LAUNCH_PIXELS);
}

// Adds it where that costs least, which may be on its own. Returns the new count.
static int place(struct demand *demands, int count, const struct demand *demand,
                 const struct layout *frame)
{
    int best = count;
    double least = cost_of(demand, frame);
    for (int i = 0; i < count; i++) {
        const struct demand both = joined(demands[i], demand);
        const double more = cost_of(&both, frame) - cost_of(&demands[i], frame);
        if (more <= least) {
            best = i;
            least = more;
        }
    }
    if (best == count) {
        demands[count] = *demand;
        return count + 1;
    }
    demands[best] = joined(demands[best], demand);
    return count;
}

// Placing one at a time can end worse than one crop for all. Returns the new count.
static int join_if_cheaper(struct demand *demands, int count, const struct layout *frame)
{
    struct demand all = demands[0];
    double apart = 0;
    for (int i = 0; i < count; i++) {
        all = joined(all, &demands[i]);
        apart += cost_of(&demands[i], frame);
    }
    if (apart < cost_of(&all, frame)) {
        return count;
    }
    demands[0] = all;
    return 1;
}

struct crop crop_whole(const struct pipeline_settings *settings, const struct view *view,
                       const struct layout *frame)
{
    struct crop crop = {.area = {0, 0, frame->width, frame->height}};
    for (int m = 0; m < METRIC_COUNT; m++) {
        const bool measured =
            metric_settings_at(&settings->metrics, m)->enabled && !metric_table[m]->judges_camera;
        for (int z = 0; measured && z < view->zone_count; z++) {
            if (zone_wants(&settings->zones.items[view->zones[z]], m)) {
                crop.zones[m] |= 1U << z;
            }
        }
    }
    return crop;
}

int crop_find_all(const struct pipeline_settings *settings, const struct view *view,
                  const struct layout *frame, struct crop crops[MAX_CROPS])
{
    const struct crop whole = crop_whole(settings, view, frame);
    struct demand demands[MAX_CROPS];
    int count = 0;
    for (int z = 0; z < view->zone_count; z++) {
        for (int m = 0; m < METRIC_COUNT; m++) {
            if (whole.zones[m] >> z & 1) {
                const struct demand demand = demand_of(settings, view, frame, z, m);
                count = place(demands, count, &demand, frame);
            }
        }
    }
    if (count > 1) {
        count = join_if_cheaper(demands, count, frame);
    }
    for (int i = 0; i < count; i++) {
        crops[i].area = area_of(&demands[i], frame);
        memcpy(crops[i].zones, demands[i].zones, sizeof crops[i].zones);
    }
    return count;
}
