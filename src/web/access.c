#include "web/access.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

bool http_address_parse(const char *host, int port, union http_address *address)
{
    if (strcasecmp(host, "localhost") == 0) {
        host = "127.0.0.1";
    }
    address->v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port)};
    if (inet_pton(AF_INET, host, &address->v4.sin_addr) == 1) {
        return true;
    }
    address->v6 = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = htons(port)};
    return inet_pton(AF_INET6, host, &address->v6.sin6_addr) == 1;
}

bool http_address_is_loopback(const union http_address *address)
{
    if (address->any.sa_family == AF_INET) {
        return ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    }
    return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
}

bool http_host_is_loopback(const char *header)
{
    const bool bracketed = header[0] == '[';
    const char *name = header;
    if (bracketed) {
        name++;
    }
    const size_t length = strcspn(name, bracketed ? "]" : ":");
    char host[INET6_ADDRSTRLEN];
    if (length >= sizeof host || (bracketed && name[length] != ']')) {
        return false;
    }
    const char *port = name + length;
    if (bracketed) {
        port++;
    }
    if (*port && (*port != ':' || port[1 + strspn(port + 1, "0123456789")])) {
        return false;
    }
    snprintf(host, sizeof host, "%.*s", (int)length, name);
    union http_address address;
    return http_address_parse(host, 0, &address) && http_address_is_loopback(&address);
}

bool http_is_origin(const char *text)
{
    const char *host = NULL;
    if (strncmp(text, "http://", strlen("http://")) == 0) {
        host = text + strlen("http://");
    } else if (strncmp(text, "https://", strlen("https://")) == 0) {
        host = text + strlen("https://");
    } else {
        return false;
    }
    const char *end = host + strspn(host, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                          "0123456789.-");
    if (end == host) {
        return false;
    }
    if (end[0] == ':' && isdigit((unsigned char)end[1])) {
        end += 1 + strspn(end + 1, "0123456789");
    }
    return strcmp(end, "") == 0 || strcmp(end, "/") == 0;
}

// Sec-Fetch-Site decides if it is there, but browsers send it only to HTTPS and loopback addresses.
// Otherwise Origin must match Host. A proxy may have changed Host, so a request that has the token
// is accepted too.
bool http_is_own_page(const struct http_provenance *request, const char *token)
{
    if (request->site) {
        return strcmp(request->site, "same-origin") == 0;
    }
    if (!request->origin) {
        return true; // not a browser
    }
    const char *authority = strstr(request->origin, "://");
    if (authority && request->host && strcasecmp(authority + strlen("://"), request->host) == 0) {
        return true;
    }
    return token[0] && request->token && http_password_matches(token, request->token);
}

bool http_password_matches(const char *password, const char *guess)
{
    const size_t size = strlen(password) + 1, guess_size = strlen(guess) + 1;
    unsigned difference = size != guess_size;
    for (size_t i = 0; i < guess_size; i++) {
        difference |= (unsigned char)guess[i] ^ (unsigned char)password[i % size];
    }
    return difference == 0;
}
