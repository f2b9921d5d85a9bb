// A JSON array is the page's operations, and anything else is an edits.conf, however damaged.
// Whatever is accepted must be written as a sound file that reads back whole.
#include "config/lists.h"
#include "daemon/config.h"
#include "daemon/edits_file.h"
#include "daemon/operations.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char MAIN_FILE[] = "zones = ({ name = \"fixed\"; });";
static const char SOUND_FILE[] =
    "zones = ({ name = \"a\"; }, { name = \"b\"; });"
    "lines = ({ name = \"l\"; from = (0, 0); to = (1, 1); });"
    "classifiers = ({ name = \"c\"; zones = (\"a*\", \"b\"); classes = (\"x\", \"y\"); });"
    "rules = ({ name = \"r\"; value = \"zones.a.stats.mean\"; above = 0; },"
    "         { name = \"s\"; zone = \"b\"; is = \"x\"; }, { name = \"t\"; all = (\"r\", \"s\"); "
    "});";

static bool load(struct edits *edits, const char *bytes, size_t size)
{
    *edits = (struct edits){.path = "/edits.conf", .found = malloc(size + 1), .found_size = size};
    memcpy(edits->found, bytes, size);
    struct document document;
    struct error error = {0};
    document_init(&document, "/my.conf");
    document_parse(&document, MAIN_FILE, strlen(MAIN_FILE), &error);
    json_t *description = edits_merge(edits, &document, &config_options, &error);
    const bool loaded = description != NULL;
    json_decref(description);
    document_destroy(&document);
    // Damage must never be the reason for a refusal.
    if (!loaded && error.code != EX_CONFIG) {
        abort();
    }
    return loaded;
}

static void check_round_trip(const struct setup *setup)
{
    json_t *own = setup_own_lists(setup);
    char *written = lists_to_text(&config_options, own);
    char *file = edits_file_wrap(written);
    struct edits edits;
    // A path passes the operations, and is refused here.
    if (load(&edits, file, strlen(file))) {
        json_t *read = setup_own_lists(edits.setup);
        for (int i = 0; lists_at(&config_options, i); i++) {
            const char *key = lists_at(&config_options, i)->name;
            if (edits.loss[0] || json_array_size(json_object_get(own, key)) !=
                                     json_array_size(json_object_get(read, key))) {
                abort();
            }
        }
        json_decref(read);
    }
    edits_free(&edits);
    free(file);
    free(written);
    json_decref(own);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_t *operations = json_loadb((const char *)data, size, 0, NULL);
    json_t *removed = json_array();
    struct edits edits;
    bool accepted = false;
    if (json_is_array(operations)) {
        accepted = load(&edits, SOUND_FILE, strlen(SOUND_FILE)) &&
                   operations_apply(edits.setup, operations, &(struct edit){0}, removed,
                                    &(struct error){0});
    } else {
        accepted = load(&edits, (const char *)data, size);
    }
    if (accepted) {
        check_round_trip(edits.setup);
    }
    edits_free(&edits);
    json_decref(removed);
    json_decref(operations);
    return 0;
}
