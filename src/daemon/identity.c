#include "daemon/identity.h"

#include "base/envelope.h"
#include "base/file.h"
#include "base/hash.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define IDENTITY_FILE "identity"

static const struct envelope ENVELOPE = {"camstatI", 2}, FIRST_ENVELOPE = {"camstatI", 1};

enum {
    FILE_BYTES = ENVELOPE_BYTES + sizeof(struct identity),
    FIRST_PAYLOAD_BYTES = offsetof(struct identity, configuration),
};

// The hashes are stored, and the folders of 0.1.0 are found by their generated names alone. So none
// of these recipes may change.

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
    if (source->command.count == 0) {
        return hash_word(hash, source->path);
    }
    for (int i = 0; i < source->command.count; i++) {
        hash = hash_word(hash, source->command.items[i]);
    }
    return hash;
}

static uint64_t hash_sets(uint64_t hash, const struct camera_address *address)
{
    static const char *const keys[] = {"name", "source.path", "source.command", "source="};
    for (int i = 0; i < address->set_count; i++) {
        for (size_t key = 0; key < COUNT_OF(keys); key++) {
            if (strncmp(address->sets[i], keys[key], strlen(keys[key])) == 0) {
                hash = hash_word(hash, address->sets[i]);
            }
        }
    }
    return hash;
}

static uint64_t hash_origin(const struct camera_address *address, const char *operand,
                            const struct source_settings *source)
{
    // A link may lead to a new file after each deployment, so the path is not resolved.
    char folder[PATH_MAX] = "";
    const char *path = address->config_path ? address->config_path : "";
    uint64_t hash = hash_board(HASH_START);
    if (path[0] && path[0] != '/' && getcwd(folder, sizeof folder)) {
        hash = hash_bytes(hash_bytes(hash, folder, strlen(folder)), "/", 1);
    }
    hash = hash_word(hash_word(hash, path), operand ? operand : "");
    struct stat status;
    // A pipe's path does not identify it.
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        hash = hash_source(hash, source);
    }
    return hash_sets(hash, address);
}

uint64_t identity_hash_source(const struct source_settings *source)
{
    return hash_source(hash_board(HASH_START), source);
}

struct identity identity_make(const struct camera_address *address,
                              const struct source_settings *configured,
                              const struct source_settings *used, bool generated)
{
    return (struct identity){
        .origin = hash_origin(address, address->source_operand, used),
        .source = identity_hash_source(used),
        .generated = generated,
        .configuration = hash_origin(address, NULL, configured),
    };
}

void identity_generate_name(const struct source_settings *source, uint64_t salt,
                            char name[OPTION_NAME_SIZE])
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    uint64_t hash = hash_bytes(HASH_START, host, strlen(host));
    hash = hash_source(hash_board(hash_file(hash, "/etc/machine-id")), source) ^ salt;
    host[strcspn(host, ".")] = '\0';
    for (char *c = host; *c; c++) {
        if (!isalnum((unsigned char)*c)) {
            *c = '-';
        }
    }
    snprintf(name, OPTION_NAME_SIZE, "%.48s-%08x", *host ? host : "camstat",
             (unsigned)(hash ^ hash >> 32));
}

int identity_read(const char *folder, struct identity *identity)
{
    char path[PATH_MAX];
    uint8_t bytes[FILE_BYTES];
    const ssize_t size = file_read(file_path_in(folder, IDENTITY_FILE, path), bytes, sizeof bytes);
    if (size == FILE_BYTES && !envelope_check(&ENVELOPE, bytes, size)) {
        memcpy(identity, bytes + ENVELOPE_HEAD, sizeof *identity);
        return 2;
    }
    if (size == ENVELOPE_BYTES + FIRST_PAYLOAD_BYTES &&
        !envelope_check(&FIRST_ENVELOPE, bytes, size)) {
        memcpy(identity, bytes + ENVELOPE_HEAD, FIRST_PAYLOAD_BYTES);
        identity->configuration = identity->origin;
        identity->has_run = 1;
        return 1;
    }
    return 0;
}

static size_t encode(const struct identity *identity, uint8_t bytes[FILE_BYTES])
{
    memcpy(bytes + ENVELOPE_HEAD, identity, sizeof *identity);
    return envelope_seal(&ENVELOPE, bytes, sizeof *identity);
}

void identity_prepare(struct store *store)
{
    store_file(store, IDENTITY_FILE, FILE_BYTES);
}

void identity_save(const struct identity *identity, struct store *store)
{
    uint8_t bytes[FILE_BYTES];
    struct store_file *file = store_file(store, IDENTITY_FILE, FILE_BYTES);
    if (file) {
        store_write(file, bytes, encode(identity, bytes));
    }
}

void identity_write(const struct identity *identity, const char *folder)
{
    char path[PATH_MAX];
    uint8_t bytes[FILE_BYTES];
    if (file_replace(file_path_in(folder, IDENTITY_FILE, path), bytes, encode(identity, bytes))) {
        file_give_to_owner_of(path, folder);
    }
}
