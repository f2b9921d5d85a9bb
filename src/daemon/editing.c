#include "daemon/editing.h"

#include "config/lists.h"
#include "daemon/control.h"
#include "daemon/example_folders.h"
#include "daemon/operations.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static json_t *refusal(const struct error *error)
{
    return control_refusal(error->code, "%s", error->message);
}

// Makes a copy, because a reload could free the running setup at any time.
static struct setup *copy_running_setup(struct daemon_context *context,
                                        const struct instance *running,
                                        char revision[EDITS_REVISION_SIZE], struct error *error)
{
    pthread_mutex_lock(&context->lock);
    const struct edits *edits = &running->config->edits;
    struct setup *setup = setup_copy(edits->setup);
    memcpy(revision, edits->revision, EDITS_REVISION_SIZE);
    pthread_mutex_unlock(&context->lock);
    if (!setup) {
        error_no_memory(error);
    }
    return setup;
}

static bool reload_with(struct daemon_context *context, struct edit edit, struct error *error)
{
    struct pending_edit pending = {.edit = edit};
    sem_init(&pending.done, 0, 0);
    context->edit = &pending;
    context_ask(context, &context->reloads);
    TEMP_FAILURE_RETRY(sem_wait(&pending.done));
    sem_destroy(&pending.done);
    *error = pending.refusal;
    if (!pending.taken && (error->code == EX_TEMPFAIL || error->code == EX_NOPERM)) {
        // The files have changed, so reload them without the edit.
        context_ask(context, &context->reloads);
    }
    return pending.taken;
}

static json_t *save(struct daemon_context *context, const struct instance *running,
                    const struct edit *edit)
{
    pthread_mutex_lock(&context->lock);
    const bool is_current = strcmp(running->config->edits.revision, edit->revision) == 0;
    json_t *folders_before = example_folders_list(running->config);
    pthread_mutex_unlock(&context->lock);

    json_t *reply = NULL;
    struct error error;
    if (!is_current) {
        reply = control_refusal(EX_TEMPFAIL, "someone else has saved meanwhile; try again");
    } else if (!reload_with(context, *edit, &error)) {
        reply = refusal(&error);
    } else {
        pthread_mutex_lock(&context->lock);
        json_t *folders_after = example_folders_list(running->config);
        pthread_mutex_unlock(&context->lock);
        if (example_folders_follow(folders_before, folders_after, edit)) {
            context_ask(context, &context->reloads);
        }
        json_decref(folders_after);
        reply = json_object();
    }
    json_decref(folders_before);
    return reply;
}

json_t *editing_save(struct daemon_context *context, const struct instance *running,
                     json_t *request)
{
    struct edit edit = {0};
    if (json_unpack(request, "{ss ss}", "text", &edit.text, "revision", &edit.revision) != 0) {
        return control_refusal(EX_USAGE, "a save needs its text and its revision");
    }
    return save(context, running, &edit);
}

// Returns the text of the page's items after the operations, to free(), or NULL.
static char *apply_to_text(struct setup *setup, const json_t *operations, struct edit *edit,
                           struct error *error)
{
    json_t *removed = json_array();
    const bool applied = operations_apply(setup, operations, edit, removed, error);
    json_decref(removed);
    if (!applied) {
        return NULL;
    }
    json_t *own = setup_own_lists(setup);
    char *text = lists_to_text(&config_options, own);
    json_decref(own);
    if (!text) {
        error_no_memory(error);
    }
    return text;
}

json_t *editing_edit(struct daemon_context *context, const struct instance *running,
                     json_t *request)
{
    char revision[EDITS_REVISION_SIZE];
    struct error error;
    struct setup *setup = copy_running_setup(context, running, revision, &error);
    if (!setup) {
        return refusal(&error);
    }
    struct edit edit = {.revision = revision};
    char *text = apply_to_text(setup, json_object_get(request, "operations"), &edit, &error);
    setup_free(setup);
    if (!text) {
        return refusal(&error);
    }
    edit.text = text;
    json_t *reply = save(context, running, &edit);
    free(text);
    return reply;
}

// The lists of a preview are exported to replace the configuration file's own, so none of their
// items is read-only.
static bool take_draft(struct setup *setup, const json_t *draft, struct error *error)
{
    const struct option_spec *list;
    for (int i = 0; (list = lists_at(&camera_options, i)); i++) {
        const json_t *items = json_object_get(draft, list->name);
        if (!json_is_array(items)) {
            return error_set(error, EX_USAGE, "`lists` lacks %s; load the page again", list->name);
        }
        json_object_set_new(setup->lists, list->name, json_deep_copy(items));
        json_object_set_new(setup->fixed, list->name, json_integer(0));
    }
    // After this check, the operations can rely on the lists' sizes and shapes.
    return setup_check(setup, error);
}

json_t *editing_preview(struct daemon_context *context, const struct instance *running,
                        json_t *request)
{
    char revision[EDITS_REVISION_SIZE];
    struct error error;
    struct setup *setup = copy_running_setup(context, running, revision, &error);
    if (!setup) {
        return refusal(&error);
    }
    const json_t *draft = json_object_get(request, "lists");
    const json_t *operations = json_object_get(request, "operations");
    json_t *removed = json_array();
    json_t *reply = NULL;
    if ((!draft || take_draft(setup, draft, &error)) &&
        operations_apply(setup, operations, &(struct edit){0}, removed, &error)) {
        reply = json_pack("{so sO}", "setup", setup_describe(setup), "removed", removed);
    } else {
        reply = json_pack("{so}", "problem", json_from_text(error.message));
    }
    json_decref(removed);
    setup_free(setup);
    return reply;
}
