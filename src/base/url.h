// Network addresses, which may hold a password in any part but the host.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Whether the text starts with a scheme and "://".
bool url_is(const char *text);
// Whether other text looks meant as an address, as "rtsp:/camera" and "me:secret@camera" do. The
// name of a file that exists never does.
bool url_is_mistyped(const char *text);
bool url_has_scheme(const char *text, const char *scheme);
// Where the host starts, after any user and password. NULL if a later @ makes that ambiguous.
const char *url_host(const char *url);
// Whether the login for one address may be sent to another. That needs the same host, and TLS if
// the first address has it.
bool url_may_share_login(const char *url, const char *other);

// Where a password may start in an address, however it is spelt. NULL if the text can hold none.
const char *url_secret(const char *text);
// Writes what is fit to show: the scheme, the host, and the path up to its first parameter. Of a
// mistyped address it is what comes before url_secret(). Other text is copied whole.
void url_public(const char *text, char *shown, size_t size);

// Puts a user and a password in place of the address's own. Returns false if that does not fit.
bool url_with_login(const char *url, const char *user, const char *password, char *result,
                    size_t size);
// The same with the login of the address `from`, or with none if that has none.
bool url_with_login_of(const char *url, const char *from, char *result, size_t size);
bool url_has_login(const char *url);
