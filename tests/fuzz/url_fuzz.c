// Addresses: whatever one holds, what is shown of it has no login, even after one is put in.
#include "base/url.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    char url[256];
    char shown[256];
    char shown_with_login[256];
    url_public(text, shown, sizeof shown);
    if (url_is(text) && url_with_login(text, "me", text, url, sizeof url)) {
        url_public(url, shown_with_login, sizeof shown_with_login);
        if (strchr(shown, '@') || strcmp(shown, shown_with_login) != 0 || !url_secret(url) ||
            !url_may_share_login(text, url)) {
            abort();
        }
    }
    free(text);
    return 0;
}
