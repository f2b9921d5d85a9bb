#include "daemon/folder.h"

#include "base/log.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SERVICE_ROOT "/var/lib/camstat"

enum { LONGEST_ROOT = STORE_PATH_SIZE - 256 };

static bool find_own_root(char root[STORE_PATH_SIZE])
{
    static const struct {
        const char *variable, *separators, *below;
    } places[] = {
        {"STATE_DIRECTORY", ":", ""}, // systemd may give a list
        {"XDG_STATE_HOME", "", "/camstat"},
        {"HOME", "", "/.local/state/camstat"},
    };
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *value = getenv(places[i].variable);
        const int length = value ? (int)strcspn(value, places[i].separators) : 0;
        if (length > 0 && length < LONGEST_ROOT) {
            snprintf(root, STORE_PATH_SIZE, "%.*s%s", length, value, places[i].below);
            return true;
        }
    }
    return false;
}

static bool looks_at_service(void)
{
    return !getenv("STATE_DIRECTORY");
}

int folder_roots(char roots[FOLDER_MAX_ROOTS][STORE_PATH_SIZE])
{
    int count = 0;
    if (looks_at_service()) {
        snprintf(roots[count++], STORE_PATH_SIZE, SERVICE_ROOT);
    }
    if (find_own_root(roots[count])) {
        count++;
    }
    return count;
}

static const char *join(const char *root, const char *name, char path[STORE_PATH_SIZE])
{
    snprintf(path, STORE_PATH_SIZE, "%.*s/%.*s", LONGEST_ROOT + 64, root, OPTION_NAME_SIZE, name);
    return path;
}

// Names with a dot are skipped. No camera's name has one, and every folder that was set aside does.
void folder_list(const char *root, void (*visit)(void *context, const char *path), void *context)
{
    struct dirent **entries = NULL;
    const int count = scandir(root, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        char path[STORE_PATH_SIZE];
        if (strlen(name) < OPTION_NAME_SIZE && !strchr(name, '.')) {
            visit(context, join(root, name, path));
        }
        free(entries[i]);
    }
    free(entries);
}

static const char *name_of(const char *path)
{
    return strrchr(path, '/') + 1;
}

// The path of another name beside a folder.
static void beside(const char *folder, const char *name, char path[STORE_PATH_SIZE])
{
    char root[STORE_PATH_SIZE];
    snprintf(root, sizeof root, "%.*s", (int)(name_of(folder) - folder - 1), folder);
    join(root, name, path);
}

static bool is_in_use(const char *path)
{
    return !store_is_free(path, &(struct error){0});
}

// How well a folder fits the camera, from worst to best.
enum folder_fit {
    FITS_NOT,
    FITS_BY_SOURCE,     // only the source matches, as when the configuration has moved
    FITS_TAUGHT,        // only `teach` has used it, with this configuration
    FITS_CONFIGURATION, // for a command with no SOURCE: a daemon used this configuration with one
    FITS_ORIGIN,        // the command line matches, as when only the source has changed
    FITS_ORIGIN_AND_SOURCE,
    FITS_RUNNING, // for a command: a daemon runs there on this configuration
    FITS_NAME,
};

struct folder_search {
    const struct folder_query *query;
    const struct identity *identity;
    bool in_service_root;
    enum folder_fit best;
    struct camera_folder *folder; // gets the best one's path
    bool generated;               // whether the best one's name was generated
};

static enum folder_fit fit_for_command(const struct folder_search *search,
                                       const struct identity *other, const char *path)
{
    // Without a configuration file, equal `configuration` hashes do not show that it is the same
    // camera.
    if (other->configuration != search->identity->configuration ||
        (!search->query->address.config_path && other->origin != search->identity->origin)) {
        return FITS_NOT;
    }
    if (is_in_use(path)) {
        return FITS_RUNNING;
    }
    if (!other->has_run) {
        return FITS_TAUGHT;
    }
    if (other->origin == search->identity->origin) {
        return FITS_ORIGIN;
    }
    return FITS_CONFIGURATION;
}

// For a camera with no name, and a folder whose name was generated.
static enum folder_fit fit_unnamed(const struct folder_search *search, const struct identity *other,
                                   const char *path)
{
    const struct folder_query *query = search->query;
    const struct identity *own = search->identity;
    enum folder_fit fit = FITS_NOT;
    if (!query->starts && !query->address.source_operand) {
        fit = fit_for_command(search, other, path);
    } else if (other->origin == own->origin && other->source == own->source) {
        fit = FITS_ORIGIN_AND_SOURCE;
    } else if (other->origin == own->origin && !(query->starts && is_in_use(path))) {
        fit = FITS_ORIGIN;
    } else if (other->configuration == own->configuration && !other->has_run) {
        fit = FITS_TAUGHT;
    }
    // A matching source alone does not let a daemon that is started by hand take the service's
    // folder.
    if (fit == FITS_NOT && other->source == own->source &&
        !(query->starts && search->in_service_root)) {
        fit = FITS_BY_SOURCE;
    }
    return fit;
}

static enum folder_fit fit_of(const struct folder_search *search, const char *path,
                              struct identity *other)
{
    const struct identity *own = search->identity;
    if (strcmp(name_of(path), search->query->name) == 0) {
        return access(path, R_OK) == 0 ? FITS_NAME : FITS_NOT;
    }
    if (!identity_read(path, other)) {
        return FITS_NOT;
    }
    if (own->generated && other->generated) {
        return fit_unnamed(search, other, path);
    }
    // The same command line and source: this is the camera's folder under an earlier name.
    if (other->origin == own->origin && other->source == own->source &&
        !(search->query->starts && is_in_use(path))) {
        return FITS_ORIGIN;
    }
    return FITS_NOT;
}

