#include "analyzer/classifier/settings.h"

#include "model/schema.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define BLINKING "blinking"

static const struct option_spec zone_pattern = {.type = OPTION_TEXT,
                                                .size = OPTION_NAME_SIZE,
                                                .refers_to = "zones",
                                                .selects = true,
                                                .help = "A zone's name, with * for any part."};
static const struct option_spec class_name = {
    .type = OPTION_NAME, .size = OPTION_NAME_SIZE, .help = "A class's name."};

static const struct option_spec options[] = {
    {OPTION(struct classifier_settings, name, NAME), .required = true,
     .help = "The classifier's key in reports."},
    {OPTION(struct classifier_settings, zones, LIST),
     OPTION_ITEMS(struct zone_patterns, &zone_pattern), .min = 1, .required = true,
     .help = "The zones that it classifies, where * matches any part of a name. They share its "
             "examples."},
    {OPTION(struct classifier_settings, classes, LIST),
     OPTION_ITEMS(struct class_names, &class_name), .min = 2, .required = true,
     .help = "What a zone can show, such as \"open\" and \"closed\". \"blinking\" and "
             "\"blinking_CLASS\" need no examples."},
    {OPTION(struct classifier_settings, examples, PATH),
     .help = "The folder of its examples. If not set, it is in the state folder."},
    {OPTION(struct classifier_settings, delay, REAL), .initial = 3, .max = 86400,
     .in_seconds = true,
     .help = "Seconds that a zone must show another class before its class changes."},
    {OPTION(struct classifier_settings, strict, BOOL),
     .help = "Whether a zone is unknown unless it is close to some example."},
    {OPTION(struct classifier_settings, needs_light, BOOL), .initial = true,
     .help = "Whether its zones are unknown while the camera is dark or covered."},
};

// Reports, retained topics and Home Assistant have these words for a zone with no class.
static bool is_reserved(const char *name)
{
    return strcasecmp(name, "unknown") == 0 || strcasecmp(name, "unavailable") == 0 ||
           strcmp(name, "None") == 0;
}

static bool check_classes(const void *settings, struct option_problem *problem)
{
    const struct classifier_settings *classifier = settings;
    for (int i = 0; i < classifier->classes.count; i++) {
        const char *name = classifier->classes.items[i];
        if (is_reserved(name)) {
            return option_refuse(problem, "classes",
                                 "\"%s\" stands for a zone with no class; choose another name",
                                 name);
        }
        if (classifier_find_class(classifier, name) != i) {
            return option_refuse(problem, "classes", "two classes are named \"%s\"; rename one",
                                 name);
        }
        if (snprintf(NULL, 0, "classifiers.%s.%s", classifier->name, name) >= SCHEMA_PATH_SIZE) {
            return option_refuse(problem, "classes",
                                 "\"%s\" and the classifier's name are too long together; shorten "
                                 "one",
                                 name);
        }
    }
    return true;
}

static const struct option_table table = {OPTION_TABLE(options), .check = check_classes};

const struct option_spec classifier_option = {
    .type = OPTION_GROUP, .size = sizeof(struct classifier_settings), .table = &table};

void classifier_place_examples(struct classifier_settings *classifier, const char *folder)
{
    classifier->in_state_folder = !classifier->examples[0];
    if (!classifier->in_state_folder || !folder[0]) {
        return;
    }
    char path[sizeof classifier->examples];
    if (snprintf(path, sizeof path, "%s/%s", folder, classifier->name) < (int)sizeof path) {
        memcpy(classifier->examples, path, strlen(path));
    }
}

bool classifier_takes(const struct classifier_settings *classifier, const char *zone)
{
    for (int i = 0; i < classifier->zones.count; i++) {
        if (fnmatch(classifier->zones.items[i], zone, 0) == 0) {
            return true;
        }
    }
    return false;
}

int classifier_of(const struct classifier_list *classifiers, const char *zone)
{
    for (int i = 0; i < classifiers->count; i++) {
        if (classifier_takes(&classifiers->items[i], zone)) {
            return i;
        }
    }
    return -1;
}

int classifier_find_class(const struct classifier_settings *classifier, const char *name)
{
    for (int i = 0; i < classifier->classes.count; i++) {
        if (strcasecmp(classifier->classes.items[i], name) == 0) {
            return i;
        }
    }
    return -1;
}

// The class that the name of another says is blinking, or -1.
static int find_blinker(const struct classifier_settings *classifier, int class)
{
    const char *name = classifier->classes.items[class];
    if (strncasecmp(name, BLINKING "_", strlen(BLINKING "_")) != 0) {
        return -1;
    }
    return classifier_find_class(classifier, name + strlen(BLINKING "_"));
}

bool classifier_is_blinking(const struct classifier_settings *classifier, int class)
{
    return class == classifier_find_class(classifier, BLINKING) ||
           find_blinker(classifier, class) >= 0;
}

int classifier_find_blinking(const struct classifier_settings *classifier, int first, int second)
{
    for (int i = 0; i < classifier->classes.count; i++) {
        const int blinker = find_blinker(classifier, i);
        if (blinker == first || blinker == second) {
            return i;
        }
    }
    return classifier_find_class(classifier, BLINKING);
}
