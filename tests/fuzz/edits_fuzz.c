// An edit from the page. What is accepted must have left all but its four lists alone.
#include "daemon/config.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool is_confined(const struct config *config)
{
    bool confined = strcmp(config->name, "fuzzed") == 0 &&
                    strcmp(config->camera.source.path, "/dev/video0") == 0 &&
                    config->camera.source.command.count == 0 &&
                    strcmp(config->mqtt.host, "localhost") == 0 && !config->http.enabled;
    for (int i = 0; i < config->camera.analyzers.classes.classifiers.count; i++) {
        confined &= config->camera.analyzers.classes.classifiers.items[i].in_state_folder;
    }
    return confined;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char file[] = "name = \"fuzzed\"; zones = ({ name = \"fixed\"; });";
    setenv("STATE_DIRECTORY", "/nonexistent", 1);
    char *text = strndup((const char *)data, size);
    const struct config_origin origin = {.paths = {"/my.conf"},
                                         .path_count = 1,
                                         .edit = &(struct edit){.text = text, .revision = ""}};
    struct error error = {0};
    struct config *config = config_parse(file, strlen(file), &origin, &error);
    if (config ? !is_confined(config) : error.code == 0 || !error.message[0]) {
        abort();
    }
    config_free(config);
    free(text);
    return 0;
}
