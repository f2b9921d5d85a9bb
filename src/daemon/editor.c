#include "daemon/editor.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/thread.h"
#include "daemon/commands.h"
#include "daemon/control.h"
#include "daemon/teaching.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

// The running setup, as a new object; its classifiers are the folders of those that the page made.
static json_t *describe_setup(const struct editor *editor)
{
    pthread_mutex_lock(&editor->context->lock);
    const struct config *config = editor->running->config;
    const struct classifier_list *list = &config->camera.analyzers.classes.classifiers;
    const json_t *fixed = json_object_get(json_object_get(config->setup, "fixed"), "classifiers");
    json_t *folders = json_object();
    for (int i = 0; i < list->count; i++) {
        const bool own = i >= json_integer_value(fixed);
        json_object_set_new(folders, list->items[i].name,
                            json_string_nocheck(own ? list->items[i].examples : ""));
    }
    json_t *setup = json_pack("{ss so}", "revision", config->edits.revision, "folders", folders);
    pthread_mutex_unlock(&editor->context->lock);
    return setup;
}

// A later classifier of the same name must not start with these, but nothing is lost.
static void set_examples_aside(const json_t *before, const json_t *after)
{
    const char *name;
    const json_t *folder;
    json_object_foreach (json_object_get(before, "folders"), name, folder) {
        char aside[PATH_MAX];
        snprintf(aside, sizeof aside, "%s.deleted-%.0f", json_string_value(folder), clock_unix());
        if (json_string_length(folder) > 0 &&
            !json_object_get(json_object_get(after, "folders"), name) &&
            rename(json_string_value(folder), aside) == 0) {
            log_info("the examples of the deleted classifier %s are now in %s", name, aside);
        }
    }
}

static bool reload_with(struct daemon_context *context, struct edit edit, struct error *error)
{
    struct pending_edit pending = {.edit = edit};
    sem_init(&pending.done, 0, 0);
    context->edit = &pending;
    context->command(COMMAND_RELOAD);
    TEMP_FAILURE_RETRY(sem_wait(&pending.done));
    sem_destroy(&pending.done);
    *error = pending.refusal;
    if (!pending.taken && (error->code == EX_TEMPFAIL || error->code == EX_NOPERM)) {
        context->command(COMMAND_RELOAD); // to catch up with the files
    }
    return pending.taken;
}

static json_t *save(const struct editor *editor, json_t *request)
{
    struct edit edit = {0};
    if (json_unpack(request, "{ss ss}", "text", &edit.text, "revision", &edit.revision) != 0) {
        return control_refusal(EX_USAGE, "a save needs its text and its revision");
    }
    json_t *before = describe_setup(editor), *reply = NULL;
    const char *revision = json_string_value(json_object_get(before, "revision"));
    struct error error;
    if (!revision || strcmp(revision, edit.revision) != 0) {
        reply = control_refusal(EX_TEMPFAIL, "someone else has saved meanwhile; try again");
    } else if (!reload_with(editor->context, edit, &error)) {
        reply = control_refusal(error.code, "%s", error.message);
    } else {
        json_t *after = describe_setup(editor);
        set_examples_aside(before, after);
        json_decref(after);
        reply = json_object();
    }
    json_decref(before);
    return reply;
}

static json_t *answer(const struct editor *editor, json_t *request)
{
    const char *name = "";
    json_unpack(request, "{ss}", "command", &name);
    if (strcmp(name, "save") == 0) {
        return save(editor, request);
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
