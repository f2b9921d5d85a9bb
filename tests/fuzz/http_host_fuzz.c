// A Host header that passes must be, by an independent pattern, a loopback name and a port.
#include "web/access.h"

#include <regex.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static regex_t loopback;
    static bool compiled;
    if (!compiled) {
        compiled =
            regcomp(&loopback, "^(\\[?(localhost|127(\\.[0-9]+){3})]?|\\[[0:.]+1])(:[0-9]*)?$",
                    REG_EXTENDED | REG_ICASE | REG_NOSUB) == 0;
    }
    char *header = strndup((const char *)data, size);
    if (header && http_host_is_loopback(header) && regexec(&loopback, header, 0, NULL, 0) != 0) {
        abort();
    }
    free(header);
    return 0;
}
