// Keeps compiled kernels between runs. PoCL does that itself, given a folder; for other drivers
// the programs' binaries are stored, each behind a checksum. Any failure here only costs a compile.
#include "base/file.h"
#include "base/hash.h"
#include "gpu/internal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

// PoCL runs code from the folder, so it must allow that, and belong to nobody else.
static bool try_folder(char folder[PATH_MAX], const char *parent, const char *name)
{
    struct stat status;
    struct statvfs volume;
    return parent && parent[0] == '/' &&
           snprintf(folder, PATH_MAX, "%s/%s", parent, name) < PATH_MAX &&
           file_make_folders(folder) && lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) &&
           status.st_uid == geteuid() && access(folder, W_OK) == 0 &&
           statvfs(folder, &volume) == 0 && !(volume.f_flag & ST_NOEXEC);
}

void gpu_cache_locate(char folder[PATH_MAX])
{
    char shared_name[32];
    snprintf(shared_name, sizeof shared_name, "camstat-kernels-%u", (unsigned)geteuid());
    if (!try_folder(folder, getenv("CACHE_DIRECTORY"), "kernels") &&
        !try_folder(folder, getenv("XDG_CACHE_HOME"), "camstat") &&
        !try_folder(folder, getenv("HOME"), ".cache/camstat") &&
        !try_folder(folder, getenv("TMPDIR"), shared_name) &&
        !try_folder(folder, "/var/tmp", shared_name) && !try_folder(folder, "/tmp", shared_name)) {
        folder[0] = '\0';
        return;
    }
    setenv("POCL_CACHE_DIR", folder, 0);
}

static bool binary_path(const struct gpu *gpu, uint64_t key, char path[PATH_MAX])
{
    const struct gpu_candidate *chosen = &gpu->chosen;
    if (!gpu->cache_folder[0] || strstr(chosen->platform_name, "Portable Computing Language")) {
        return false;
    }
    key = hash_bytes(key, chosen->traits.name, strlen(chosen->traits.name));
    key = hash_bytes(key, chosen->driver, strlen(chosen->driver));
    return snprintf(path, PATH_MAX, "%s/v1-%016" PRIx64 ".bin", gpu->cache_folder, key) < PATH_MAX;
}

struct stored_binary {
    uint64_t checksum;
    unsigned char bytes[];
};

cl_program gpu_cache_load(const struct gpu *gpu, uint64_t key)
{
    char path[PATH_MAX];
    struct stat status;
    if (!binary_path(gpu, key, path) || stat(path, &status) != 0 ||
        status.st_size <= (off_t)sizeof(struct stored_binary)) {
        return NULL;
    }
    struct stored_binary *stored = malloc(status.st_size);
    const size_t size = status.st_size - sizeof *stored;
    cl_program program = NULL;
    if (stored && file_read(path, stored, status.st_size) == status.st_size &&
        stored->checksum == hash_bytes(key, stored->bytes, size)) {
        const unsigned char *binary = stored->bytes;
        program = clCreateProgramWithBinary(gpu->context, 1, &gpu->chosen.device, &size, &binary,
                                            NULL, NULL);
    }
    free(stored);
    return program;
}

void gpu_cache_store(const struct gpu *gpu, uint64_t key, cl_program program)
{
    char path[PATH_MAX];
    size_t size = 0;
    if (!binary_path(gpu, key, path) ||
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) || size == 0) {
        return;
    }
    struct stored_binary *stored = calloc(1, sizeof *stored + size);
    if (!stored) {
        return;
    }
    unsigned char *binary = stored->bytes;
    if (clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) ==
        CL_SUCCESS) {
        stored->checksum = hash_bytes(key, binary, size);
        file_replace(path, stored, sizeof *stored + size);
    }
    free(stored);
}
