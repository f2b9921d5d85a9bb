// Loads and stores programs. What fails any check counts as missing, and so costs a compile.
#include "base/envelope.h"
#include "base/file.h"
#include "base/hash.h"
#include "gpu/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

// The most bytes of binaries to keep. What PoCL unpacks from them takes about as much again.
static const uint64_t capacity = 128 * MIB;

static const struct envelope envelope = {"camstatK", 1};

// A whole file, in the byte order of the device's machine.
struct __attribute__((packed)) entry {
    uint8_t head[ENVELOPE_HEAD];
    char unpacked[64]; // PoCL's folder for it; empty with other drivers
    uint64_t unpacked_checksum;
    uint8_t binary[]; // empty if the driver builds only from source
};

enum { ENTRY_OVERHEAD = sizeof(struct entry) + ENVELOPE_BYTES - ENVELOPE_HEAD };

static char *entry_path(const char *folder, uint64_t key, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%016" PRIx64 ".bin", folder, key);
    return path;
}

static char *unpacked_path(const char *folder, const struct entry *entry, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%s", folder, entry->unpacked);
    return path;
}

// The caller frees it. NULL if the file is empty or cannot be read.
static void *read_whole(const char *path, size_t *size)
{
    struct stat status;
    *size = 0;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) {
        return NULL;
    }
    *size = status.st_size;
    void *bytes = malloc(*size);
    if (bytes && file_read(path, bytes, *size) != (ssize_t)*size) {
        free(bytes);
        return NULL;
    }
    return bytes;
}

static struct entry *read_entry(const char *path, size_t *size)
{
    void *file = read_whole(path, size);
    if (file && (*size < ENTRY_OVERHEAD || envelope_check(&envelope, file, *size))) {
        free(file);
        return NULL;
    }
    return file;
}

// PoCL trusts the files that it finds, and aborts or runs them if they are damaged.
static uint64_t checksum_unpacked(const char *folder, const struct entry *entry)
{
    if (!entry->unpacked[0]) {
        return 0;
    }
    char path[PATH_MAX];
    char *roots[] = {unpacked_path(folder, entry, path), NULL};
    FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!tree) {
        return 0;
    }
    uint64_t sum = 0; // a sum does not depend on the order of the files
    for (const FTSENT *file = fts_read(tree); file; file = fts_read(tree)) {
        size_t size = 0;
        void *bytes = read_whole(file->fts_path, &size);
        if (bytes) {
            sum += hash_bytes(HASH_START, bytes, size);
        }
        free(bytes);
    }
    fts_close(tree);
    return sum;
}

static struct entry *read_intact_entry(const char *path, size_t *size)
{
    struct entry *entry = read_entry(path, size);
    if (entry && entry->unpacked_checksum != checksum_unpacked(gpu_cache_folder(), entry)) {
        free(entry);
        return NULL;
    }
    return entry;
}

static cl_program load_binary(const struct gpu *gpu, const unsigned char *binary, size_t size,
                              const char *options)
{
    cl_program program =
        clCreateProgramWithBinary(gpu->context, 1, &gpu->chosen.device, &size, &binary, NULL, NULL);
    if (program && clBuildProgram(program, 0, NULL, options, NULL, NULL) != CL_SUCCESS) {
        clReleaseProgram(program);
        return NULL;
    }
    return program;
}

enum gpu_stored gpu_cache_load(const struct gpu *gpu, uint64_t key, const char *options,
                               cl_program *program)
{
    char path[PATH_MAX];
    size_t size = 0;
    struct entry *entry = read_intact_entry(entry_path(gpu_cache_folder(), key, path), &size);
    if (!entry) {
        return STORED_NOTHING;
    }
    utimensat(AT_FDCWD, path, NULL, 0); // eviction takes the least recently used first
    enum gpu_stored stored = STORED_SOURCE_ONLY;
    if (size > ENTRY_OVERHEAD) {
        *program = load_binary(gpu, entry->binary, size - ENTRY_OVERHEAD, options);
        stored = *program ? STORED_BINARY : STORED_REFUSED;
    }
    free(entry);
    return stored;
}

// PoCL's binary holds the name of its folder.
static void find_unpacked(struct entry *entry, size_t binary_size)
{
    const char *build_dir = gpu_cache_build_dir();
    glob_t found;
    gpu_cache_list(build_dir, "[A-Z][A-Z]/*", &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *name = found.gl_pathv[i] + strlen(build_dir) + 1;
        if (memmem(entry->binary, binary_size, name, strlen(name))) {
            snprintf(entry->unpacked, sizeof entry->unpacked, "%s", name);
        }
    }
    globfree(&found);
    entry->unpacked_checksum = checksum_unpacked(build_dir, entry);
}

