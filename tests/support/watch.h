// Shows the analyzers a drawn scene for some seconds, with no device. Any failure fails the current
// test.
#pragma once

#include "analyzer/analyzers.h"
#include "metric/health/health.h"
#include "model/scene.h"
#include "support/measure.h"
#include "support/scratch.h"

enum { WATCH_FPS = 4, WATCH_LEVEL = HEALTH_FIELD_COUNT, WATCH_STATES, WATCH_VALUES = 32 };

// What is done to the scene. All zero is the scene as it is, with sensor noise.
struct staging {
    double dimming; // the share of the light that is lost
    int glare;      // grey levels added
    double cover;   // the share of the width, from the left, that is grey
    int blur;       // the radius of a box, in pixels
    double shift;   // to the left, as a share of the width
    double shadows; // the depth of a pattern of shadows, 0..1
    double night;   // how far another picture has taken its place, 0..1
    int lamps;      // which picture that is
    bool frozen;
};

struct watch {
    // A test may change these before watch_open().
    struct health_settings health;
    struct analyzer_settings settings;
    // And these at any time.
    int width, height;
    double values[WATCH_VALUES]; // the health metric's, "test.level" for rules, then the states

    struct store *store;   // in the scratch folder
    struct schema *schema; // one of the two below, since a reload needs the old one too
    struct schema schemas[2];
    struct tally *tally;
    struct option_problem problem;
    struct analyzers *analyzers;
    bool fresh[WATCH_VALUES];
    struct scene scene;
    struct report report;
    uint32_t seed;
    unsigned raised; // a bit for each state that was on during the last watch_for()
    // The members of each event about a rule, a line for each, since a test last emptied it.
    char events[1024];
};

// cmocka's setup and teardown; the state is a struct watch.
int watch_setup(void **state);
int watch_teardown(void **state);
#define WATCH_TEST(test) cmocka_unit_test_setup_teardown(test, watch_setup, watch_teardown)

// A rule on "test.level", with the defaults.
struct rule_settings *watch_add_rule(struct watch *watch, const char *name);
bool watch_describe(struct watch *watch);
// Starts, or starts again as after a reboot.
void watch_open(struct watch *watch);
void watch_reload(struct watch *watch);

void watch_for(struct watch *watch, double seconds, struct staging staging);
#define WATCH(watch, seconds, ...) watch_for(watch, seconds, (struct staging){__VA_ARGS__})
enum state watch_state(const struct watch *watch, const char *name);
// Returns once the store has written all that it was given.
void watch_close(struct watch *watch);
