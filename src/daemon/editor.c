#include "daemon/editor.h"

#include "base/thread.h"
#include "daemon/commands.h"
#include "daemon/editing.h"
#include "daemon/teaching.h"

#include <string.h>

static json_t *answer(const struct editor *editor, json_t *request)
{
    const char *name = "";
    json_unpack(request, "{ss}", "command", &name);
    if (strcmp(name, "save") == 0) {
        return editing_save(editor->context, editor->running, request);
    }
    if (strcmp(name, "edit") == 0) {
        return editing_edit(editor->context, editor->running, request);
    }
    if (strcmp(name, "preview") == 0) {
        return editing_preview(editor->context, editor->running, request);
    }
    if (strcmp(name, "relearn") == 0 || strcmp(name, "reset") == 0) {
        return commands_answer(editor->context, editor->running, name, request);
    }
    return teaching_answer(editor->context, editor->running, name, request);
}

static void *serve(void *argument)
{
    const struct editor *editor = argument;
    for (struct requests *requests = &editor->context->requests;;) {
        requests_answer(requests, answer(editor, requests_wait(requests)));
    }
    return NULL;
}

bool editor_start(struct editor *editor, struct error *error)
{
    pthread_t thread;
    return thread_start(&thread, "editor", serve, editor, error) && pthread_detach(thread) == 0;
}