static void consider(void *context, const char *path)
{
    struct folder_search *search = context;
    struct camera_folder *folder = search->folder;
    struct identity other = {0};
    const enum folder_fit fit = fit_of(search, path, &other);
    if (fit == search->best && (fit == FITS_RUNNING || fit == FITS_CONFIGURATION)) {
        folder->rivals++;
    }
    if (fit > search->best) {
        search->best = fit;
        search->generated = other.generated;
        snprintf(folder->path, sizeof folder->path, "%s", path);
        folder->of_service = search->in_service_root;
        folder->rivals = 0;
    }
}

// Generates a name. If another camera already has the one that this source gives, a salt gives a
// different one.
static void make_name(const struct folder_query *query, const char *root,
                      struct camera_folder *folder)
{
    char path[STORE_PATH_SIZE];
    struct identity other;
    identity_generate_name(query->used, 0, folder->name);
    if (identity_read(join(root, folder->name, path), &other) && other.generated) {
        identity_generate_name(query->used, folder->identity.origin, folder->name);
    }
}

static struct camera_folder blank_folder(const struct folder_query *query)
{
    struct camera_folder folder = {
        .identity = identity_make(&query->address, query->configured, query->used, !query->name[0]),
    };
    folder.identity.has_run = query->starts;
    snprintf(folder.name, sizeof folder.name, "%s", query->name);
    return folder;
}

void folder_find(const struct folder_query *query, struct camera_folder *folder)
{
    *folder = blank_folder(query);
    char roots[FOLDER_MAX_ROOTS][STORE_PATH_SIZE], own_root[STORE_PATH_SIZE] = "";
    struct folder_search search = {query, &folder->identity, .folder = folder};
    for (int i = 0, count = folder_roots(roots); i < count; i++) {
        search.in_service_root = i == 0 && looks_at_service();
        folder_list(roots[i], consider, &search);
    }
    find_own_root(own_root);

    if (!folder->name[0] && search.generated) {
        snprintf(folder->name, sizeof folder->name, "%s", name_of(folder->path));
    } else if (!folder->name[0]) {
        make_name(query, own_root, folder);
    }
    if (search.best == FITS_NOT && own_root[0]) {
        join(own_root, folder->name, folder->path);
    }
    folder->by_source = folder->identity.generated && search.best <= FITS_BY_SOURCE;
    if (folder->rivals > 0) {
        folder->path[0] = '\0';
    }
    if (folder->path[0]) {
        beside(folder->path, folder->name, folder->home);
    }
}

bool folder_check(const struct camera_folder *folder, struct error *error)
{
    if (folder->rivals > 0) {
        return error_set(error, EX_USAGE,
                         "%d cameras have this configuration; add --set name=NAME for the one you "
                         "mean",
                         folder->rivals + 1);
    }
    if (!folder->path[0]) {
        return error_set(error, EX_CONFIG, "there is no state folder; set STATE_DIRECTORY");
    }
    return true;
}

bool folder_find_next(const struct folder_query *query, const struct camera_folder *running,
                      struct camera_folder *folder)
{
    *folder = blank_folder(query);
    folder->identity.has_run = 1;
    folder->of_service = running->of_service;
    if (!folder->name[0] && running->identity.generated) {
        memcpy(folder->name, running->name, sizeof folder->name);
    } else if (!folder->name[0]) {
        char root[STORE_PATH_SIZE] = "";
        find_own_root(root);
        make_name(query, root, folder);
    }
    if (!running->path[0]) {
        return true;
    }
    beside(running->path, folder->name, folder->home);
    const bool same_camera =
        strcmp(folder->name, running->name) == 0 ||
        (folder->identity.source == running->identity.source && access(folder->home, F_OK) != 0);
    memcpy(folder->path, same_camera ? running->path : folder->home, sizeof folder->path);
    return same_camera;
}

void folder_link_home(struct camera_folder *folder)
{
    if (strcmp(folder->path, folder->home) == 0) {
        return;
    }
    if (symlink(name_of(folder->path), folder->home) != 0) {
        log_warning("cannot make %s: %s; state stays in %s", folder->home, strerror(errno),
                    folder->path);
        return;
    }
    folder->is_link = true;
    memcpy(folder->path, folder->home, sizeof folder->path);
}

void folder_unlink_home(const struct camera_folder *folder)
{
    if (folder->is_link) {
        unlink(folder->path);
    }
}

void folder_go_home(struct camera_folder *folder)
{
    if (strcmp(folder->path, folder->home) == 0) {
        return;
    }
    if (rename(folder->path, folder->home) != 0) {
        log_warning("cannot rename %s to %s: %s; state stays where it is", folder->path,
                    folder->home, strerror(errno));
        return;
    }
    log_info("the camera has a new name, so %s is now %s", folder->path, folder->home);
    memcpy(folder->path, folder->home, sizeof folder->path);
}

void folder_mark(const struct camera_folder *folder)
{
    struct identity other;
    if (folder->path[0] && access(folder->path, W_OK) == 0 &&
        !identity_read(folder->path, &other) && !is_in_use(folder->path)) {
        identity_write(&folder->identity, folder->path);
    }
}
