// A password is kept in a file of its own, so that it is in no configuration or command line.
#pragma once

#include "base/error.h"

enum { PASSWORD_SIZE = 4096 }; // room for a signed token

// Reads the file's one line, without a BOM or line endings. No message quotes what the file holds.
// Wipe `password` with explicit_bzero() when done.
bool password_read(const char *path, char password[PASSWORD_SIZE], struct error *error);
