#include "base/secrets.h"

#include "base/url.h"
#include "base/util.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_SIZE = 256 };

struct secret {
    struct secret *next;
    size_t revealing_length; // a quotation that is this long gives away part of the password
    char shown[SHOWN_SIZE];
    char text[];
};

// The list only grows, at its head, so that it can be read with no lock.
static struct secret *_Atomic secrets;

static bool is_known(const char *text)
{
    for (const struct secret *secret = secrets; secret; secret = secret->next) {
        if (strcmp(secret->text, text) == 0) {
            return true;
        }
    }
    return false;
}

void secrets_note(const char *text)
{
    const char *password = url_secret(text);
    if (!password || is_known(text)) {
        return;
    }
    const size_t size = strlen(text) + 1;
    struct secret *secret = malloc(sizeof *secret + size);
    if (!secret) {
        return;
    }
    memcpy(secret->text, text, size);
    url_public(text, secret->shown, sizeof secret->shown);
    secret->revealing_length = password - text + 1;
    if (password == text) {
        // If nothing comes before the password, its first letter would match everywhere. So a
        // quotation must reach the @ or =.
        secret->revealing_length = strcspn(text, "@=") + 1;
    }
    secret->next = secrets;
    while (!atomic_compare_exchange_weak(&secrets, &secret->next, secret)) {
    }
}

static size_t common_length(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length]) {
        length++;
    }
    return length;
}

// The secret that is quoted at the greatest length at the start of `text`, or NULL.
static const struct secret *find_quoted(const char *text, size_t *quoted_length)
{
    const struct secret *quoted = NULL;
    *quoted_length = 0;
    for (const struct secret *secret = secrets; secret; secret = secret->next) {
        const size_t length = common_length(text, secret->text);
        if (length >= secret->revealing_length && length > *quoted_length) {
            quoted = secret;
            *quoted_length = length;
        }
    }
    return quoted;
}

void secrets_conceal(char *message, size_t size)
{
    for (char *at = message; *at;) {
        size_t quoted_length;
        const struct secret *secret = find_quoted(at, &quoted_length);
        if (!secret) {
            at++;
            continue;
        }
        const size_t room = size - 1 - (at - message);
        const size_t shown_length = MIN(strlen(secret->shown), room);
        const size_t rest_length = MIN(strlen(at + quoted_length), room - shown_length);
        memmove(at + shown_length, at + quoted_length, rest_length);
        memcpy(at, secret->shown, shown_length);
        at += shown_length;
        at[rest_length] = '\0';
    }
}
