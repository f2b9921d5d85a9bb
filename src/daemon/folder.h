// Finds the one folder that holds everything that is stored for a camera. docs/reference/state.md
// gives the rule. The folder_find functions change nothing on the disk.
#pragma once

#include "daemon/identity.h"

#define FOLDER_EXAMPLES "examples"

enum { FOLDER_MAX_ROOTS = 2 };

struct camera_folder {
    char name[OPTION_NAME_SIZE]; // the camera's
    char path[STORE_PATH_SIZE];  // where its state is now; "" if there is no place for it
    // Where its state belongs; it differs from `path` if the name is new.
    char home[STORE_PATH_SIZE];
    struct identity identity;
    // `path` is still a symbolic link to the old folder, until the reload is committed.
    bool is_link;
    bool of_service; // it is among the system service's folders
    // The folder is tied to this camera only by its source, which other configurations may share.
    bool by_source;
    // How many other cameras use this configuration. If any do, a command cannot tell which is
    // meant.
    int rivals;
};

// What a configuration and its command line say of the camera.
struct folder_query {
    struct camera_address address;
    const char *name; // "" if none is set
    const struct source_settings *configured, *used;
    bool starts; // a daemon is starting, so any daemon that is already running is another camera
};

// Gives the folders that hold cameras' folders, and returns how many there are: the system
// service's, unless the environment names the only one, and then this user's.
int folder_roots(char roots[FOLDER_MAX_ROOTS][STORE_PATH_SIZE]);
// Calls `visit` for each camera's folder under a root.
void folder_list(const char *root, void (*visit)(void *context, const char *path), void *context);

void folder_find(const struct folder_query *query, struct camera_folder *folder);
// For a command that cannot do without the folder: fails if none was found for it.
bool folder_check(const struct camera_folder *folder, struct error *error);
// Finds the folder for a reload of the daemon whose folder is `running`. Returns whether it is
// still the same camera, in which case `path` is the same as the running one's.
bool folder_find_next(const struct folder_query *query, const struct camera_folder *running,
                      struct camera_folder *folder);

// For a reload that gives the camera a new name. The old and the new configuration both need their
// paths to work until the commit, so the new path starts as a symbolic link. folder_unlink_home()
// removes that link if the reload fails.
void folder_link_home(struct camera_folder *folder);
void folder_unlink_home(const struct camera_folder *folder);
// For a daemon that starts: renames the folder if the camera's name is new.
void folder_go_home(struct camera_folder *folder);
// For a command that may have made the folder: writes this camera's identity file into it, unless
// it has one.
void folder_mark(const struct camera_folder *folder);
