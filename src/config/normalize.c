#include "config/normalize.h"

#include "base/util.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_DEPTH = 16 }; // levels of nested brackets

// Byte-order marks and the spaces that come with text pasted from a web page count as blanks.
static const char *const blanks[] = {" ", "\t", "\f", "\u00a0", "\u200b", "\u202f", "\ufeff", NULL};
static const char *const line_ends[] = {"\r\n", "\n", "\r", NULL};
static const char *const any_quote[] = {"\"", "\u201c", "\u201d", "\u201e", NULL};
static const char *const plain_quote[] = {"\"", NULL};
static const char *const minus_signs[] = {"\u2212", "\u2013", NULL};

struct normalizer {
    const char *at;
    int line;
    FILE *out;
    struct syntax_fault *fault;
};

static bool refuse_at(struct normalizer *normalizer, int line, const char *cause)
{
    *normalizer->fault = (struct syntax_fault){line, cause};
    return false;
}

static bool refuse(struct normalizer *normalizer, const char *cause)
{
    return refuse_at(normalizer, normalizer->line, cause);
}

// The length of the spelling that `text` starts with, or 0.
static size_t match(const char *text, const char *const *spellings)
{
    for (; *spellings; spellings++) {
        if (strncmp(text, *spellings, strlen(*spellings)) == 0) {
            return strlen(*spellings);
        }
    }
    return 0;
}

static bool take_any(struct normalizer *normalizer, const char *const *spellings)
{
    const size_t length = match(normalizer->at, spellings);
    normalizer->at += length;
    return length > 0;
}

static bool take(struct normalizer *normalizer, const char *spelling)
{
    return take_any(normalizer, (const char *const[]){spelling, NULL});
}

static bool take_line_end(struct normalizer *normalizer)
{
    if (!take_any(normalizer, line_ends)) {
        return false;
    }
    normalizer->line++;
    fputc('\n', normalizer->out);
    return true;
}

static bool skip_block_comment(struct normalizer *normalizer)
{
    const int line = normalizer->line;
    while (!take(normalizer, "*/")) {
        // If another comment starts on a later line, this one was left open, and must not be closed
        // by the end of that one.
        const bool another = normalizer->line > line &&
                             isspace((unsigned char)normalizer->at[-1]) &&
                             strncmp(normalizer->at, "/*", 2) == 0;
        if (!*normalizer->at || another) {
            return refuse_at(normalizer, line, "this /* comment is never closed; end it with */");
        }
        if (!take_line_end(normalizer)) {
            normalizer->at++;
        }
    }
    return true;
}

static bool skip_space(struct normalizer *normalizer)
{
    for (;;) {
        if (take(normalizer, "#") || take(normalizer, "//")) {
            normalizer->at += strcspn(normalizer->at, "\r\n");
        } else if (take(normalizer, "/*")) {
            if (!skip_block_comment(normalizer)) {
                return false;
            }
        } else if (!take_any(normalizer, blanks) && !take_line_end(normalizer)) {
            return true;
        }
    }
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '-') {
        length++;
    }
    return length;
}

static bool copy_quoted(struct normalizer *normalizer)
{
    // Curly quotes are ordinary characters within plain ones.
    const char *const *closing = *normalizer->at == '"' ? plain_quote : any_quote;
    take_any(normalizer, any_quote);
    fputc('"', normalizer->out);
    while (!take_any(normalizer, closing)) {
        if (!*normalizer->at || match(normalizer->at, line_ends)) {
            return refuse(normalizer, "a quote is not closed on this line; add the missing \"");
        }
        if (strncasecmp(normalizer->at, "\\x00", 4) == 0) {
            return refuse(normalizer, "text cannot hold \\x00");
        }
        const bool escape =
            normalizer->at[0] == '\\' && normalizer->at[1] && strchr("\\\"", normalizer->at[1]);
        normalizer->at += fwrite(normalizer->at, 1, escape ? 2 : 1, normalizer->out);
        if (ferror(normalizer->out)) {
            return refuse(normalizer, "memory is short");
        }
    }
    fputc('"', normalizer->out);
    return true;
}

// Adjacent quoted strings are joined into one value, except in a list, where they mean that a comma
// was forgotten.
static bool copy_text(struct normalizer *normalizer, bool in_list)
{
    do {
        if (!copy_quoted(normalizer) || !skip_space(normalizer)) {
            return false;
        }
    } while (!in_list && match(normalizer->at, any_quote));
    return true;
}

static bool copy_number(struct normalizer *normalizer, bool in_list)
{
    const double sign = take_any(normalizer, minus_signs) ? -1 : 1;
    char *end = NULL;
    const double number = sign * strtod(normalizer->at, &end);
    const bool parsed = end > normalizer->at;
    normalizer->at = end + strspn(end, "L");
    if (!parsed || word_length(normalizer->at) > 0 ||
        (*normalizer->at && strchr(".:%", *normalizer->at))) {
        return refuse(normalizer, "this is not a number; write a number without a unit, and text "
                                  "in \"double quotes\"");
    }
    if (!isfinite(number)) {
        return refuse(normalizer, "this number is too large");
    }
    if (!in_list && normalizer->at[0] == ',' && isdigit((unsigned char)normalizer->at[1])) {
        return refuse(normalizer, "a number cannot hold a comma; use a decimal point, as in 1.5, "
                                  "and no thousands separator");
    }
    fprintf(normalizer->out, "%.17e", number);
    return true;
}