// A driver need not give a binary, and then the entry has none. NULL if memory is short.
static struct entry *make_entry(cl_program program, size_t *size)
{
    size_t binary_size = 0;
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof binary_size, &binary_size, NULL);
    struct entry *entry = calloc(1, ENTRY_OVERHEAD + binary_size);
    if (!entry) {
        return NULL;
    }
    unsigned char *binary = entry->binary;
    if (binary_size > 0 && clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary,
                                            NULL) != CL_SUCCESS) {
        binary_size = 0;
    }
    find_unpacked(entry, binary_size);
    *size = envelope_seal(&envelope, entry->head, ENTRY_OVERHEAD - ENVELOPE_BYTES + binary_size);
    return entry;
}

static bool remove_entry(const char *path)
{
    size_t size = 0;
    struct entry *entry = read_entry(path, &size);
    if (entry && entry->unpacked[0]) {
        char unpacked[PATH_MAX];
        gpu_cache_remove(unpacked_path(gpu_cache_folder(), entry, unpacked));
    }
    free(entry);
    return unlink(path) == 0;
}

void gpu_cache_forget(uint64_t key)
{
    char path[PATH_MAX];
    unlink(entry_path(gpu_cache_folder(), key, path));
}

// If this fails, the next start finds it out again.
void gpu_cache_mark_source_only(uint64_t key)
{
    char path[PATH_MAX];
    remove_entry(entry_path(gpu_cache_folder(), key, path));
    uint8_t file[ENTRY_OVERHEAD] = {0};
    file_replace(path, file, envelope_seal(&envelope, file, ENTRY_OVERHEAD - ENVELOPE_BYTES));
}

// If the cache is too full, removes the least recently used program. Returns whether it did.
static bool evict(void)
{
    glob_t found;
    gpu_cache_list(gpu_cache_folder(), "*.bin", &found);
    uint64_t bytes = 0;
    const char *oldest = NULL;
    time_t used = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat status = {0};
        stat(found.gl_pathv[i], &status);
        bytes += status.st_size;
        if (!oldest || status.st_mtime < used) {
            oldest = found.gl_pathv[i];
            used = status.st_mtime;
        }
    }
    const bool evicted = bytes > capacity && remove_entry(oldest);
    globfree(&found);
    return evicted;
}

// The file is moved first, because a folder that no file names would never be evicted.
static bool move_in(uint64_t key, const struct entry *entry, size_t size)
{
    char from[PATH_MAX];
    char to[PATH_MAX];
    if (!file_replace(entry_path(gpu_cache_build_dir(), key, from), entry, size) ||
        rename(from, entry_path(gpu_cache_folder(), key, to)) != 0) {
        return false;
    }
    if (!entry->unpacked[0]) {
        return true;
    }
    gpu_cache_remove(unpacked_path(gpu_cache_folder(), entry, to));
    return file_make_folders(to) &&
           rename(unpacked_path(gpu_cache_build_dir(), entry, from), to) == 0;
}

static bool is_stored(uint64_t key)
{
    char path[PATH_MAX];
    size_t size = 0;
    struct entry *entry = read_intact_entry(entry_path(gpu_cache_folder(), key, path), &size);
    const bool stored = entry;
    free(entry);
    return stored;
}

static bool store_entry(uint64_t key, const struct entry *entry, size_t size)
{
    const int lock = gpu_cache_lock(".", LOCK_EX);
    if (lock < 0) {
        return false;
    }
    while (evict()) {
    }
    // If another process was quicker, its files stay, since they may be in use.
    const bool stored = is_stored(key) || move_in(key, entry, size);
    close(lock);
    return stored;
}

bool gpu_cache_store(uint64_t key, cl_program program, struct error *error)
{
    if (is_stored(key)) {
        return true;
    }
    size_t size = 0;
    struct entry *entry = make_entry(program, &size);
    const bool stored = entry && store_entry(key, entry, size);
    if (!stored) {
        error_set(error, EX_CANTCREAT, "cannot store a kernel in %s: %s; delete that folder",
                  gpu_cache_folder(), strerror(errno));
    }
    free(entry);
    return stored;
}
