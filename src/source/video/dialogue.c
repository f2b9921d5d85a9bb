#include "source/video/dialogue.h"

#include "base/url.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-"

// What follows `start` and any spaces, or NULL if the text starts otherwise.
static const char *after(const char *text, const char *start)
{
    if (strncasecmp(text, start, strlen(start)) != 0) {
        return NULL;
    }
    text += strlen(start);
    return text + strspn(text, " \t");
}

static enum challenge read_challenge(const char *offer, char *name, size_t size)
{
    const bool digest = after(offer, "Digest ");
    const char *named = offer;
    if (digest) {
        const char *algorithm = strcasestr(offer, "algorithm=");
        named = algorithm ? algorithm + strlen("algorithm=") : "MD5";
        named += strspn(named, "\"");
    }
    snprintf(name, size, "%.*s", (int)strspn(named, NAME_LETTERS), named);
    if (!digest) {
        return after(offer, "Basic ") ? CHALLENGE_BASIC : CHALLENGE_OTHER;
    }
    const bool md5 = strcmp(name, "MD5") == 0 || strcmp(name, "MD5-sess") == 0;
    return md5 ? CHALLENGE_MD5_DIGEST : CHALLENGE_OTHER_DIGEST;
}

static bool note_challenge(struct dialogue *dialogue, const char *offer)
{
    char name[sizeof dialogue->challenge_name];
    const enum challenge challenge = read_challenge(offer, name, sizeof name);
    if (!dialogue->answer_challenges || challenge > dialogue->challenge) {
        dialogue->challenge = challenge;
        snprintf(dialogue->challenge_name, sizeof dialogue->challenge_name, "%s", name);
    }
    dialogue->answer_challenges = true;
    return challenge != CHALLENGE_OTHER_DIGEST || dialogue->challenge != CHALLENGE_MD5_DIGEST;
}

bool dialogue_hear(struct dialogue *dialogue, const char *line)
{
    line += strspn(line, " \t");
    if (after(line, "HTTP/") || after(line, "RTSP/")) {
        dialogue->status = (int)strtol(line + strcspn(line, " \t"), NULL, 10);
        dialogue->answer_challenges = false;
    }
    const char *location = after(line, "Location:");
    if (location && dialogue->status / 100 == 3 && (url_is(location) || after(location, "//"))) {
        snprintf(dialogue->redirect, sizeof dialogue->redirect, "%s", location);
    }
    const char *offer = after(line, "WWW-Authenticate:");
    if (!offer) {
        return true;
    }
    return note_challenge(dialogue, offer);
}

bool dialogue_is_answerable(const struct dialogue *dialogue)
{
    return dialogue->challenge != CHALLENGE_OTHER && dialogue->challenge != CHALLENGE_OTHER_DIGEST;
}
