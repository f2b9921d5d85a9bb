#include "analyzer/classifier/classifiers.h"

#include "analyzer/classifier/unused_examples.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/thread.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

// Seconds. A change is taken up once the folders have been still for as long.
static const double POLL_PERIOD = 0.2;
// Seconds. A thread that takes longer to stop is stuck on the disk, and is left to end by itself.
static const double STOP_TIMEOUT = 0.1;
// After this many polls, a reload that was refused is closed, and the page has put aside the
// examples of a classifier that it deleted. Only then is it known which examples are unused.
enum { POLLS_UNTIL_SETTLED = 5 };

struct classifier {
    struct model *model; // under the lock
    atomic_uint refits;
    uint64_t fitted_stamp, seen_stamp; // the thread's own
    bool watches_contents;             // a file could not be read, and may still be on its way
};

struct classifiers {
    struct classifier_list settings; // a copy, since the thread may outlive the configuration
    struct classifier items[MAX_CLASSIFIERS];
    struct review_queue *review_queue;
    pthread_t thread;
    int wake_fd;
    bool follows;
    atomic_bool judging, closing;
    atomic_int owners; // the camera, and the thread while it runs; the last to leave frees all

    pthread_mutex_t lock; // never held during a fit or a call to the disk
};

// Returns how many examples there are, or -1 if the model is left as it was.
static int fit(struct classifiers *classifiers, int index)
{
    const struct classifier_settings *settings = &classifiers->settings.items[index];
    struct classifier *classifier = &classifiers->items[index];
    const uint64_t names_stamp = examples_stamp(settings, false);
    const uint64_t contents_stamp = examples_stamp(settings, true);
    struct example_set set;
    const bool read = examples_read(&set, settings, &classifiers->closing);
    classifier->watches_contents = set.skipped > 0;
    classifier->fitted_stamp = classifier->watches_contents ? contents_stamp : names_stamp;
    classifier->seen_stamp = classifier->fitted_stamp;
    struct model *model = NULL;
    if (read && !classifiers->closing) {
        model = model_fit(&set, settings->strict, 0, 0);
    }
    free(set.items);
    if (!model) {
        return -1;
    }
    pthread_mutex_lock(&classifiers->lock);
    struct model *old = classifier->model;
    classifier->model = model;
    if (old) {
        classifier->refits++;
    }
    pthread_mutex_unlock(&classifiers->lock);
    free(old);
    return set.count;
}

static void poll_examples(struct classifiers *classifiers, int index)
{
    const struct classifier_settings *settings = &classifiers->settings.items[index];
    struct classifier *classifier = &classifiers->items[index];
    const uint64_t before = classifier->seen_stamp;
    classifier->seen_stamp = examples_stamp(settings, classifier->watches_contents);
    if (classifier->seen_stamp != before || before == classifier->fitted_stamp) {
        return;
    }
    const int count = fit(classifiers, index);
    if (count >= 0) {
        log_info("the classifier %s now has %d example%s", settings->name, count,
                 count == 1 ? "" : "s");
    } else if (!classifiers->closing) {
        log_warning("memory is short, so the classifier %s keeps its old examples", settings->name);
    }
}

static void release(struct classifiers *classifiers)
{
    if (--classifiers->owners > 0) {
        return;
    }
    if (classifiers->wake_fd >= 0) {
        close(classifiers->wake_fd);
    }
    for (int i = 0; i < classifiers->settings.count; i++) {
        free(classifiers->items[i].model);
    }
    free(classifiers);
}

static void *follow_examples(void *argument)
{
    struct classifiers *classifiers = argument;
    int polls = 0;
    while (!classifiers->closing) {
        if (classifiers->judging && polls < POLLS_UNTIL_SETTLED) {
            polls++;
            if (polls == POLLS_UNTIL_SETTLED) {
                unused_examples_report(&classifiers->settings);
            }
        }
        for (int i = 0; i < classifiers->settings.count; i++) {
            poll_examples(classifiers, i);
        }
        clock_sleep(classifiers->wake_fd, clock_monotonic() + POLL_PERIOD);
    }
    release(classifiers);
    return NULL;
}

static bool fit_all(struct classifiers *classifiers, const struct classifier_list *settings)
{
    classifiers->settings.count = settings->count;
    for (int i = 0; i < settings->count; i++) {
        classifiers->settings.items[i] = settings->items[i];
        if (fit(classifiers, i) < 0) {
            return false;
        }
    }
    return true;
}

static bool start_following(struct classifiers *classifiers, struct error *error)
{
    classifiers->wake_fd = thread_event(error);
    if (classifiers->wake_fd < 0) {
        return false;
    }
    classifiers->owners++;
    classifiers->follows =
        thread_start(&classifiers->thread, "examples", follow_examples, classifiers, error);
    if (!classifiers->follows) {
        classifiers->owners--;
    }
    return classifiers->follows;
}

struct classifiers *classifiers_open(const struct classifier_list *settings, bool follows,
                                     struct error *error)
{
    struct classifiers *classifiers = calloc(1, sizeof *classifiers);
    if (!classifiers) {
        error_no_memory(error);
        return NULL;
    }
    classifiers->wake_fd = -1;
    classifiers->owners = 1;
    pthread_mutex_init(&classifiers->lock, NULL);
    if (!fit_all(classifiers, settings)) {
        error_no_memory(error);
        classifiers_close(classifiers);
        return NULL;
    }
    if (follows && !start_following(classifiers, error)) {
        classifiers_close(classifiers);
        return NULL;
    }
    return classifiers;
}

void classifiers_close(struct classifiers *classifiers)
{
    if (!classifiers) {
        return;
    }
    if (classifiers->follows) {
        classifiers->closing = true;
        eventfd_write(classifiers->wake_fd, 1);
        thread_join_within(classifiers->thread, STOP_TIMEOUT);
    }
    release(classifiers);
}

void classifiers_set_review_queue(struct classifiers *classifiers,
                                  struct review_queue *review_queue)
{
    classifiers->review_queue = review_queue;
}

struct review_queue *classifiers_review_queue(const struct classifiers *classifiers)
{
    return classifiers->review_queue;
}

unsigned classifiers_refits(struct classifiers *classifiers, int classifier)
{
    return classifiers->items[classifier].refits;
}

struct verdict classifiers_judge(struct classifiers *classifiers, int classifier,
                                 const struct zone_patch *patch)
{
    struct features features;
    features_find(&features, patch, 1);
    classifiers->judging = true;
    pthread_mutex_lock(&classifiers->lock);
    const struct verdict verdict = model_judge(classifiers->items[classifier].model, &features);
    pthread_mutex_unlock(&classifiers->lock);
    return verdict;
}
