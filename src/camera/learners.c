#include "camera/learners.h"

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
