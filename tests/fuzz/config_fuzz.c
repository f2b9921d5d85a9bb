// A file, then after a NUL an override. What is accepted must print as a configuration that is
// accepted too, and that prints the same, unless a secret had to be left out of it.
#include "config/printer.h"
#include "daemon/config.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char *effect_of(const char *bytes, size_t size, const char *set)
{
    const struct config_origin origin = {
        .paths = {"/my.conf"}, .path_count = 1, .sets = {set}, .set_count = !!set};
    struct error error = {0};
    struct config *config = config_parse(bytes, size, &origin, &error);
    if (!config) {
        if (error.code == 0 || !error.message[0]) {
            abort();
        }
        return NULL;
    }
    char *text = NULL;
    FILE *out = open_memstream(&text, &size);
    printer_write(&config_options, config, out);
    fclose(out);
    config_free(config);
    return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *bytes = (const char *)data;
    const bool utf16 = size > 0 && data[0] >= 0xfe;
    const size_t length = utf16 ? size : strnlen(bytes, size);
    char *set = length < size ? strndup(bytes + length + 1, size - length - 1) : NULL;
    char *first = effect_of(bytes, length, set);
    const bool is_whole = first && !strstr(first, " is set, but not shown\n");
    char *second = is_whole ? effect_of(first, strlen(first), NULL) : NULL;
    if (is_whole && (!second || strcmp(first, second) != 0)) {
        abort();
    }
    free(set);
    free(first);
    free(second);
    return 0;
}
