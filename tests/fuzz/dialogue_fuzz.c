// The heads of a camera's answers: whatever they hold, what is kept to be shown is one plain word.
#include "source/video/dialogue.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    struct dialogue dialogue = {0};
    for (char *rest = text; rest;) {
        const bool kept = dialogue_hear(&dialogue, strsep(&rest, "\n"));
        if ((!kept && !dialogue_is_answerable(&dialogue)) ||
            strpbrk(dialogue.challenge_name, " \"\r\033")) {
            abort();
        }
    }
    free(text);
    return 0;
}
