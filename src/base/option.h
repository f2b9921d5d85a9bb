// Option tables. Each module describes its settings struct once; parsing, defaults, range checks
// and `camstat check` all walk the description. Settings are plain data with no pointers.
#pragma once

#include "base/util.h"

#include <stdbool.h>

enum {
    OPTION_NAME_SIZE = 64,
    OPTION_TITLE_SIZE = 128,
    OPTION_TEXT_SIZE = 256,
    OPTION_PATH_SIZE = 1024,
};

// Each type, with the C type of its member and the parts of `struct option_spec` that it uses.
enum option_type {
    OPTION_BOOL,   // bool
    OPTION_INT,    // int: min, max, odd
    OPTION_REAL,   // double: min, max, and `choices` for words that stand for -1, -2, ...
    OPTION_LEVEL,  // struct option_level: a number, or a value's path
    OPTION_PAIR,   // int[2], written as n or [x, y]: min, max, odd
    OPTION_CHOICE, // int, an index into `choices`
    OPTION_TEXT,   // char[]: `text` is the default
    OPTION_NAME,   // char[]: text that is safe as a topic level and as part of a value's path
    OPTION_PATH,   // char[]: text; a relative path starts from the configuration file's folder
    OPTION_GROUP,  // a struct described by `table`
    OPTION_INLINE, // the same, with its keys among those of the enclosing group
    OPTION_LIST, // struct { int count; T items[]; }, each item described by `item`: min, max count
    OPTION_MAP,  // the same, written as a group: each T starts with its key, a char[NAME_SIZE]
};

struct option_level {
    double number; // 0 with a path
    char path[OPTION_TEXT_SIZE];
};

struct option_spec {
    const char *name;
    enum option_type type;
    // If not 0, a bit for each value of the table's first OPTION_CHOICE with which this key is
    // allowed.
    unsigned variants;
    size_t offset;
    size_t size;
    const char *help; // one short sentence

    // The default of a number, bool or choice. One outside min..max (0, -1, NAN) means "not given".
    double initial;
    const char *text;
    const char *const *choices; // ends with NULL
    double min, max;
    bool odd;
    bool required;
    bool secret;     // never printed or quoted in a message
    bool in_seconds; // so the page also takes it in minutes and hours
    bool on_page;    // the page may set this key of a top-level group; see config/page_keys.h

    // The page edits each top-level list of groups that have a `name`. These say how such items
    // refer to each other, so that a reference follows when the page renames what it refers to.
    bool is_value_path;    // the text is a value's path, as that of an OPTION_LEVEL always is
    bool selects;          // it is one of a list of patterns; a deleted item just leaves that list
    const char *refers_to; // the text is the name of an item in the list with this key
    // Of an item: its values have the paths GROUP.NAME.*. If NULL, the group is the list's key.
    const char *value_group;
    const char *second_value_group; // if some of its values are in another group, or else NULL

    const struct option_table *table;
    // Describes the items of a list or map. It has no name, and its offset is within one item. A
    // list whose `initial` is -1 has a count of -1 until it is given.
    const struct option_spec *item;
    size_t items_offset;
    size_t item_size;
};

// What a table's own check objects to.
struct option_problem {
    char key[128]; // a libconfig path below the group, such as "taps" or "zones.[2].name"
    char message[512];
};

struct option_table {
    const struct option_spec *options;
    size_t count;
    // Checks what the ranges of single keys cannot express. It runs once all the group's keys are
    // read. May be NULL.
    bool (*check)(const void *settings, struct option_problem *problem);
};

// The start of an option whose key is the name of its member.
#define OPTION(owner, member, kind)                                                                \
    .name = #member, .type = OPTION_##kind, .offset = offsetof(owner, member),                     \
    .size = sizeof(((owner *)0)->member)

// The rest of a list or map option, whose member has the type `list`.
#define OPTION_ITEMS(list, item_option)                                                            \
    .item = (item_option), .items_offset = offsetof(list, items),                                  \
    .item_size = sizeof(((list *)0)->items[0]), .max = (int)COUNT_OF(((list *)0)->items)

// The key `title` of a named item. Its member is a char[OPTION_TITLE_SIZE].
#define OPTION_TITLE(owner)                                                                        \
    OPTION(owner, title, TEXT),                                                                    \
        .help = "The label that the page shows instead of its name. It can be any text."

#define OPTION_TABLE(array) .options = (array), .count = COUNT_OF(array)

// Whether text has only the characters of an OPTION_NAME, and at least one.
bool option_is_name(const char *text);

// Sets one member of `owner` to its default.
void option_reset(const struct option_spec *option, void *owner);
void option_table_reset(const struct option_table *table, void *settings);

// Returns false, so that a check can end with `return option_refuse(...)`.
bool option_refuse(struct option_problem *problem, const char *key, const char *format, ...)
    PRINTF_LIKE(3);
