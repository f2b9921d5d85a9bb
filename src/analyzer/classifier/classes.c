#include "analyzer/classifier/classes.h"

#include "analyzer/classifier/class_debounce.h"
#include "analyzer/classifier/classifiers.h"
#include "analyzer/classifier/occlusion.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

// Zones take turns: this many in each frame, or as many as judge each within LONGEST_TURN seconds.
enum { ZONES_A_FRAME = 12 };
static const double LONGEST_TURN = 0.5;
// Seconds. A doubt is offered for labelling once it has lasted, and again while it goes on.
static const double DOUBT_LASTS = 1, DOUBT_AGAIN = 600, LEAST_DOUBT_GAP = 20;
// How far a zone may follow the camera past the frame's border, as a share of the frame.
static const double MOST_OVERHANG = 0.03;

static const struct field confidence_field = {"confidence", "Confidence", NULL,
                                              .prometheus = "class_confidence"};

struct judged_zone {
    int zone, classifier;
    int class_value, confidence_value; // indexes into a report's values
    struct class_debounce debounce;
    struct occlusion occlusion;
    unsigned refits; // of its classifier, at its last verdict
    double sure_at, offered_at;
};

struct classes {
    const struct classifier_list *settings;
    const struct schema *schema;
    struct classifiers *classifiers;
    int first_counts[MAX_CLASSIFIERS]; // of each class, then of the unknown zones
    double time;                       // of the last frame
    float shift[2];                    // the last that health knew
    int next_turn;
    int count;
    struct judged_zone zones[MAX_ZONES];
};

static bool check_patterns(const struct zone_patterns *patterns, const struct schema *schema,
                           const char *key, struct option_problem *problem)
{
    for (int i = 0; i < patterns->count; i++) {
        int zone = 0;
        while (zone < schema->zone_count &&
               fnmatch(patterns->items[i], schema->zones[zone].name, 0) != 0) {
            zone++;
        }
        if (zone == schema->zone_count) {
            return option_refuse(problem, key,
                                 "\"%s\" names no zone; add one to `zones`, or correct it",
                                 patterns->items[i]);
        }
    }
    return true;
}

static bool check_classifier(const struct classifier_list *list, int index,
                             const struct schema *schema, struct option_problem *problem)
{
    const struct classifier_settings *classifier = &list->items[index];
    char key[32];
    snprintf(key, sizeof key, "classifiers.[%d].name", index);
    for (int i = 0; i < index; i++) {
        if (strcmp(classifier->name, list->items[i].name) == 0) {
            return option_refuse(problem, key, "two classifiers are named \"%s\"; rename one",
                                 classifier->name);
        }
    }
    snprintf(key, sizeof key, "classifiers.[%d].zones", index);
    for (int zone = 0; zone < schema->zone_count; zone++) {
        const char *name = schema->zones[zone].name;
        const int first = classifier_of(list, name);
        if (first != index && classifier_takes(classifier, name)) {
            return option_refuse(
                problem, key,
                "the zone \"%s\" has the classifier \"%s\" already; draw another zone for a second",
                name, list->items[first].name);
        }
    }
    return check_patterns(&classifier->zones, schema, key, problem);
}

// What a classifier's values point to.
struct classifier_fields {
    const char *labels[MAX_CLASSES + 1];
    char group[SCHEMA_PATH_SIZE];
    struct field counts[MAX_CLASSES + 1];
};

static void describe_counts(const struct classifier_settings *classifier,
                            struct classifier_fields *fields, struct schema *schema)
{
    snprintf(fields->group, sizeof fields->group, "classifiers.%s", classifier->name);
    for (int i = 0; i <= classifier->classes.count; i++) {
        fields->labels[i] = i < classifier->classes.count ? classifier->classes.items[i] : NULL;
        const char *name = fields->labels[i] ? fields->labels[i] : "unknown";
        fields->counts[i] = (struct field){name,
                                           name,
                                           NULL,
                                           "classifier_zones",
                                           .whole = true,
                                           .headline = true,
                                           .subject = "classifier",
                                           .name_key = "class"};
        schema_add(schema, WHOLE_FRAME, fields->group, &fields->counts[i], 0);
    }
}

