#include "config/printer.h"

#include "base/url.h"
#include "config/describe.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { INDENT = 4 }; // spaces for each level

// The word that stands for a real's value, or NULL.
static const char *word_for(const struct option_spec *option, double real)
{
    for (int i = 0; option->choices && option->choices[i]; i++) {
        if (real == -1 - i) {
            return option->choices[i];
        }
    }
    return NULL;
}

static bool in_range(const struct option_spec *option, double number)
{
    return number >= option->min && number <= option->max;
}

static bool is_given(const struct option_spec *option, const void *member)
{
    switch (option->type) {
    case OPTION_INT:
    case OPTION_PAIR:
        return in_range(option, *(const int *)member);
    case OPTION_LIST:
    case OPTION_MAP:
        return in_range(option, *(const int *)member) &&
               (*(const int *)member > 0 || option->initial != 0);
    case OPTION_REAL:
    case OPTION_LEVEL:
        return in_range(option, *(const double *)member) ||
               word_for(option, *(const double *)member);
    case OPTION_CHOICE:
        return *(const int *)member >= 0;
    case OPTION_TEXT:
    case OPTION_NAME:
    case OPTION_PATH:
        return *(const char *)member || (option->text && *option->text);
    default:
        return true;
    }
}

void printer_put_string(const char *string, FILE *out)
{
    fputc('"', out);
    for (const unsigned char *c = (const unsigned char *)string; *c; c++) {
        if (iscntrl(*c)) {
            fprintf(out, "\\x%02x", *c);
        } else if (*c == '"' || *c == '\\') {
            fprintf(out, "\\%c", *c);
        } else {
            fputc(*c, out);
        }
    }
    fputc('"', out);
}

void printer_put_number(double number, FILE *out)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.15g", number);
    if (strtod(digits, NULL) != number) {
        snprintf(digits, sizeof digits, "%.17g", number);
    }
    fputs(digits, out);
}

static void put_real(const struct option_spec *option, double real, FILE *out)
{
    if (word_for(option, real)) {
        printer_put_string(word_for(option, real), out);
    } else {
        printer_put_number(real, out);
    }
}

static void put_level(const struct option_spec *option, const struct option_level *level, FILE *out)
{
    if (level->path[0]) {
        printer_put_string(level->path, out);
    } else {
        put_real(option, level->number, out);
    }
}

static void put_value(const struct option_spec *option, const void *owner, int depth, FILE *out);

static bool is_secret(const struct option_spec *option, const void *owner)
{
    if (option->secret || (option->item && option->item->secret)) {
        return true;
    }
    const char *text = (const char *)owner + option->offset;
    const bool is_address =
        option->type == OPTION_PATH || (option->type == OPTION_TEXT && url_is(text));
    return is_address && url_secret(text);
}

static void put_setting(const char *key, const struct option_spec *option, const void *owner,
                        int depth, FILE *out)
{
    if (is_secret(option, owner)) {
        fprintf(out, "%*s# %s is set, but not shown\n", depth * INDENT, "", key);
        return;
    }
    fprintf(out, "%*s%s = ", depth * INDENT, "", key);
    put_value(option, owner, depth, out);
    fputs(";\n", out);
}

static void put_settings(const struct option_table *table, const void *settings, int depth,
                         FILE *out)
{
    for (size_t i = 0; i < table->count; i++) {
        const struct option_spec *option = &table->options[i];
        const void *member = (const char *)settings + option->offset;
        if (option->type == OPTION_INLINE) {
            put_settings(option->table, member, depth, out);
        } else if (describe_applies(table, option, settings) && is_given(option, member)) {
            put_setting(option->name, option, settings, depth, out);
        }
    }
}

static void put_items(const struct option_spec *option, const void *list, int depth, FILE *out)
{
    for (int i = 0; i < *(const int *)list; i++) {
        const char *item = (const char *)list + option->items_offset + i * option->item_size;
        if (option->type == OPTION_MAP) {
            put_setting(item, option->item, item, depth + 1, out);
        } else {
            if (i > 0) {
                fputs(", ", out);
            }
            put_value(option->item, item, depth, out);
        }
    }
}

static void put_value(const struct option_spec *option, const void *owner, int depth, FILE *out)
{
    const void *member = (const char *)owner + option->offset;
    switch (option->type) {
    case OPTION_BOOL:
        fputs(*(const bool *)member ? "true" : "false", out);
        break;
    case OPTION_INT:
        fprintf(out, "%d", *(const int *)member);
        break;
    case OPTION_REAL:
        put_real(option, *(const double *)member, out);
        break;
    case OPTION_LEVEL:
        put_level(option, member, out);
        break;
    case OPTION_PAIR:
        fprintf(out, "[%d, %d]", ((const int *)member)[0], ((const int *)member)[1]);
        break;
    case OPTION_CHOICE:
        printer_put_string(option->choices[*(const int *)member], out);
        break;
    case OPTION_TEXT:
    case OPTION_NAME:
    case OPTION_PATH:
        printer_put_string(member, out);
        break;
    case OPTION_GROUP:
    case OPTION_INLINE:
        fputs("{\n", out);
        put_settings(option->table, member, depth + 1, out);
        fprintf(out, "%*s}", depth * INDENT, "");
        break;
    case OPTION_MAP:
        fputs("{\n", out);
        put_items(option, member, depth, out);
        fprintf(out, "%*s}", depth * INDENT, "");
        break;
    case OPTION_LIST:
        fputc('(', out);
        put_items(option, member, depth, out);
        fputc(')', out);
        break;
    }
}

void printer_write(const struct option_table *table, const void *settings, FILE *out)
{
    put_settings(table, settings, 0, out);
}
