// Finds a camera's one folder, which holds all that is stored for it. docs/reference/state.md gives
// the rule. The functions that find change nothing on the disk.
#pragma once

#include "daemon/identity.h"

#define FOLDER_EXAMPLES "examples"

enum { FOLDER_MAX_ROOTS = 2 };

struct camera_folder {
    char name[OPTION_NAME_SIZE]; // the camera's
    char path[STORE_PATH_SIZE];  // where its state is now; "" if there is no place for it
    char home[STORE_PATH_SIZE];  // where that belongs: another path, if the name is new
    struct identity identity;
    bool is_link;    // `path` is so far only a link to the folder, which a commit renames
    bool of_service; // it is among the system service's folders
    // Only the source links it to this camera, and other configurations may share that.
    bool by_source;
    // How many more run on this configuration, so that a command cannot tell which is meant.
    int rivals;
};

// What a configuration and its command line say of the camera.
struct folder_query {
    struct camera_address address;
    const char *name; // "" if none is set
    const struct source_settings *configured, *used;
    bool starts; // a daemon is about to, so one that is running is another camera
};

// Gives the folders that hold cameras' folders, and returns how many there are: the system
// service's, unless the environment names the only one, and then this user's.
int folder_roots(char roots[FOLDER_MAX_ROOTS][STORE_PATH_SIZE]);
// Calls `visit` for each camera's folder under a root.
void folder_list(const char *root, void (*visit)(void *context, const char *path), void *context);

void folder_find(const struct folder_query *query, struct camera_folder *folder);
// For a command that cannot do without the folder: fails if none was found for it.
bool folder_check(const struct camera_folder *folder, struct error *error);
// For a reload of a daemon that has `running`. Returns whether it is the same camera, whose `path`
// is then the running one's.
bool folder_find_next(const struct folder_query *query, const struct camera_folder *running,
                      struct camera_folder *folder);

// For a reload that gives the camera a new name. Both configurations need their paths to work until
// the commit, so the new one starts as a link. The second call takes that back.
void folder_link_home(struct camera_folder *folder);
void folder_unlink_home(const struct camera_folder *folder);
// For a daemon that starts: renames the folder if the camera's name is new.
void folder_go_home(struct camera_folder *folder);
// For a command that may have made the folder: marks it as this camera's, unless it has a mark.
void folder_mark(const struct camera_folder *folder);
