#include "analyzer/classifier/classes.h"

#include "analyzer/classifier/blink.h"
#include "analyzer/classifier/class_debounce.h"
#include "analyzer/classifier/class_lessons.h"
#include "analyzer/classifier/classifiers.h"
#include "analyzer/classifier/fields.h"
#include "analyzer/classifier/occlusion.h"
#include "analyzer/classifier/review.h"

#include <string.h>

// Zones are classified in rotation: this many in each frame, or more if that is needed to reach
// every zone within LONGEST_TURN seconds.
enum { ZONES_PER_FRAME = 12 };
static const double LONGEST_TURN = 0.5;
// Seconds for which a zone must be uncertain before its patch is offered for review.
static const double REVIEW_AFTER = 1;
// Seconds between two offers from one zone: while it stays uncertain, and otherwise.
static const double REVIEW_REPEAT_GAP = 600;
static const double REVIEW_LEAST_GAP = 20;
// How far a zone may follow the camera past the frame's border, as a share of the frame.
static const double MOST_OVERHANG = 0.03;

// None of these says good or bad. The page has the same, in src/web/page/values.js.
static const uint32_t CLASS_COLOURS[] = {0x4aa8ff, 0xf07ad0, 0x22d3ee,
                                         0xb690ff, 0xd9c7a0, 0x7f9cc4};
static const uint32_t UNKNOWN_COLOUR = 0xb8c0c8;

static const struct option_spec options[] = {
    {OPTION(struct classes_settings, classifiers, LIST),
     OPTION_ITEMS(struct classifier_list, &classifier_option),
     .help = "Classifiers, which decide what a zone shows from the examples that you teach."},
};

struct judged_zone {
    int zone, classifier;
    int class_value, confidence_value; // indexes into a report's values
    struct class_debounce debounce;
    struct blink blink;
    struct occlusion occlusion;
    unsigned refits; // of its classifier, at its last verdict
    double sure_at, offered_at;
};

struct classes {
    const struct classifier_list *settings;
    const struct schema *schema;
    const struct analyzer_output *output;
    struct classifiers *classifiers;
    int first_counts[MAX_CLASSIFIERS]; // of each class, then of the unknown zones
    double time;                       // of the last frame
    float shift[2];                    // the last that health knew
    int first_patch;
    int next_turn;
    int count;
    struct judged_zone zones[MAX_ZONES];
};

static bool enabled(const void *values, const struct product_settings *products)
{
    (void)products;
    const struct classes_settings *settings = values;
    return settings->classifiers.count > 0;
}

static bool describe(const void *values, struct schema *schema, struct option_problem *problem)
{
    const struct classes_settings *settings = values;
    return class_fields_describe(&settings->classifiers, schema, problem);
}

// One for each zone that has a classifier, in the order of the zones.
static void list_patches(const void *values, const struct schema *schema,
                         struct patch_list *patches)
{
    const struct classes_settings *settings = values;
    for (int zone = 0; zone < schema->zone_count; zone++) {
        if (classifier_of(&settings->classifiers, schema->zones[zone].name) >= 0) {
            patch_list_add(patches, (struct patch_spec){PATCH_SIDE, PATCH_SIDE, .zone = zone});
        }
    }
}

static void place_files(void *values, const char *folder)
{
    struct classes_settings *settings = values;
    for (int i = 0; i < settings->classifiers.count; i++) {
        classifier_place_examples(&settings->classifiers.items[i], folder);
    }
}

// A daemon follows its examples as they change.
static void *load(const struct analyzer_context *context, struct error *error)
{
    const struct classes_settings *settings = context->settings;
    const bool follows = context->store != NULL;
    return classifiers_open(&settings->classifiers, follows, error);
}

static void unload(void *classifiers)
{
    classifiers_close(classifiers);
}

static void *open_classes(const struct analyzer_context *context)
{
    const struct classes_settings *settings = context->settings;
    const struct schema *schema = context->schema;
    struct classes *classes = arena_alloc(context->arena, sizeof *classes);
    if (!classes) {
        return NULL;
    }
    classes->settings = &settings->classifiers;
    classes->schema = schema;
    classes->output = context->output;
    classes->first_patch = context->first_patch;
    classes->classifiers = context->resources;
    for (int i = 0; i < classes->settings->count; i++) {
        classes->first_counts[i] =
            class_fields_first_count(schema, classes->settings->items[i].name);
    }
    for (int zone = 0; zone < schema->zone_count; zone++) {
        const char *name = schema->zones[zone].name;
        const int classifier = classifier_of(classes->settings, name);
        if (classifier >= 0) {
            classes->zones[classes->count++] = (struct judged_zone){
                .zone = zone,
                .classifier = classifier,
                .class_value = schema_find_class(schema, name),
                .confidence_value = class_fields_confidence(schema, zone),
                .debounce = CLASS_DEBOUNCE_START,
                .blink = BLINK_START,
                .sure_at = INFINITY,
                .offered_at = -INFINITY,
            };
        }
    }
    return classes;
}

