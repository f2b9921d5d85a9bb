#include "config/normalize.h"

#include "base/util.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_DEPTH = 16 };

// Byte-order marks and the spaces that come with text pasted from a web page count as blanks.
static const char *const blanks[] = {" ", "\t", "\f", "\u00a0", "\u200b", "\u202f", "\ufeff", NULL};
static const char *const line_ends[] = {"\r\n", "\n", "\r", NULL};
static const char *const any_quote[] = {"\"", "\u201c", "\u201d", "\u201e", NULL};
static const char *const plain_quote[] = {"\"", NULL};
static const char *const minus_signs[] = {"\u2212", "\u2013", NULL};

struct tidier {
    const char *at;
    int line;
    FILE *out;
    struct tidy_fault *fault;
};

static bool refuse_at(struct tidier *tidier, int line, const char *cause)
{
    *tidier->fault = (struct tidy_fault){line, cause};
    return false;
}

static bool refuse(struct tidier *tidier, const char *cause)
{
    return refuse_at(tidier, tidier->line, cause);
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

static bool take_any(struct tidier *tidier, const char *const *spellings)
{
    const size_t length = match(tidier->at, spellings);
    tidier->at += length;
    return length > 0;
}

static bool take(struct tidier *tidier, const char *spelling)
{
    return take_any(tidier, (const char *const[]){spelling, NULL});
}

static bool take_line_end(struct tidier *tidier)
{
    if (!take_any(tidier, line_ends)) {
        return false;
    }
    tidier->line++;
    fputc('\n', tidier->out);
    return true;
}

static bool skip_block_comment(struct tidier *tidier)
{
    const int line = tidier->line;
    while (!take(tidier, "*/")) {
        // The end of a later comment must not pass for the end of this one.
        const bool another = tidier->line > line && isspace((unsigned char)tidier->at[-1]) &&
                             strncmp(tidier->at, "/*", 2) == 0;
        if (!*tidier->at || another) {
            return refuse_at(tidier, line, "this /* comment is never closed; end it with */");
        }
        tidier->at += !take_line_end(tidier);
    }
    return true;
}

static bool skip_space(struct tidier *tidier)
{
    for (;;) {
        if (take(tidier, "#") || take(tidier, "//")) {
            tidier->at += strcspn(tidier->at, "\r\n");
        } else if (take(tidier, "/*")) {
            if (!skip_block_comment(tidier)) {
                return false;
            }
        } else if (!take_any(tidier, blanks) && !take_line_end(tidier)) {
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

static bool copy_quoted(struct tidier *tidier)
{
    // Curly quotes are ordinary characters within plain ones.
    const char *const *closing = *tidier->at == '"' ? plain_quote : any_quote;
    take_any(tidier, any_quote);
    fputc('"', tidier->out);
    while (!take_any(tidier, closing)) {
        if (!*tidier->at || match(tidier->at, line_ends)) {
            return refuse(tidier, "a quote is not closed on this line; add the missing \"");
        }
        if (strncasecmp(tidier->at, "\\x00", 4) == 0) {
            return refuse(tidier, "text cannot hold \\x00");
        }
        const bool escape = tidier->at[0] == '\\' && tidier->at[1] && strchr("\\\"", tidier->at[1]);
        tidier->at += fwrite(tidier->at, 1, escape ? 2 : 1, tidier->out);
        if (ferror(tidier->out)) {
            return refuse(tidier, "memory is short");
        }
    }
    fputc('"', tidier->out);
    return true;
}

// A setting's text may come in several quoted parts. In a list, that is a forgotten comma.
static bool copy_text(struct tidier *tidier, bool in_list)
{
    do {
        if (!copy_quoted(tidier) || !skip_space(tidier)) {
            return false;
        }
    } while (!in_list && match(tidier->at, any_quote));
    return true;
}

static bool copy_number(struct tidier *tidier, bool in_list)
{
    const double sign = take_any(tidier, minus_signs) ? -1 : 1;
    char *end = NULL;
    const double number = sign * strtod(tidier->at, &end);
    const bool parsed = end > tidier->at;
    tidier->at = end + strspn(end, "L");
    if (!parsed || word_length(tidier->at) > 0 || (*tidier->at && strchr(".:%", *tidier->at))) {
        return refuse(tidier, "this is not a number; write a number without a unit, and text "
                              "in \"double quotes\"");
    }
    if (!isfinite(number)) {
        return refuse(tidier, "this number is too large");
    }
    if (!in_list && tidier->at[0] == ',' && isdigit((unsigned char)tidier->at[1])) {
        return refuse(tidier, "a number cannot hold a comma; use a decimal point, as in 1.5, "
                              "and no thousands separator");
    }
    fprintf(tidier->out, "%.17e", number);
    return true;
}

static bool copy_value(struct tidier *tidier, int depth, bool in_list);

// The opening bracket has been taken.
static bool copy_list(struct tidier *tidier, int depth, const char *closing)
{
    const int line = tidier->line;
    bool separated = true;
    fputc('(', tidier->out);
    for (int count = 0; skip_space(tidier); count++) {
        if (take(tidier, closing)) {
            fputc(')', tidier->out);
            return true;
        }
        if (!*tidier->at) {
            return refuse_at(tidier, line, "the list that starts here is never closed");
        }
        if (!separated) {
            return refuse(tidier, *closing == ')' ? "expected a comma, or ) to end the list"
                                                  : "expected a comma, or ] to end the list");
        }
        fputs(count > 0 ? "," : "", tidier->out);
        if (!copy_value(tidier, depth, true) || !skip_space(tidier)) {
            return false;
        }
        separated = take(tidier, ",");
    }
    return false;
}

static bool copy_setting(struct tidier *tidier, int depth)
{
    const int line = tidier->line;
    const size_t length = word_length(tidier->at);
    if (take(tidier, "@include")) {
        return refuse(tidier, "@include is not supported; keep the settings in one file, and "
                              "use --set for what differs");
    }
    if (*tidier->at && strchr("})]", *tidier->at)) {
        return refuse(tidier, "this bracket matches none that is open");
    }
    if (!isalpha((unsigned char)*tidier->at)) {
        return refuse(tidier,
                      "expected a setting, as in key = value; or group = { key = value; };");
    }
    fprintf(tidier->out, " %.*s=", (int)length, tidier->at);
    tidier->at += length;
    if (*tidier->at == '.') {
        return refuse(tidier, "a key cannot hold a dot; write group = { key = value; };");
    }
    if (!skip_space(tidier)) {
        return false;
    }
    if (!take(tidier, "=") && !take(tidier, ":")) {
        return refuse_at(tidier, line, "expected = after the key");
    }
    if (!skip_space(tidier) || !copy_value(tidier, depth, false)) {
        return false;
    }
    fputc(';', tidier->out);
    return true;
}

// The settings of a group whose brace has been taken or, at depth 0, of the whole text.
static bool copy_settings(struct tidier *tidier, int depth)
{
    const int line = tidier->line;
    while (skip_space(tidier)) {
        if (!*tidier->at) {
            return depth == 0 ||
                   refuse_at(tidier, line, "the group that starts here is never closed; add }");
        }
        if (depth > 0 && take(tidier, "}")) {
            fputc('}', tidier->out);
            return true;
        }
        if (!take(tidier, ";") && !take(tidier, ",") && !copy_setting(tidier, depth)) {
            return false;
        }
    }
    return false;
}

static bool copy_switch(struct tidier *tidier, const char *word)
{
    const size_t length = strlen(word);
    if (word_length(tidier->at) != length || strncasecmp(tidier->at, word, length) != 0) {
        return false;
    }
    tidier->at += length;
    fputs(word, tidier->out);
    return true;
}

static bool copy_value(struct tidier *tidier, int depth, bool in_list)
{
    if (depth == MAX_DEPTH) {
        return refuse(tidier, "brackets are nested too deeply");
    }
    if (take(tidier, "{")) {
        fputc('{', tidier->out);
        return copy_settings(tidier, depth + 1);
    }
    if (take(tidier, "(")) {
        return copy_list(tidier, depth + 1, ")");
    }
    if (take(tidier, "[")) {
        return copy_list(tidier, depth + 1, "]");
    }
    if (match(tidier->at, any_quote)) {
        return copy_text(tidier, in_list);
    }
    if (!*tidier->at || strchr(";,})]", *tidier->at)) {
        return refuse(tidier, "a value is missing");
    }
    if (strchr("0123456789+-.", *tidier->at) || match(tidier->at, minus_signs)) {
        return copy_number(tidier, in_list);
    }
    return copy_switch(tidier, "true") || copy_switch(tidier, "false") ||
           refuse(tidier, "expected a number, true, false, or text in \"double quotes\"");
}

bool tidy_text(const char *text, FILE *out, struct tidy_fault *fault)
{
    return copy_settings(&(struct tidier){text, 1, out, fault}, 0);
}
