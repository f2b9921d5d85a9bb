#include "metric/objects/count_file.h"

#include "base/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FILE_NAME "objects.json"

enum { FORMAT_VERSION = 1 };

static bool read_counts(const json_t *array, int32_t *counts, size_t length)
{
    if (json_array_size(array) != length) {
        return false;
    }
    for (size_t i = 0; i < length; i++) {
        const json_t *item = json_array_get(array, i);
        if (!json_is_integer(item) || json_integer_value(item) < 0 ||
            json_integer_value(item) > INT32_MAX) {
            return false;
        }
        counts[i] = (int32_t)json_integer_value(item);
    }
    return true;
}

static bool read_record(json_t *item, struct count_record *record)
{
    const char *name, *picture, *settings;
    if (json_unpack(item, "{ss ss ss si}", "name", &name, "picture", &picture, "settings",
                    &settings, "count", &record->told.truth) != 0 ||
        record->told.truth < 0) {
        return false;
    }
    snprintf(record->name, sizeof record->name, "%s", name);
    snprintf(record->picture, sizeof record->picture, "%s", picture);
    snprintf(record->settings, sizeof record->settings, "%s", settings);
    record->told.survey = (struct count_survey){0};
    for (enum knob knob = 0; knob < KNOB_COUNT; knob++) {
        if (!read_counts(json_object_get(item, fit_knob_name(knob)),
                         record->told.survey.counts[knob], fit_knob_steps(knob))) {
            return false;
        }
    }
    return true;
}

static bool read_records(const json_t *file, struct count_records *records)
{
    const json_t *items = json_object_get(file, "counts");
    if (!json_is_array(items) || json_array_size(items) > MAX_TOLD_COUNTS) {
        return false;
    }
    for (size_t i = 0; i < json_array_size(items); i++) {
        if (!read_record(json_array_get(items, i), &records->items[i])) {
            return false;
        }
    }
    records->count = (int)json_array_size(items);
    return true;
}

bool count_file_parse(FILE *stream, const char *path, struct count_records *records,
                      struct error *error)
{
    json_t *file = json_loadf(stream, 0, NULL);
    const json_int_t version = json_integer_value(json_object_get(file, "version"));
    const bool read = version == FORMAT_VERSION && read_records(file, records);
    json_decref(file);
    if (version > FORMAT_VERSION) {
        return error_set(error, EX_DATAERR, "%s is from a later camstat; upgrade, or delete it",
                         path);
    }
    if (!read) {
        return error_set(error, EX_DATAERR, "%s is damaged; delete it, and tell the counts again",
                         path);
    }
    return true;
}

bool count_file_read(const char *folder, struct count_records *records, struct error *error)
{
    records->count = 0;
    if (!folder[0]) {
        return true;
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" FILE_NAME, folder);
    FILE *stream = fopen(path, "re");
    if (!stream && (errno == ENOENT || errno == ENOTDIR)) {
        return true;
    }
    if (!stream) {
        return error_set(error, EX_NOINPUT, "cannot read %s: %s; use sudo for a system service",
                         path, strerror(errno));
    }
    const bool parsed = count_file_parse(stream, path, records, error);
    fclose(stream);
    return parsed;
}

static json_t *counts_json(const int32_t *counts, int length)
{
    json_t *array = json_array();
    for (int i = 0; i < length; i++) {
        json_array_append_new(array, json_integer(counts[i]));
    }
    return array;
}

// Returns text to free(), or NULL.
static char *records_text(const struct count_records *records)
{
    json_t *items = json_array();
    for (int i = 0; i < records->count; i++) {
        const struct count_record *record = &records->items[i];
        json_t *item = json_pack("{ss so ss si}", "name", record->name, "picture",
                                 json_from_text(record->picture), "settings", record->settings,
                                 "count", record->told.truth);
        for (enum knob knob = 0; knob < KNOB_COUNT; knob++) {
            json_object_set_new(
                item, fit_knob_name(knob),
                counts_json(record->told.survey.counts[knob], fit_knob_steps(knob)));
        }
        json_array_append_new(items, item);
    }
    json_t *file = json_pack("{si so}", "version", FORMAT_VERSION, "counts", items);
    char *text = json_dumps(file, JSON_FORMAT);
    json_decref(file);
    return text;
}

bool count_file_write(const char *folder, const struct count_records *records, struct error *error)
{
    if (!folder[0]) {
        return error_set(error, EX_CONFIG,
                         "there is no state folder to keep the counts in; set STATE_DIRECTORY");
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" FILE_NAME, folder);
    char *text = records_text(records);
    if (!text) {
        return error_no_memory(error);
    }
    const bool written = file_make_folders(folder) && file_replace(path, text, strlen(text));
    if (!written) {
        error_set(error, EX_CANTCREAT, "cannot write %s: %s; free some space, or use sudo", path,
                  strerror(errno));
    }
    free(text);
    return written;
}

bool count_file_remove(const char *folder, struct error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" FILE_NAME, folder);
    if (folder[0] && unlink(path) != 0 && errno != ENOENT) {
        return error_set(error, EX_CANTCREAT, "cannot delete %s: %s; use sudo for a system service",
                         path, strerror(errno));
    }
    return true;
}
