// The interface through which an analyzer or a metric is taught. Its descriptor names a learner,
// and `camstat teach` and the page use nothing else. What is taught is always a value of the
// schema.
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "model/report.h"

#include <stdio.h>

// The true value of something in one picture, as the user has stated it.
struct lesson {
    const struct learner *learner;
    int index;          // of the schema's value
    double truth;       // a number, or a label's index
    bool needs_picture; // false for what is true whatever the camera sees
    char *picture;      // NULL for the daemon's present frame
    int line;           // in the labels file, or 0

    // Once the picture has been seen.
    void *sample;       // the learner's `sample_size` bytes, which start zeroed
    double answer;      // what camstat made of the picture, or NAN
    const char *reason; // why that is NAN, as a literal; or NULL
};

struct learner_context {
    const void *settings; // those of its analyzer or metric
    const struct schema *schema;
    // The folder for everything that this camera is taught. It is "" if there is none, and it may
    // not exist yet. Names in it that have no dot are reserved for the classifiers.
    const char *folder;
    const char *labels_file; // or NULL
    FILE *out;               // for learner_say()
};

// Measures a lesson's picture once more, with other settings for the learner's own metric. The
// report lasts until the next call, and is NULL on failure.
struct rerun {
    const struct report *(*measure)(struct rerun *rerun, const void *settings, struct error *error);
};

// Whether the configuration itself has set a key, such as "objects.threshold".
struct given_keys {
    bool (*has)(const struct given_keys *given, const char *key);
    const void *configuration;
};

// Only observe() runs in the frame loop. The others run in `camstat teach` or on the daemon's
// `commands` thread, and may wait for the disk. Any may be NULL, but a learner that has name() must
// also have parse() and learn().
struct learner {
    // --- Understanding NAME and VALUE

    const char *noun; // what a NAME is, for messages: "zone"
    // Whether the learner can be taught this value. If so, fills in the NAME by which users refer
    // to it. The value's path is accepted as well.
    bool (*name)(const struct schema *schema, int index, char name[SCHEMA_PATH_SIZE]);
    // Parses VALUE into the lesson's `truth`, and may clear `needs_picture`. The caller replaces
    // the code of an error.
    bool (*parse)(const struct learner_context *context, const char *value, struct lesson *lesson,
                  struct error *error);

    // --- Seeing the picture

    size_t sample_size; // a sample is plain data, since it may go through the daemon's socket
    // For an analyzer, after it has analyzed this report: fills in the sample, and perhaps
    // `reason`.
    bool (*observe)(const void *state, const struct report *report, struct lesson *lesson,
                    struct error *error);
    // For a metric: fills in the samples of the lessons of one picture, by trying other settings.
    bool (*survey)(const void *settings, struct rerun *rerun, struct lesson *lessons, int count,
                   struct error *error);

    // --- Learning. Each is given only its own lessons.

    // Stores all of them or none. Under sudo, its files get the owner of the context's folder.
    bool (*learn)(const struct learner_context *context, const struct lesson *lessons, int count,
                  struct error *error);
    // The same for `teach --event`, with the event as the history has it.
    bool (*learn_event)(const struct learner_context *context, const json_t *event,
                        const char *value, struct error *error);
    // For a metric, whenever a configuration is loaded: adds what has been stored to its settings.
    void (*recall)(void *settings, const char *folder, const struct given_keys *given);
    // Whether a running daemon needs a reload to use what has been stored.
    bool reloads;

    // --- Telling the user

    // Says how the teaching is going: after learn() or, with no lessons, as a whole.
    bool (*review)(const struct learner_context *context, const struct lesson *lessons, int count,
                   struct error *error);
    // For `teach --test`, in place of a list of the numbers and their mean error.
    void (*score)(const struct learner_context *context, const struct lesson *lessons, int count);

    // --- Folders that follow the page's renames and deletions

    const char *list_key; // of the top-level list whose items each have a folder
    const char *(*item_folder)(const void *settings, int item);
};

// Writes one line. Control characters are blanked, since a file's name may hold anything.
void learner_say(const struct learner_context *context, const char *format, ...) PRINTF_LIKE(2);
// Reads a finite number, with a decimal point or comma.
bool learner_parse_number(const char *value, double *number, struct error *error);
