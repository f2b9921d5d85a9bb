#include "base/option.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool option_is_name(const char *text)
{
    for (const char *c = text; *c; c++) {
        if (!isalnum((unsigned char)*c) && *c != '_' && *c != '-') {
            return false;
        }
    }
    return *text != '\0';
}

// Zeroes memory, but writes only the pieces that are not zero already. Most of a long list is never
// used, and a page that is only read takes no memory.
static void clear(char *bytes, size_t size)
{
    static const char zeros[4 * KIB];
    for (size_t at = 0; at < size; at += sizeof zeros) {
        const size_t length = MIN(sizeof zeros, size - at);
        if (memcmp(bytes + at, zeros, length) != 0) {
            memset(bytes + at, 0, length);
        }
    }
}

void option_reset(const struct option_spec *option, void *owner)
{
    void *member = (char *)owner + option->offset;
    clear(member, option->size);
    switch (option->type) {
    case OPTION_BOOL:
        *(bool *)member = option->initial != 0;
        break;
    case OPTION_INT:
    case OPTION_CHOICE:
    case OPTION_LIST:
    case OPTION_MAP:
        *(int *)member = (int)option->initial;
        break;
    case OPTION_REAL:
    case OPTION_LEVEL:
        *(double *)member = option->initial;
        break;
    case OPTION_PAIR:
        ((int *)member)[0] = ((int *)member)[1] = (int)option->initial;
        break;
    case OPTION_TEXT:
    case OPTION_NAME:
    case OPTION_PATH:
        snprintf(member, option->size, "%s", option->text ? option->text : "");
        break;
    case OPTION_GROUP:
    case OPTION_INLINE:
        option_table_reset(option->table, member);
        break;
    }
}

void option_table_reset(const struct option_table *table, void *settings)
{
    for (size_t i = 0; i < table->count; i++) {
        option_reset(&table->options[i], settings);
    }
}

bool option_refuse(struct option_problem *problem, const char *key, const char *format, ...)
{
    snprintf(problem->key, sizeof problem->key, "%s", key);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem->message, sizeof problem->message, format, arguments);
    va_end(arguments);
    return false;
}
