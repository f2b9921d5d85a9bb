// The folder in which one daemon keeps its state. Its lock also tells others which process that is.
#pragma once

#include "daemon/config.h"

#include <sys/types.h>

struct state_folder;

// Fails if another daemon holds the folder. One that cannot be written is logged.
struct state_folder *state_folder_open(const struct config *config, struct error *error);
// Takes NULL.
void state_folder_close(struct state_folder *folder);
// NULL if none can be written.
const char *state_folder_path(const struct state_folder *folder);

// The running daemon of this configuration.
bool state_folder_find_daemon(const struct config *config, pid_t *daemon, struct error *error);
