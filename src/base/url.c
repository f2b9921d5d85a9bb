#include "base/url.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define SEPARATOR "://"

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

// Where the standard has the host start, which is wrong if a password holds a bare / ? or #.
static const char *after_login(const char *url)
{
    const char *start = after_scheme(url);
    const char *at = memrchr(start, '@', strcspn(start, "/?#"));
    return at ? at + 1 : start;
}

const char *url_host(const char *url)
{
    return strchr(after_login(url), '@') ? NULL : after_login(url);
}

void url_public(const char *text, char *shown, size_t size)
{
    if (!url_is(text)) {
        snprintf(shown, size, "%s", text);
        return;
    }
    const char *host = url_host(text) ? url_host(text) : "*";
    snprintf(shown, size, "%.*s%.*s", (int)(after_scheme(text) - text), text,
             (int)strcspn(host, "?#&;="), host);
}

// Escapes no more than it must, since FFmpeg has little room for a login.
static void add_escaped(struct text *text, const char *word)
{
    for (const unsigned char *c = (const unsigned char *)word; *c; c++) {
        text_printf(text, isgraph(*c) && !strchr("%@/?#+[]", *c) ? "%c" : "%%%02X", *c);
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
