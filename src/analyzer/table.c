#include "analyzer/table.h"

#include <stdio.h>
#include <string.h>

#define DESCRIPTOR(name, settings) &name##_analyzer,
const struct analyzer *const analyzer_table[ANALYZER_COUNT] = {EACH_ANALYZER(DESCRIPTOR)};

#define KEYS(name, settings)                                                                       \
    {OPTION(struct analyzer_settings, name, INLINE), .table = &name##_analyzer.options},
static const struct option_spec keys[] = {EACH_ANALYZER(KEYS)};

const struct option_table analyzer_options = {OPTION_TABLE(keys)};

const void *analyzer_settings_at(const struct analyzer_settings *settings,
                                 const struct product_settings *products, int index)
{
    const void *own = (const char *)settings + keys[index].offset;
    return analyzer_table[index]->enabled(own, products) ? own : NULL;
}

unsigned analyzers_need(const struct analyzer_settings *settings,
                        const struct product_settings *products)
{
    unsigned needs = 0;
    for (int i = 0; i < ANALYZER_COUNT; i++) {
        if (analyzer_settings_at(settings, products, i)) {
            needs |= analyzer_table[i]->needs;
        }
    }
    return needs;
}

// The key `name` of a list's items, or NULL if this is no list of named items.
static const struct option_spec *find_name_key(const struct option_spec *list)
{
    if (list->type != OPTION_LIST || list->item->type != OPTION_GROUP) {
        return NULL;
    }
    const struct option_table *table = list->item->table;
    for (size_t i = 0; i < table->count; i++) {
        if (strcmp(table->options[i].name, "name") == 0) {
            return &table->options[i];
        }
    }
    return NULL;
}

// An item's name is its key in reports, so no two in one list may be the same.
static bool check_names(const struct option_spec *list, const void *settings,
                        struct option_problem *problem)
{
    const struct option_spec *name_key = find_name_key(list);
    if (!name_key) {
        return true;
    }
    const char *member = (const char *)settings + list->offset;
    const char *first_name = member + list->items_offset + name_key->offset;
    const int count = *(const int *)member;
    for (int i = 0; i < count; i++) {
        const char *name = first_name + i * list->item_size;
        for (int earlier = 0; earlier < i; earlier++) {
            if (strcmp(name, first_name + earlier * list->item_size) == 0) {
                char key[sizeof problem->key];
                snprintf(key, sizeof key, "%s.[%d].name", list->name, i);
                return option_refuse(problem, key, "two %s are named \"%s\"; rename one",
                                     list->name, name);
            }
        }
    }
    return true;
}

static bool describe(const struct analyzer *analyzer, const void *settings, struct schema *schema,
                     struct option_problem *problem)
{
    for (size_t i = 0; i < analyzer->options.count; i++) {
        if (!check_names(&analyzer->options.options[i], settings, problem)) {
            return false;
        }
    }
    if (analyzer->describe && !analyzer->describe(settings, schema, problem)) {
        return false;
    }
    for (int i = 0; i < analyzer->field_count; i++) {
        schema_add(schema, WHOLE_FRAME, analyzer->group, &analyzer->fields[i], 0);
    }
    for (int i = 0; analyzer->events && analyzer->events[i]; i++) {
        schema_add_event_type(schema, analyzer->events[i]);
    }
    return true;
}

bool analyzers_describe(const struct analyzer_settings *settings,
                        const struct product_settings *products, struct schema *schema,
                        struct option_problem *problem)
{
    for (int i = 0; i < ANALYZER_COUNT; i++) {
        const void *own = analyzer_settings_at(settings, products, i);
        if (own && !describe(analyzer_table[i], own, schema, problem)) {
            return false;
        }
    }
    return true;
}

bool analyzers_list_patches(struct analyzer_settings *settings,
                            const struct product_settings *products, const struct schema *schema,
                            struct patch_list *patches, struct option_problem *problem)
{
    patches->count = 0;
    patches->refused = false;
    for (int i = 0; i < ANALYZER_COUNT; i++) {
        settings->first_patches[i] = patches->count;
        const void *own = analyzer_settings_at(settings, products, i);
        if (own && analyzer_table[i]->list_patches) {
            analyzer_table[i]->list_patches(own, schema, patches);
        }
    }
    if (patches->refused) {
        return option_refuse(problem, "",
                             "at most %d parts of a picture can be read, each of at most %d x %d "
                             "pixels; watch fewer things with this camera",
                             MAX_PATCHES, PATCH_MAX_SIDE, PATCH_MAX_SIDE);
    }
    return true;
}

void analyzers_warn(const struct analyzer_settings *settings,
                    const struct product_settings *products, int width, int height)
{
    for (int i = 0; i < ANALYZER_COUNT; i++) {
        const void *own = analyzer_settings_at(settings, products, i);
        if (own && analyzer_table[i]->warn) {
            analyzer_table[i]->warn(own, width, height);
        }
    }
}

void analyzers_place_files(struct analyzer_settings *settings, const char *folder)
{
    for (int i = 0; i < ANALYZER_COUNT; i++) {
        if (analyzer_table[i]->place_files) {
            analyzer_table[i]->place_files((char *)settings + keys[i].offset, folder);
        }
    }
}
