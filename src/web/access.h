// Who may see the picture: where the server listens, and which requests it answers.
#pragma once

#include <netinet/in.h>
#include <stdbool.h>

union http_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

// Takes a numeric address of either family, or "localhost". It looks up no name.
bool http_address_parse(const char *host, int port, union http_address *address);
bool http_address_is_loopback(const union http_address *address);

// Whether a Host header names this machine's loopback, on any port, as through a tunnel. Another
// name means that a web site has pointed its own at 127.0.0.1, to read the picture.
bool http_host_is_loopback(const char *header);
// Whether it is one site, such as "http://hass.local:8123", and so is safe to put in a header.
bool http_is_origin(const char *text);

// The headers that say where a request comes from. Each may be NULL.
struct http_provenance {
    const char *site; // Sec-Fetch-Site
    const char *origin, *host;
    const char *token; // Camstat-Token
};

// Whether a request is not from another site's page. `token` is the server's secret, which a
// browser lets only that server's own page read; it is empty while there is none.
bool http_is_own_page(const struct http_provenance *request, const char *token);
// Takes a time that depends only on the length of the guess.
bool http_password_matches(const char *password, const char *guess);
