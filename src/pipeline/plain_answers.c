#include "pipeline/plain_answers.h"

#include "base/process.h"
#include "metric/plain/core.h"
#include "metric/plain/scene.h"
#include "pipeline/known_frame.h"
#include "pipeline/view.h"

#include <string.h>

// The known frame's plane, what has been found in it, and the report that is being filled.
struct worksheet {
    const struct pipeline_request *request;
    struct arena arena;
    struct report report;
    struct plain_plane plane;
    uint8_t *edges;      // NULL if they are not worked out
    struct point *blobs; // likewise
    int blob_count;
};

static bool is_enabled(const struct pipeline_request *request, int metric)
{
    return metric_settings_at(&request->settings->metrics, metric)->enabled;
}

static bool has_plain_luma(const struct pipeline_request *request)
{
    const struct layout *layout = &request->layout;
    struct framing framing;
    return layout->sample == SAMPLE_U8 && layout->white == UINT8_MAX &&
           framing_find(&request->framing, layout, &framing, &(struct error){0}) &&
           !framing.changes;
}

// Whether the frame, or with `zones_too` every zone as well, is measured on the unfiltered luma.
static bool measures_plain_luma(const struct pipeline_request *request, bool zones_too)
{
    struct view views[MAX_VIEWS];
    const int count = view_find_all(request->settings, views);
    const int checked = zones_too ? count : 1;
    for (int v = 0; v < checked; v++) {
        const bool luma = views[v].channel == CHANNEL_LUMA || views[v].channel == CHANNEL_AUTO;
        if (!luma || views[v].filters->count > 0) {
            return false;
        }
    }
    return has_plain_luma(request);
}

bool plain_answers_cover(const struct pipeline_request *request, int metric)
{
    switch (metric) {
    case METRIC_health:
        return has_plain_luma(request);
    case METRIC_stats:
    case METRIC_entropy:
    case METRIC_edges:
    case METRIC_blobs:
        return measures_plain_luma(request, true);
    default:
        return false;
    }
}

// Does nothing if the zone does not report that value.
static void set(struct worksheet *sheet, int zone, const char *path, double value)
{
    const struct schema *schema = sheet->report.schema;
    int index;
    if (zone == WHOLE_FRAME) {
        index = schema_find(schema, path);
    } else {
        index = schema_findf(schema, "zones.%s.%s", schema->zones[zone].name, path);
    }
    if (index >= 0) {
        report_set(&sheet->report, index, value);
    }
}

static void set_stats(struct worksheet *sheet, int zone, const uint32_t histogram[UINT8_MAX + 1])
{
    double count = 0;
    double sum = 0;
    double least = NAN;
    double greatest = NAN;
    for (int level = 0; level <= UINT8_MAX; level++) {
        const double value = (double)level / UINT8_MAX;
        if (histogram[level] > 0) {
            count += histogram[level];
            sum += histogram[level] * value;
            least = fmin(least, value);
            greatest = value;
        }
    }
    const double mean = count > 0 ? sum / count : NAN;
    double variance = 0;
    for (int level = 0; level <= UINT8_MAX; level++) {
        variance += histogram[level] * pow((double)level / UINT8_MAX - mean, 2) / MAX(count, 1);
    }
    set(sheet, zone, "stats.count", count);
    set(sheet, zone, "stats.min", least);
    set(sheet, zone, "stats.max", greatest);
    set(sheet, zone, "stats.mean", mean);
    set(sheet, zone, "stats.variance", variance);
}

static void set_blobs(struct worksheet *sheet, int zone, const bool *inside)
{
    int bright = 0;
    int count = 0;
    for (int scale = 1; scale <= sheet->request->settings->metrics.blobs.scales; scale++) {
        const int before = count;
        for (int i = 0; i < sheet->blob_count; i++) {
            const struct point *blob = &sheet->blobs[i];
            if (blob->scale == scale && inside[(int)blob->y * sheet->plane.width + (int)blob->x]) {
                count++;
                if (blob->polarity > 0) {
                    bright++;
                }
            }
        }
        char path[32];
        snprintf(path, sizeof path, "blobs.by_scale.%d", scale - 1);
        set(sheet, zone, path, count - before);
    }
    set(sheet, zone, "blobs.count", count);
    set(sheet, zone, "blobs.bright", bright);
    set(sheet, zone, "blobs.dark", count - bright);
}

static void measure_region(struct worksheet *sheet, int zone, const bool *inside)
{
    const struct plain_plane plane = sheet->plane;
    uint32_t histogram[UINT8_MAX + 1] = {0};
    int edge_count = 0;
    for (int i = 0; i < plane.width * plane.height; i++) {
        if (inside[i]) {
            histogram[plane.pixels[i]]++;
            if (sheet->edges && sheet->edges[i]) {
                edge_count++;
            }
        }
    }
    set_stats(sheet, zone, histogram);
    if (is_enabled(sheet->request, METRIC_entropy)) {
        const int block = sheet->request->settings->metrics.entropy.block;
        set(sheet, zone, "entropy.bits", plain_entropy(plane, block, inside));
    }
    if (sheet->edges) {
        set(sheet, zone, "edges.count", edge_count);
    }
    if (sheet->blobs) {
        set_blobs(sheet, zone, inside);
    }
}