static bool describe(const struct analyzer_settings *settings, struct schema *schema,
                     struct option_problem *problem)
{
    const struct classifier_list *list = settings->classifiers;
    struct classifier_fields *fields = arena_alloc(&schema->arena, list->count * sizeof *fields);
    struct field *labels = arena_alloc(&schema->arena, schema->zone_count * sizeof *labels);
    for (int i = 0; fields && i < list->count; i++) {
        if (!check_classifier(list, i, schema, problem)) {
            return false;
        }
        describe_counts(&list->items[i], &fields[i], schema);
    }
    for (int zone = 0; fields && labels && zone < schema->zone_count; zone++) {
        const char *name = schema->zones[zone].name;
        const int classifier = classifier_of(list, name);
        if (classifier >= 0) {
            labels[zone] = (struct field){name,
                                          name,
                                          NULL,
                                          "class",
                                          .kind = VALUE_LABEL,
                                          .labels = fields[classifier].labels,
                                          .subject = "zone"};
            schema_add(schema, WHOLE_FRAME, "classes", &labels[zone], 0);
            schema_add(schema, zone, "", &confidence_field, 0);
        }
    }
    return true;
}

static size_t state_size(const struct analyzer_settings *settings)
{
    return settings->classifiers && settings->classifiers->count > 0 ? sizeof(struct classes) : 0;
}

static bool open_classes(void *state, const struct analyzer_settings *settings,
                         const struct schema *schema, struct store *store)
{
    (void)store;
    struct classes *classes = state;
    classes->settings = settings->classifiers;
    classes->classifiers = settings->models;
    classes->schema = schema;
    for (int i = 0; i < classes->settings->count; i++) {
        const struct classifier_settings *classifier = &classes->settings->items[i];
        classes->first_counts[i] = schema_findf(schema, "classifiers.%s.%s", classifier->name,
                                                classifier->classes.items[0]);
    }
    for (int zone = 0; zone < schema->zone_count; zone++) {
        const char *name = schema->zones[zone].name;
        const int classifier = classifier_of(classes->settings, name);
        if (classifier >= 0) {
            classes->zones[classes->count++] = (struct judged_zone){
                .zone = zone,
                .classifier = classifier,
                .class_value = schema_findf(schema, "classes.%s", name),
                .confidence_value = schema_findf(schema, "zones.%s.confidence", name),
                .debounce = CLASS_DEBOUNCE_START,
                .sure_at = INFINITY,
                .offered_at = -INFINITY,
            };
        }
    }
    return true;
}

static bool has_left_frame(const struct polygon *outline, const float shift[2])
{
    bool left = false;
    for (int i = 0; i < 2 * outline->count; i++) {
        left |= fabs(outline->items[i / 2].items[i % 2] + shift[i % 2] - 0.5) > 0.5 + MOST_OVERHANG;
    }
    return left;
}

static void offer_for_review(const struct classes *classes, struct judged_zone *zone,
                             enum certainty certainty, const struct zone_patch *patch, double time)
{
    struct review_queue *review_queue = classifiers_review_queue(classes->classifiers);
    if (certainty == CERTAINTY_SURE || certainty == CERTAINTY_UNTAUGHT || zone->sure_at > time) {
        zone->sure_at = time;
    }
    const double gap = zone->offered_at > zone->sure_at ? DOUBT_AGAIN : LEAST_DOUBT_GAP;
    if (review_queue && time - zone->sure_at >= DOUBT_LASTS && time - zone->offered_at >= gap) {
        zone->offered_at = time;
        review_queue_add(review_queue, classes->schema->zones[zone->zone].name,
                         certainty_reasons[certainty], patch);
    }
}

