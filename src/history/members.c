#include "history/members.h"

#include <ctype.h>
#include <string.h>

// `place` is at an opening quote. Ends the text at the closing one, and returns what follows it, or
// NULL.
static char *take_quoted(char *place, const char **text)
{
    if (*place != '"') {
        return NULL;
    }
    *text = ++place;
    while (*place != '"') {
        if (*place == '\\' || (unsigned char)*place < ' ') {
            return NULL;
        }
        place++;
    }
    *place = '\0';
    return place + 1;
}

// Returns what follows the member, or NULL.
static char *take_member(char *place, struct event_member *member)
{
    *member = (struct event_member){0};
    place = take_quoted(place, &member->key);
    if (!place || *place++ != ':') {
        return NULL;
    }
    if (*place == '"') {
        member->is_text = true;
        return take_quoted(place, &member->value);
    }
    if (*place == '-' || isdigit((unsigned char)*place)) {
        member->value = place;
        while (isdigit((unsigned char)*place) || (*place && strchr("+-.e", *place))) {
            place++;
        }
        return place;
    }
    if (strncmp(place, "null", strlen("null")) == 0) {
        return place + strlen("null");
    }
    return NULL;
}

void members_split(struct event_members *members, const char *text, size_t size)
{
    size = MIN(size, sizeof members->text - 1);
    memcpy(members->text, text, size);
    members->text[size] = '\0';
    members->count = 0;

    char *place = members->text;
    bool more = *place == ',';
    while (more && members->count < MEMBERS_MAX_COUNT) {
        place = take_member(place + 1, &members->items[members->count]);
        if (!place || (*place != ',' && *place != '}')) {
            return;
        }
        more = *place == ',';
        *place = '\0'; // it ends a number
        members->count++;
    }
}

// Whether the `length` bytes of a part are a word with an ending.
static bool spells(const char *part, size_t length, const char *word, const char *ending)
{
    const size_t stem = strlen(word);
    return length == stem + strlen(ending) && memcmp(part, word, stem) == 0 &&
           memcmp(part + stem, ending, length - stem) == 0;
}

static bool is_value(const struct event_member *member, const char *part, size_t length)
{
    return member->is_text && spells(part, length, member->value, "");
}

static bool is_plural_of_a_key(const struct event_members *members, const char *part, size_t length)
{
    for (int i = 0; i < members->count; i++) {
        const char *key = members->items[i].key;
        if (spells(part, length, key, "s") || spells(part, length, key, "es")) {
            return true;
        }
    }
    return false;
}

// A path is a group, such as "lines", then a subject, then details. The subject is the first
// member. It is held apart from the details, since a line may be called "car" or "in".
static bool fits_place(const struct event_members *members, int place, const char *part,
                       size_t length)
{
    if (spells(part, length, "*", "")) {
        return true;
    }
    if (place == 0) {
        return is_plural_of_a_key(members, part, length);
    }
    if (place == 1) {
        return members->count > 0 && is_value(&members->items[0], part, length);
    }
    for (int i = 1; i < members->count; i++) {
        if (is_value(&members->items[i], part, length)) {
            return true;
        }
    }
    return is_plural_of_a_key(members, part, length);
}

bool members_match(const struct event_members *members, const char *path)
{
    // The group may be left out.
    int place = fits_place(members, 0, path, strcspn(path, ".")) ? 0 : 1;
    for (;; place++) {
        const size_t length = strcspn(path, ".");
        if (!fits_place(members, place, path, length)) {
            return false;
        }
        if (!path[length]) {
            return true;
        }
        path += length + 1;
    }
}
