#include "daemon/identity.h"

#include "base/envelope.h"
#include "base/file.h"
#include "base/hash.h"
#include "daemon/config.h"

#include <ctype.h>
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct envelope ENVELOPE = {"camstatI", 1};
enum { FILE_BYTES = ENVELOPE_BYTES + sizeof(struct identity) };

static uint64_t hash_file(uint64_t hash, const char *path)
{
    char bytes[256];
    const ssize_t size = file_read(path, bytes, sizeof bytes);
    return hash_bytes(hash, bytes, MAX(size, 0));
}

static uint64_t hash_board(uint64_t hash)
{
    return hash_file(hash, "/sys/firmware/devicetree/base/serial-number");
}

static uint64_t hash_word(uint64_t hash, const char *word)
{
    return hash_bytes(hash, word, strlen(word) + 1);
}

static uint64_t hash_source(uint64_t hash, const struct source_settings *source)
{
    for (int i = 0; i < MAX(source->command.count, 1); i++) {
        hash = hash_word(hash, source->command.count > 0 ? source->command.items[i] : source->path);
    }
    return hash;
}

struct identity identity_make(const struct config_origin *origin,
                              const struct source_settings *source, bool generated)
{
    // A link may lead to a new file after each deployment, so the path is not resolved.
    char folder[PATH_MAX] = "";
    const char *path = origin->path ? origin->path : "";
    uint64_t hash = hash_board(HASH_START);
    if (path[0] && path[0] != '/' && getcwd(folder, sizeof folder)) {
        hash = hash_bytes(hash_bytes(hash, folder, strlen(folder)), "/", 1);
    }
    hash = hash_word(hash_word(hash, path), origin->source ? origin->source : "");
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) { // a pipe's path says nothing
        hash = hash_source(hash, source);
    }
    static const char *const keys[] = {"name", "source.path", "source.command", "source="};
    for (int i = 0; i < origin->set_count; i++) {
        for (size_t key = 0; key < COUNT_OF(keys); key++) {
            const bool matches = strncmp(origin->sets[i], keys[key], strlen(keys[key])) == 0;
            hash = matches ? hash_word(hash, origin->sets[i]) : hash;
        }
    }
    return (struct identity){hash, hash_source(hash_board(HASH_START), source), generated};
}

static bool read_identity(const char *root, const char *name, struct identity *identity)
{
    char path[PATH_MAX];
    uint8_t bytes[FILE_BYTES];
    snprintf(path, sizeof path, "%s/%.64s/identity", root, name);
    if (file_read(path, bytes, sizeof bytes) != FILE_BYTES ||
        envelope_check(&ENVELOPE, bytes, FILE_BYTES)) {
        return false;
    }
    memcpy(identity, bytes + ENVELOPE_HEAD, sizeof *identity);
    return true;
}

// The name of the next folder that has an identity, or NULL. `folders` may be NULL.
static const char *next_camera(DIR *folders, const char *root, struct identity *identity)
{
    for (const struct dirent *entry; folders && (entry = readdir(folders));) {
        if (strlen(entry->d_name) < OPTION_NAME_SIZE &&
            read_identity(root, entry->d_name, identity)) {
            return entry->d_name;
        }
    }
    return NULL;
}

static bool is_running(const char *name)
{
    struct store *store = store_open(name, &(struct error){0});
    store_close(store);
    return !store;
}

// A camera whose configuration has moved is known by its source.
static bool find_kept_name(const char *root, const struct identity *identity, bool starts,
                           char name[OPTION_NAME_SIZE])
{
    int best = 0;
    DIR *folders = opendir(root);
    struct identity other;
    for (const char *folder; (folder = next_camera(folders, root, &other));) {
        const bool same_source = other.source == identity->source;
        const int likeness = 2 * (other.origin == identity->origin) + same_source;
        if (other.generated && likeness > best && (same_source || !starts || !is_running(folder))) {
            best = likeness;
            snprintf(name, OPTION_NAME_SIZE, "%.63s", folder);
        }
    }
    if (folders) {
        closedir(folders);
    }
    return best > 0;
}

// The folders of 0.1.0 have no identity, and are found by this recipe alone: it must never change.
static void generate_name(const struct source_settings *source, uint64_t salt,
                          char name[OPTION_NAME_SIZE])
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    uint64_t hash = hash_bytes(HASH_START, host, strlen(host));
    hash = hash_source(hash_board(hash_file(hash, "/etc/machine-id")), source) ^ salt;
    host[strcspn(host, ".")] = '\0';
    for (char *c = host; *c; c++) {
        *c = isalnum((unsigned char)*c) ? *c : '-';
    }
    snprintf(name, OPTION_NAME_SIZE, "%.48s-%08x", *host ? host : "camstat",
             (unsigned)(hash ^ hash >> 32));
}

void identity_name(const struct identity *identity, const struct source_settings *source,
                   bool starts, char name[OPTION_NAME_SIZE])
{
    char root[STORE_PATH_SIZE];
    store_find_root(root);
    if (find_kept_name(root, identity, starts, name) ||
        (!starts && store_system_root() &&
         find_kept_name(store_system_root(), identity, false, name))) {
        return;
    }
    generate_name(source, 0, name);
    struct identity other;
    if (read_identity(root, name, &other) && other.generated) { // another camera has kept it
        generate_name(source, identity->origin, name);
    }
}

void identity_save(const struct identity *identity, struct store *store)
{
    uint8_t bytes[FILE_BYTES];
    memcpy(bytes + ENVELOPE_HEAD, identity, sizeof *identity);
    struct store_file *file = store_file(store, "identity", FILE_BYTES);
    if (file) {
        store_write(file, bytes, envelope_seal(&ENVELOPE, bytes, sizeof *identity));
    }
}

bool identity_owns(const struct identity *identity, const char *folder)
{
    struct identity other;
    return read_identity(folder, ".", &other) && other.origin == identity->origin;
}

void identity_list_former(const struct identity *identity, const char *root, const char *name,
                          void (*visit)(void *context, const char *folder), void *context)
{
    DIR *folders = opendir(root);
    struct identity other;
    for (const char *former; (former = next_camera(folders, root, &other));) {
        if (other.origin == identity->origin && other.source == identity->source &&
            strcmp(former, name) != 0) {
            char path[PATH_MAX];
            snprintf(path, sizeof path, "%s/%.64s", root, former);
            visit(context, path);
        }
    }
    if (folders) {
        closedir(folders);
    }
}

struct store_visitor {
    void (*visit)(void *context, struct store *former);
    void *context;
};

static void visit_store(void *context, const char *folder)
{
    const struct store_visitor *visitor = context;
    struct store *former = store_open(basename(folder), &(struct error){0});
    if (former && store_claim(former)) {
        visitor->visit(visitor->context, former);
    }
    store_close(former);
}

void identity_visit_former(const struct identity *identity, const char *name,
                           void (*visit)(void *context, struct store *former), void *context)
{
    char root[STORE_PATH_SIZE];
    store_find_root(root);
    identity_list_former(identity, root, name, visit_store,
                         &(struct store_visitor){visit, context});
}
