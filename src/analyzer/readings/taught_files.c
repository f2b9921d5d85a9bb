#include "analyzer/readings/taught_files.h"

#include "base/envelope.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/log.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The payloads are the structs themselves, which are the same on every system that camstat runs on.
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "stored numbers are little-endian");
_Static_assert(sizeof(struct dial_example) == 6408, "an example's format has changed");
_Static_assert(sizeof(struct told_value) == 16, "a told value's format has changed");

static const struct envelope example_envelope = {"camstatD", 1};
static const struct envelope value_envelope = {"camstatV", 1};

#define EXAMPLE_ENDING ".dial"
#define VALUE_FILE "told"

enum { LARGEST_FILE = ENVELOPE_BYTES + sizeof(struct dial_example) };

static bool write_file(const char *folder, const char *path, const struct envelope *envelope,
                       const void *payload, size_t size, struct error *error)
{
    uint8_t file[LARGEST_FILE];
    memcpy(file + ENVELOPE_HEAD, payload, size);
    if (!file_make_folders_as(folder, 0777) ||
        !file_replace(path, file, envelope_seal(envelope, file, size))) {
        return error_set(error, EX_CANTCREAT, "cannot write %s: %s", path, strerror(errno));
    }
    return true;
}

bool taught_write_example(const char *folder, const struct dial_example *example,
                          char path[PATH_MAX], struct error *error)
{
    const uint64_t hash = hash_bytes(HASH_START, &example->rings, sizeof example->rings);
    snprintf(path, PATH_MAX, "%s/%016" PRIx64 EXAMPLE_ENDING, folder, hash);
    return write_file(folder, path, &example_envelope, example, sizeof *example, error);
}

bool taught_write_value(const char *folder, struct told_value told, char path[PATH_MAX],
                        struct error *error)
{
    snprintf(path, PATH_MAX, "%s/" VALUE_FILE, folder);
    return write_file(folder, path, &value_envelope, &told, sizeof told, error);
}

static const char *open_envelope(const struct envelope *envelope, const uint8_t *file, size_t size,
                                 void *payload, size_t payload_size)
{
    const char *damage = envelope_check(envelope, file, size);
    if (damage) {
        return damage;
    }
    if (size != ENVELOPE_BYTES + payload_size) {
        return "it has the wrong size";
    }
    memcpy(payload, file + ENVELOPE_HEAD, payload_size);
    return NULL;
}

const char *taught_decode_example(const uint8_t *file, size_t size, struct dial_example *example)
{
    const char *damage = open_envelope(&example_envelope, file, size, example, sizeof *example);
    if (!damage && !(example->direction >= 0 && example->direction <= 1)) {
        return "its direction is impossible";
    }
    return damage;
}

const char *taught_decode_value(const uint8_t *file, size_t size, struct told_value *told)
{
    const char *damage = open_envelope(&value_envelope, file, size, told, sizeof *told);
    if (!damage && !(isfinite(told->value) && isfinite(told->time))) {
        return "its numbers are impossible";
    }
    return damage;
}

static int is_example(const struct dirent *entry)
{
    const char *ending = strrchr(entry->d_name, '.');
    return ending && strcmp(ending, EXAMPLE_ENDING) == 0;
}

static void read_example(const char *path, struct pointer_model *model)
{
    uint8_t file[LARGEST_FILE];
    struct dial_example example;
    const ssize_t size = file_read(path, file, sizeof file);
    const char *damage = size < 0 ? strerror(errno) : taught_decode_example(file, size, &example);
    if (damage) {
        log_warning("leaving out the example %s: %s; delete it", path, damage);
    } else {
        pointer_model_add(model, &example);
    }
}

// They are added in the order of their names, so that the sum is the same on every machine.
void taught_read_examples(const char *folder, struct pointer_model *model)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_example, alphasort);
    if (count < 0 && errno != ENOENT) {
        log_warning("cannot read the examples in %s: %s", folder, strerror(errno));
    }
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, entries[i]->d_name);
        read_example(path, model);
        free(entries[i]);
    }
    free((void *)entries);
}

struct told_value taught_read_value(const char *folder)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" VALUE_FILE, folder);
    uint8_t file[LARGEST_FILE];
    const ssize_t size = file_read(path, file, sizeof file);
    if (size < 0 && errno == ENOENT) {
        return (struct told_value){0};
    }
    struct told_value told = {0};
    const char *damage = size < 0 ? strerror(errno) : taught_decode_value(file, size, &told);
    if (damage) {
        log_warning("cannot use %s: %s; tell the counter its value again", path, damage);
        return (struct told_value){0};
    }
    return told;
}
