// Network addresses, which may hold a password in any part but the host.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Whether the text starts with a scheme and "://".
bool url_is(const char *text);
bool url_has_scheme(const char *text, const char *scheme);
// Where the host starts, after any user and password. NULL if an @ further on leaves that in doubt.
const char *url_host(const char *url);
// Writes what is fit to show: the scheme, the host, and the path up to its first parameter.
// Text that is no address is copied whole. The result is never the longer.
void url_public(const char *text, char *shown, size_t size);
// Puts a user and a password in place of the address's own. Returns false if that does not fit.
bool url_with_login(const char *url, const char *user, const char *password, char *result,
                    size_t size);