static void judge(struct classes *classes, struct judged_zone *zone,
                  const struct patch_result *result, const struct report *report)
{
    const struct classifier_settings *settings = &classes->settings->items[zone->classifier];
    const struct polygon *outline = &classes->schema->zones[zone->zone].shape->polygon;
    struct verdict verdict = {0};
    if (result->fresh) {
        // Whoever has just taught it is waiting to see the effect.
        const unsigned refits = classifiers_refits(classes->classifiers, zone->classifier);
        zone->debounce.at_once |= refits != zone->refits;
        zone->refits = refits;
        verdict =
            classifiers_judge(classes->classifiers, zone->classifier, zone->zone, &result->patch);
    }
    if ((settings->needs_light && report->view.blocked) || report->view.misaligned ||
        has_left_frame(outline, classes->shift)) {
        class_debounce_lose(&zone->debounce);
    } else if (result->fresh) {
        const bool occluded =
            occlusion_update(&zone->occlusion, outline, report->motion, report->time);
        class_debounce_feed(&zone->debounce, &verdict, occluded, report->time, settings->delay);
        offer_for_review(classes, zone, occluded ? CERTAINTY_SURE : verdict.certainty,
                         &result->patch, report->time);
    }
}

static void publish(const struct classes *classes, struct report *report)
{
    for (int i = 0; i < classes->settings->count; i++) {
        for (int class = 0; class <= classes->settings->items[i].classes.count; class ++) {
            report_set(report, classes->first_counts[i] + class, 0);
        }
    }
    for (const struct judged_zone *zone = classes->zones; zone < classes->zones + classes->count;
         zone++) {
        const int class = zone->debounce.class;
        const bool known = class != NO_CLASS;
        report_set(report, zone->class_value, known ? (double)class : NAN);
        report_set(report, zone->confidence_value,
                   known ? round(100.0 * zone->debounce.confidence) / 100 : NAN);
        const int unknown = classes->settings->items[zone->classifier].classes.count;
        report->values[classes->first_counts[zone->classifier] + (known ? class : unknown)]++;
    }
}

static void request_patches(struct classes *classes, const struct report *report)
{
    const double share = CLAMP((report->time - classes->time) / LONGEST_TURN, 0, 1);
    const int turns = MAX(ZONES_A_FRAME, (int)ceil(share * classes->count));
    const int right = (int)lroundf(classes->shift[0] * (float)report->width);
    const int down = (int)lroundf(classes->shift[1] * (float)report->height);
    for (int i = 0; i < classes->count; i++) {
        report->patches.requests[(classes->next_turn + i) % classes->count] =
            (struct patch_request){i < turns, {right, down}};
    }
    classes->next_turn = (classes->next_turn + turns) % classes->count;
    classes->time = report->time;
}

// Dim light lowers the visibility, but a classifier may have been taught in it.
static void analyze(void *state, struct report *report)
{
    struct classes *classes = state;
    if (!isnan(report->view.shift[0])) {
        memcpy(classes->shift, report->view.shift, sizeof classes->shift);
    }
    for (int i = 0; i < classes->count; i++) {
        judge(classes, &classes->zones[i], &report->patches.results[i], report);
    }
    publish(classes, report);
    request_patches(classes, report);
}

static void interrupt(void *state)
{
    struct classes *classes = state;
    for (int i = 0; i < classes->count; i++) {
        classes->zones[i].debounce = CLASS_DEBOUNCE_START;
    }
    classifiers_forget(classes->classifiers);
}

// A zone takes over from one of the same name, if it still has that class.
static void inherit(void *state, const void *previous_state)
{
    struct classes *classes = state;
    const struct classes *previous = previous_state;
    memcpy(classes->shift, previous->shift, sizeof classes->shift);
    for (struct judged_zone *zone = classes->zones; zone < classes->zones + classes->count;
         zone++) {
        const struct field *field = classes->schema->values[zone->class_value].field;
        for (const struct judged_zone *old = previous->zones;
             old < previous->zones + previous->count; old++) {
            const struct field *earlier = previous->schema->values[old->class_value].field;
            const double class = strcmp(field->name, earlier->name) == 0
                                     ? field_carry(field, earlier, old->debounce.class)
                                     : NAN;
            if (!isnan(class)) {
                const bool same_order =
                    class == old->debounce.class &&
                    field_carry(field, earlier, old->debounce.candidate) == old->debounce.candidate;
                zone->debounce = old->debounce;
                zone->debounce.class = zone->debounce.last_known = (int)class;
                zone->debounce.candidate = same_order ? old->debounce.candidate : (int)class;
            }
        }
    }
}

const struct analyzer classes_analyzer = {
    .size = state_size,
    .describe = describe,
    .open = open_classes,
    .analyze = analyze,
    .interrupt = interrupt,
    .inherit = inherit,
};