static bool has_left_frame(const struct polygon *outline, const float shift[2])
{
    for (int i = 0; i < outline->count; i++) {
        for (int axis = 0; axis < 2; axis++) {
            const double from_centre = fabs(outline->items[i].items[axis] + shift[axis] - 0.5);
            if (from_centre > 0.5 + MOST_OVERHANG) {
                return true;
            }
        }
    }
    return false;
}

static void offer_for_review(const struct classes *classes, struct judged_zone *zone,
                             enum certainty certainty, const struct zone_patch *patch, double time)
{
    struct review_queue *review_queue = classifiers_review_queue(classes->classifiers);
    if (certainty == CERTAINTY_SURE || certainty == CERTAINTY_UNTAUGHT || zone->sure_at > time) {
        zone->sure_at = time;
    }
    const double gap = zone->offered_at > zone->sure_at ? REVIEW_REPEAT_GAP : REVIEW_LEAST_GAP;
    if (review_queue && time - zone->sure_at >= REVIEW_AFTER && time - zone->offered_at >= gap) {
        zone->offered_at = time;
        review_queue_add(review_queue, classes->schema->zones[zone->zone].name,
                         certainty_reasons[certainty], patch);
    }
}

static const char *explain_blindness(const struct view_status *view)
{
    if (view->reason) {
        return view->reason;
    }
    return "the camera has moved, and the zone has left the picture";
}

static const char *explain_verdict(const struct verdict *verdict, bool occluded)
{
    if (occluded && verdict->certainty != CERTAINTY_UNTAUGHT) {
        return "something is moving through the zone";
    }
    if (verdict->certainty == CERTAINTY_SURE) {
        return "it has not shown one class for long enough";
    }
    return certainty_reasons[verdict->certainty];
}

static void judge(struct classes *classes, struct judged_zone *zone,
                  const struct patch_result *result, struct report *report)
{
    const struct classifier_settings *settings = &classes->settings->items[zone->classifier];
    const struct polygon *outline = &classes->schema->zones[zone->zone].shape->polygon;
    const struct zone_patch *patch = (const void *)result->pixels;
    struct verdict verdict = {0};
    if (result->fresh) {
        // Whoever has just taught it is waiting to see the effect.
        const unsigned refits = classifiers_refits(classes->classifiers, zone->classifier);
        if (refits != zone->refits) {
            zone->debounce.at_once = true;
        }
        zone->refits = refits;
        verdict = classifiers_judge(classes->classifiers, zone->classifier, patch);
    }
    if ((settings->needs_light && report->view.blocked) || report->view.misaligned ||
        has_left_frame(outline, classes->shift)) {
        class_debounce_lose(&zone->debounce);
        report_explain(report, zone->class_value, explain_blindness(&report->view));
    } else if (result->fresh) {
        const bool occluded =
            occlusion_update(&zone->occlusion, outline, report->motion, report->time);
        offer_for_review(classes, zone, occluded ? CERTAINTY_SURE : verdict.certainty, patch,
                         report->time);
        if (!occluded) {
            verdict = blink_filter(&zone->blink, &verdict, settings, report->time);
        }
        class_debounce_feed(&zone->debounce, &verdict, occluded, report->time, settings->delay);
        report_explain(report, zone->class_value, explain_verdict(&verdict, occluded));
    }
}

static void publish_zone(const struct classes *classes, const struct judged_zone *zone,
                         struct report *report)
{
    const int class = zone->debounce.class;
    double *counts = report->values + classes->first_counts[zone->classifier];
    if (class == NO_CLASS) {
        output_set_label(classes->output, report, zone->class_value, NAN, NULL);
        report_set(report, zone->confidence_value, NAN);
        counts[classes->settings->items[zone->classifier].classes.count]++;
    } else {
        output_set_label(classes->output, report, zone->class_value, class, NULL);
        report_set(report, zone->confidence_value, round(100.0 * zone->debounce.confidence) / 100);
        counts[class]++;
    }
}

static void publish(const struct classes *classes, struct report *report)
{
    for (int i = 0; i < classes->settings->count; i++) {
        for (int count = 0; count <= classes->settings->items[i].classes.count; count++) {
            report_set(report, classes->first_counts[i] + count, 0);
        }
    }
    for (int i = 0; i < classes->count; i++) {
        publish_zone(classes, &classes->zones[i], report);
    }
}

