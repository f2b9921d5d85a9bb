#include "daemon/edits_store.h"

#include "base/clock.h"

static const double WRITE_TIMEOUT_SECONDS = 5;
static const double POLL_SECONDS = 0.002;

static const char *accept_any(void *context, const uint8_t *bytes, size_t size)
{
    (void)context;
    (void)bytes;
    (void)size;
    return NULL;
}

// NULL if memory is short.
static struct store_file *find_file(struct store *store)
{
    return store_file(store, EDITS_FILE, DOCUMENT_MAX_BYTES);
}

static void hand_over(const struct edits *edits, struct store_file *file)
{
    if (edits->loss[0]) {
        store_write_over_damage(file, edits->text, edits->size);
        // The store's own notice says where the file is set aside.
        notice_add(EDITS_FILE ", which holds what was made on the page, was damaged; %s",
                   edits->loss);
    } else if (edits->text) {
        store_write(file, edits->text, edits->size);
    } else if (store_read(file, accept_any, NULL) == STORE_FOUND) {
        store_write(file, "", 0); // the user has removed the file, so it must not come back
    }
}

void edits_keep(const struct edits *edits, struct store *store)
{
    // A file that was not looked for must not be taken for one that the user has removed.
    if (!edits->path[0]) {
        return;
    }
    struct store_file *file = find_file(store);
    if (file) {
        hand_over(edits, file);
    }
}

static enum store_progress wait_for_write(struct store_file *file)
{
    const double deadline = clock_monotonic() + WRITE_TIMEOUT_SECONDS;
    while (store_progress(file) == STORE_WRITING && clock_monotonic() < deadline) {
        clock_sleep(-1, clock_monotonic() + POLL_SECONDS);
    }
    return store_progress(file);
}

bool edits_save(const struct edits *edits, struct store *store, struct error *error)
{
    struct store_file *file = find_file(store);
    enum store_progress progress = STORE_FAILING;
    if (file) {
        hand_over(edits, file);
        progress = wait_for_write(file);
    }
    if (progress == STORE_WRITTEN) {
        return true;
    }
    edits_undo(edits, store);
    if (progress == STORE_WRITING) {
        return error_set(error, EX_CANTCREAT,
                         "cannot write %s: the disk has not answered for %.0f seconds, so this was "
                         "not saved; check the disk or the card",
                         edits->path, WRITE_TIMEOUT_SECONDS);
    }
    return error_set(error, EX_CANTCREAT,
                     "cannot write %s, so this was not saved; free some space, or set "
                     "STATE_DIRECTORY to a writable folder, and try again",
                     edits->path[0] ? edits->path : EDITS_FILE);
}

void edits_undo(const struct edits *edits, struct store *store)
{
    struct store_file *file = find_file(store);
    if (file) {
        store_write(file, edits->found ? edits->found : "", edits->found_size);
    }
}