static bool copy_value(struct normalizer *normalizer, int depth, bool in_list);

// The opening bracket has been taken.
static bool copy_list(struct normalizer *normalizer, int depth, const char *closing)
{
    const int line = normalizer->line;
    bool separated = true;
    fputc('(', normalizer->out);
    for (int count = 0; skip_space(normalizer); count++) {
        if (take(normalizer, closing)) {
            fputc(')', normalizer->out);
            return true;
        }
        if (!*normalizer->at) {
            return refuse_at(normalizer, line, "the list that starts here is never closed");
        }
        if (!separated && *closing == ')') {
            return refuse(normalizer, "expected a comma, or ) to end the list");
        }
        if (!separated) {
            return refuse(normalizer, "expected a comma, or ] to end the list");
        }
        if (count > 0) {
            fputc(',', normalizer->out);
        }
        if (!copy_value(normalizer, depth, true) || !skip_space(normalizer)) {
            return false;
        }
        separated = take(normalizer, ",");
    }
    return false;
}

static bool copy_setting(struct normalizer *normalizer, int depth)
{
    const int line = normalizer->line;
    const size_t length = word_length(normalizer->at);
    if (take(normalizer, "@include")) {
        return refuse(normalizer, "@include is not supported; keep the settings in one file, and "
                                  "use --set for what differs");
    }
    if (*normalizer->at && strchr("})]", *normalizer->at)) {
        return refuse(normalizer, "this bracket matches none that is open");
    }
    if (!isalpha((unsigned char)*normalizer->at)) {
        return refuse(normalizer,
                      "expected a setting, as in key = value; or group = { key = value; };");
    }
    fprintf(normalizer->out, " %.*s=", (int)length, normalizer->at);
    normalizer->at += length;
    if (*normalizer->at == '.') {
        return refuse(normalizer, "a key cannot hold a dot; write group = { key = value; };");
    }
    if (!skip_space(normalizer)) {
        return false;
    }
    if (!take(normalizer, "=") && !take(normalizer, ":")) {
        return refuse_at(normalizer, line, "expected = after the key");
    }
    if (!skip_space(normalizer) || !copy_value(normalizer, depth, false)) {
        return false;
    }
    fputc(';', normalizer->out);
    return true;
}

// The settings of a group whose brace has been taken or, at depth 0, of the whole text.
static bool copy_settings(struct normalizer *normalizer, int depth)
{
    const int line = normalizer->line;
    for (int keys = 0; skip_space(normalizer);) {
        if (!*normalizer->at) {
            if (depth > 0) {
                return refuse_at(normalizer, line,
                                 "the group that starts here is never closed; add }");
            }
            return true;
        }
        if (depth > 0 && take(normalizer, "}")) {
            fputc('}', normalizer->out);
            return true;
        }
        if (take(normalizer, ";") || take(normalizer, ",")) {
            continue;
        }
        if (++keys > NORMALIZE_MAX_KEYS) {
            return refuse(normalizer, "a group has at most 256 keys; check that this is camstat's "
                                      "configuration");
        }
        if (!copy_setting(normalizer, depth)) {
            return false;
        }
    }
    return false;
}

static bool copy_boolean(struct normalizer *normalizer, const char *word)
{
    const size_t length = strlen(word);
    if (word_length(normalizer->at) != length || strncasecmp(normalizer->at, word, length) != 0) {
        return false;
    }
    normalizer->at += length;
    fputs(word, normalizer->out);
    return true;
}

static bool copy_value(struct normalizer *normalizer, int depth, bool in_list)
{
    if (depth == MAX_DEPTH) {
        return refuse(normalizer, "brackets are nested too deeply");
    }
    if (take(normalizer, "{")) {
        fputc('{', normalizer->out);
        return copy_settings(normalizer, depth + 1);
    }
    if (take(normalizer, "(")) {
        return copy_list(normalizer, depth + 1, ")");
    }
    if (take(normalizer, "[")) {
        return copy_list(normalizer, depth + 1, "]");
    }
    if (match(normalizer->at, any_quote)) {
        return copy_text(normalizer, in_list);
    }
    if (!*normalizer->at || strchr(";,})]", *normalizer->at)) {
        return refuse(normalizer, "a value is missing");
    }
    if (strchr("0123456789+-.", *normalizer->at) || match(normalizer->at, minus_signs)) {
        return copy_number(normalizer, in_list);
    }
    if (copy_boolean(normalizer, "true") || copy_boolean(normalizer, "false")) {
        return true;
    }
    return refuse(normalizer, "expected a number, true, false, or text in \"double quotes\"");
}

bool normalize_text(const char *text, FILE *out, struct syntax_fault *fault)
{
    return copy_settings(&(struct normalizer){text, 1, out, fault}, 0);
}
