#include "base/url.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define SEPARATOR "://"
#define DIGITS "0123456789"
// Cameras take a login in the query, and also in the path, as in /user=me&password=secret.
#define PARAMETER_MARKS "?#&;="

// 0 if there is no scheme.
static size_t scheme_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length])) {
        length++;
    }
    return strncmp(text + length, SEPARATOR, strlen(SEPARATOR)) == 0 ? length : 0;
}

static const char *after_scheme(const char *url)
{
    return url + scheme_length(url) + strlen(SEPARATOR);
}

bool url_is(const char *text)
{
    return scheme_length(text) > 0;
}

bool url_has_scheme(const char *text, const char *scheme)
{
    return scheme_length(text) == strlen(scheme) && strncasecmp(text, scheme, strlen(scheme)) == 0;
}

// Where the host starts according to the URL standard. That is wrong if a password holds an
// unescaped / ? or #.
static const char *after_login(const char *url)
{
    const char *start = after_scheme(url);
    const char *at = memrchr(start, '@', strcspn(start, "/?#"));
    return at ? at + 1 : start;
}

const char *url_host(const char *url)
{
    const char *host = after_login(url);
    if (strchr(host, '@')) {
        return NULL;
    }
    return host;
}

bool url_has_login(const char *url)
{
    return after_login(url) != after_scheme(url);
}

// Without the port. An IPv6 address has colons of its own, in brackets.
static size_t host_length(const char *host)
{
    const size_t bracketed = host[0] == '[' ? strcspn(host, "]/?#") : 0;
    return bracketed + strcspn(host + bracketed, ":/?#");
}

static bool is_secure(const char *url)
{
    return url_has_scheme(url, "https") || url_has_scheme(url, "rtsps");
}

bool url_may_share_login(const char *url, const char *other)
{
    if (!url_is(url) || !url_is(other) || (is_secure(url) && !is_secure(other))) {
        return false;
    }
    const char *host = after_login(url);
    const char *other_host = after_login(other);
    return host_length(host) == host_length(other_host) &&
           strncasecmp(host, other_host, host_length(host)) == 0;
}

// Whether what looks like the host really is one. In "rtsp://me:secret/" it is a user's name, with
// the password where the port belongs.
static bool has_plain_host(const char *url)
{
    const char *host = url_host(url);
    if (!host) {
        return false;
    }
    const char *port = host + host_length(host);
    if (*port != ':') {
        return true;
    }
    port++;
    return strspn(port, DIGITS) == strcspn(port, "/?#");
}

// Whether this colon ends the scheme of a camera's address.
static bool ends_scheme(const char *text, const char *colon)
{
    static const char *const schemes[] = {"rtsp", "rtsps", "http", "https"};
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        const size_t length = strlen(schemes[i]);
        if ((size_t)(colon - text) >= length &&
            strncasecmp(colon - length, schemes[i], length) == 0) {
            return true;
        }
    }
    return false;
}

// As in "camera/shot?p=secret" and "camera/user=me_password=secret".
static bool has_parameter(const char *text)
{
    for (const char *mark = strpbrk(text, "?&;"); mark; mark = strpbrk(mark + 1, "?&;")) {
        if (mark[1 + strcspn(mark + 1, "= /")] == '=') {
            return true;
        }
    }
    static const char *const names[] = {"password=", "passwd=", "pass=", "pwd=", "token="};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcasestr(text, names[i])) {
            return true;
        }
    }
    return false;
}

// As in "cret@camera/stream", which is what a shell leaves of a password with a space in it.
static bool starts_within_login(const char *text)
{
    const char *at = strrchr(text, '@');
    if (!at || memchr(text, '/', at - text)) {
        return false;
    }
    const char *host = at + 1;
    return strpbrk(host, ":/") || (*host && host[strspn(host, DIGITS ".")] == '\0');
}

bool url_is_mistyped(const char *text)
{
    // The name of a camera that is unplugged may have both colons and an @.
    if (url_is(text) || strncmp(text, "/dev/", strlen("/dev/")) == 0) {
        return false;
    }
    const char *colon = strchr(text, ':');
    const bool has_scheme_or_login = colon && (ends_scheme(text, colon) || strchr(colon, '@'));
    return (has_scheme_or_login || starts_within_login(text) || has_parameter(text)) &&
           access(text, F_OK) != 0;
}

// Where the password of a login may start, or NULL.
static const char *login_secret(const char *text)
{
    if (url_is(text) && has_plain_host(text) && !url_has_login(text)) {
        return NULL;
    }
    const char *login = text;
    const char *colon = strchr(text, ':');
    if (colon && (url_is(text) || ends_scheme(text, colon))) {
        login = colon + 1 + strspn(colon + 1, "/");
    }
    const char *end_of_user = strpbrk(login, ":@");
    if (!end_of_user) {
        return NULL;
    }
    // A login with no colon is a token, and all of it is secret.
    return *end_of_user == ':' ? end_of_user + 1 : login;
}

const char *url_secret(const char *text)
{
    if (!url_is(text) && !url_is_mistyped(text)) {
        return NULL;
    }
    const char *secret = login_secret(text);
    const char *mark = strpbrk(text, PARAMETER_MARKS);
    if (mark && (!secret || mark < secret)) {
        secret = mark + 1;
    }
    if (!secret || !*secret) {
        return NULL;
    }
    return secret;
}

void url_public(const char *text, char *shown, size_t size)
{
    if (url_is(text)) {
        const char *host = has_plain_host(text) ? url_host(text) : "*";
        snprintf(shown, size, "%.*s%.*s", (int)(after_scheme(text) - text), text,
                 (int)strcspn(host, PARAMETER_MARKS), host);
        return;
    }
    const char *secret = url_secret(text);
    if (secret) {
        snprintf(shown, size, "%.*s*", (int)(secret - text), text);
    } else {
        snprintf(shown, size, "%s", text);
    }
}

// Escapes no more than it must, since FFmpeg has little room for a login.
static void add_escaped(struct text *text, const char *word)
{
    for (const unsigned char *c = (const unsigned char *)word; *c; c++) {
        if (isgraph(*c) && !strchr("%@/?#+[]", *c)) {
            text_printf(text, "%c", *c);
        } else {
            text_printf(text, "%%%02X", *c);
        }
    }
}

bool url_with_login(const char *url, const char *user, const char *password, char *result,
                    size_t size)
{
    struct text text = text_over(result, size);
    text_bytes(&text, url, after_scheme(url) - url);
    add_escaped(&text, user);
    text_add(&text, ":");
    add_escaped(&text, password);
    text_add(&text, "@");
    text_add(&text, after_login(url));
    return !text.overflowed;
}

bool url_with_login_of(const char *url, const char *from, char *result, size_t size)
{
    struct text text = text_over(result, size);
    text_bytes(&text, url, after_scheme(url) - url);
    text_bytes(&text, after_scheme(from), after_login(from) - after_scheme(from));
    text_add(&text, after_login(url));
    return !text.overflowed;
}