static void request_patches(struct classes *classes, const struct report *report)
{
    const double share = CLAMP((report->time - classes->time) / LONGEST_TURN, 0, 1);
    const int turns = MAX(ZONES_PER_FRAME, (int)ceil(share * classes->count));
    const int right = (int)lroundf(classes->shift[0] * (float)report->width);
    const int down = (int)lroundf(classes->shift[1] * (float)report->height);
    for (int i = 0; i < classes->count; i++) {
        const int place = (classes->next_turn + i) % classes->count;
        *report->patches.items[classes->first_patch + place].request =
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
        judge(classes, &classes->zones[i], report->patches.items[classes->first_patch + i].result,
              report);
    }
    publish(classes, report);
    request_patches(classes, report);
}

// By the alphabet, so that a class has the same colour in whatever order the classes were named.
static uint32_t colour_of(const char *name, const struct class_names *names)
{
    size_t place = 0;
    for (int i = 0; i < names->count; i++) {
        if (strcmp(names->items[i], name) < 0) {
            place++;
        }
    }
    return CLASS_COLOURS[place % COUNT_OF(CLASS_COLOURS)];
}

static void draw(const void *state, const struct report *report, struct marks *marks)
{
    (void)report;
    const struct classes *classes = state;
    for (int i = 0; i < classes->count; i++) {
        const struct judged_zone *zone = &classes->zones[i];
        const int class = zone->debounce.class;
        struct mark mark = {MARK_ZONE, MARKS_ZONES, .zone = zone->zone, .colour = UNKNOWN_COLOUR};
        const char *name = "?";
        if (class != NO_CLASS) {
            const struct class_names *names = &classes->settings->items[zone->classifier].classes;
            name = names->items[class];
            mark.colour = colour_of(name, names);
        }
        marks_add_text(marks, mark, "%s", name);
    }
}

static void interrupt(void *state)
{
    struct classes *classes = state;
    for (int i = 0; i < classes->count; i++) {
        classes->zones[i].debounce = CLASS_DEBOUNCE_START;
        classes->zones[i].blink = BLINK_START;
    }
}

// The classes may have been reordered or removed. A zone whose class is gone starts again.
static void inherit_class(struct judged_zone *zone, const struct field *field,
                          const struct judged_zone *old, const struct field *earlier)
{
    if (field_carry(field, earlier, old->blink.class) == old->blink.class &&
        field_carry(field, earlier, old->blink.previous) == old->blink.previous) {
        zone->blink = old->blink;
    }
    const double class = field_carry(field, earlier, old->debounce.class);
    if (isnan(class)) {
        return;
    }
    zone->debounce = old->debounce;
    zone->debounce.class = (int)class;
    zone->debounce.last_known = (int)class;
    const double candidate = field_carry(field, earlier, old->debounce.candidate);
    if (class != old->debounce.class || candidate != old->debounce.candidate) {
        zone->debounce.candidate = (int)class;
    }
}

// A zone takes over from one of the same name.
static void inherit(void *state, const void *previous_state)
{
    struct classes *classes = state;
    const struct classes *previous = previous_state;
    memcpy(classes->shift, previous->shift, sizeof classes->shift);
    for (int i = 0; i < classes->count; i++) {
        struct judged_zone *zone = &classes->zones[i];
        const struct field *field = classes->schema->values[zone->class_value].field;
        for (int j = 0; j < previous->count; j++) {
            const struct judged_zone *old = &previous->zones[j];
            const struct field *earlier = previous->schema->values[old->class_value].field;
            if (strcmp(field->name, earlier->name) == 0) {
                inherit_class(zone, field, old, earlier);
            }
        }
    }
}

// A patch that was not due in this frame still has the pixels of its last turn.
static bool observe(const void *state, const struct report *report, struct lesson *lesson,
                    struct error *error)
{
    (void)error;
    const struct classes *classes = state;
    for (int i = 0; i < classes->count; i++) {
        const struct judged_zone *zone = &classes->zones[i];
        if (zone->class_value != lesson->index) {
            continue;
        }
        const struct patch_result *result = report->patches.items[classes->first_patch + i].result;
        memcpy(lesson->sample, result->pixels, sizeof(struct zone_patch));
        const struct verdict verdict =
            classifiers_judge(classes->classifiers, zone->classifier, lesson->sample);
        lesson->reason = certainty_reasons[verdict.certainty];
    }
    return true;
}

// It needs no reload, since a daemon follows the folders of examples.
static const struct learner learner = {
    .noun = "zone",
    .name = class_lessons_name,
    .parse = class_lessons_parse,
    .sample_size = sizeof(struct zone_patch),
    .observe = observe,
    .learn = class_lessons_learn,
    .review = review_examples,
    .score = review_answers,
    .list_key = "classifiers",
    .item_folder = class_lessons_folder,
};

const struct analyzer classes_analyzer = {
    .options = {OPTION_TABLE(options)},
    .enabled = enabled,
    .describe = describe,
    .list_patches = list_patches,
    .place_files = place_files,
    .learner = &learner,
    .load = load,
    .unload = unload,
    .open = open_classes,
    .analyze = analyze,
    .draw = draw,
    .interrupt = interrupt,
    .inherit = inherit,
};
