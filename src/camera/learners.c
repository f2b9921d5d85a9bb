#include "camera/learners.h"

#include <stdlib.h>

struct learner_list learners_list(const struct camera_settings *settings)
{
    struct learner_list list = {0};
    const struct product_settings products = camera_products(settings);
    for (int i = 0; i < ANALYZER_COUNT; i++) {
        const void *own = analyzer_settings_at(&settings->analyzers, &products, i);
        if (own && analyzer_table[i]->learner) {
            list.items[list.count++] = (struct learner_entry){analyzer_table[i]->learner, own};
        }
    }
    for (int i = 0; i < METRIC_COUNT; i++) {
        const struct metric_common *own = metric_settings_at(&settings->pipeline.metrics, i);
        if (own->enabled && metric_table[i]->learner) {
            list.items[list.count++] = (struct learner_entry){metric_table[i]->learner, own};
        }
    }
    return list;
}

void learners_recall(struct camera_settings *settings, const char *folder,
                     const struct given_keys *given)
{
    for (int i = 0; i < METRIC_COUNT; i++) {
        const struct learner *learner = metric_table[i]->learner;
        struct metric_common *own = metric_settings_to_change(&settings->pipeline.metrics, i);
        if (own->enabled && learner && learner->recall) {
            learner->recall(own, folder, given);
        }
    }
}

static int compare_lessons(const void *first, const void *second, void *learner)
{
    const struct lesson *a = first, *b = second;
    if ((a->learner == learner) != (b->learner == learner)) {
        return a->learner == learner ? -1 : 1;
    }
    if (a->line != b->line) {
        return a->line - b->line;
    }
    return a->index - b->index;
}

int learners_bring_to_front(const struct learner *learner, struct lesson *lessons, int count)
{
    if (count > 0) {
        qsort_r(lessons, count, sizeof *lessons, compare_lessons, (void *)learner);
    }
    int own = 0;
    while (own < count && lessons[own].learner == learner) {
        own++;
    }
    return own;
}