// They are left out for a frame so large that they would not fit in memory.
static void find_edges_and_blobs(struct worksheet *sheet, size_t pixels)
{
    const struct metric_settings *settings = &sheet->request->settings->metrics;
    if (process_spare_memory() / 2 < (uint64_t)pixels * PLAIN_BYTES_PER_PIXEL) {
        return;
    }
    if (settings->edges.common.enabled) {
        sheet->edges = arena_alloc(&sheet->arena, pixels);
    }
    if (sheet->edges) {
        plain_edges(sheet->plane, &settings->edges, sheet->edges);
    }
    if (settings->blobs.common.enabled) {
        // The scales hold a third as many places as the plane, and no two alike blobs touch.
        sheet->blobs = arena_reserve(&sheet->arena, pixels / 4 * sizeof *sheet->blobs);
    }
    if (sheet->blobs) {
        sheet->blob_count = plain_blobs(sheet->plane, &settings->blobs, sheet->blobs);
    }
}

static void measure_regions(struct worksheet *sheet)
{
    const int width = sheet->plane.width;
    const int height = sheet->plane.height;
    const size_t pixels = (size_t)width * height;
    bool *inside = arena_alloc(&sheet->arena, pixels);
    if (!inside) {
        return;
    }
    find_edges_and_blobs(sheet, pixels);
    memset(inside, true, pixels);
    measure_region(sheet, WHOLE_FRAME, inside);
    if (!measures_plain_luma(sheet->request, true)) {
        return;
    }
    const struct zone_list *zones = &sheet->request->settings->zones;
    for (int z = 0; z < zones->count; z++) {
        if (zones->items[z].metrics.count == 0) {
            continue;
        }
        for (int y = 0; y < height; y++) {
            zone_fill_row(&zones->items[z].shape, width, height, y, inside + (size_t)y * width);
        }
        measure_region(sheet, z, inside);
    }
}

static void measure_health(struct worksheet *sheet)
{
    struct scene *scene = arena_alloc(&sheet->arena, sizeof *scene);
    if (!scene) {
        return;
    }
    plain_scene(sheet->plane.pixels, sheet->plane.width, sheet->plane.height, scene);
    sheet->report.scene = scene;
    set(sheet, WHOLE_FRAME, "health.sharpness", scene_sharpness(scene));
    set(sheet, WHOLE_FRAME, "health.highlight", (double)scene->highlight / UINT8_MAX);
    set(sheet, WHOLE_FRAME, "health.shadow", (double)scene->shadow / UINT8_MAX);
}

static void measure_thoroughly(struct worksheet *sheet)
{
    const struct layout *layout = &sheet->request->layout;
    uint8_t *pixels = arena_alloc(&sheet->arena, (size_t)layout->width * layout->height);
    if (!pixels) {
        return;
    }
    for (int y = 0; y < layout->height; y++) {
        known_frame_luma(layout, y, pixels + (size_t)y * layout->width);
    }
    sheet->plane = (struct plain_plane){layout->width, layout->height, pixels};
    if (measures_plain_luma(sheet->request, false)) {
        measure_regions(sheet);
    }
    if (is_enabled(sheet->request, METRIC_health)) {
        measure_health(sheet);
    }
}

static void measure_quickly(struct worksheet *sheet)
{
    const struct layout *layout = &sheet->request->layout;
    uint32_t histogram[UINT8_MAX + 1] = {0};
    for (int y = 0; y < layout->height; y++) {
        uint8_t row[FRAME_MAX_SIDE];
        known_frame_luma(layout, y, row);
        for (int x = 0; x < layout->width; x++) {
            histogram[row[x]]++;
        }
    }
    set_stats(sheet, WHOLE_FRAME, histogram);
}

bool plain_answers_add(struct answers *answers, const struct pipeline_request *request,
                       enum plain_effort effort, struct error *error)
{
    struct worksheet sheet = {.request = request, .report.schema = request->schema};
    const size_t count = request->schema->value_count;
    sheet.report.values = arena_alloc(&sheet.arena, count * sizeof(double));
    sheet.report.fresh = arena_alloc(&sheet.arena, count * sizeof(bool));
    if (!sheet.arena.failed && effort == PLAIN_THOROUGH && has_plain_luma(request)) {
        measure_thoroughly(&sheet);
    } else if (!sheet.arena.failed && measures_plain_luma(request, false)) {
        measure_quickly(&sheet);
    }
    const bool failed = sheet.arena.failed;
    if (!failed) {
        answers_add_report(answers, &sheet.report);
    }
    arena_free(&sheet.arena);
    if (failed) {
        return error_no_memory(error);
    }
    return true;
}
