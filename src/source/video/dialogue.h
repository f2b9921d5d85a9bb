// Parses the response headers of an HTTP or RTSP camera, to learn what FFmpeg's error codes leave
// out: which kind of authentication was asked for, and where a redirect led.
#pragma once

#include "base/option.h"

// Kinds of authentication, from the least preferred to the most.
enum challenge {
    CHALLENGE_NONE,
    CHALLENGE_OTHER, // such as NTLM
    CHALLENGE_BASIC,
    CHALLENGE_OTHER_DIGEST, // such as SHA-256
    CHALLENGE_MD5_DIGEST,
};

// A zeroed dialogue has not begun.
struct dialogue {
    int status;               // of the latest answer
    bool answer_challenges;   // that answer has asked for a login
    enum challenge challenge; // the best in the latest answer that had any
    char challenge_name[16];  // its algorithm or scheme, fit to show
    // The latest redirect that named a host. A relative redirect keeps the address's host and
    // login.
    char redirect[2 * OPTION_PATH_SIZE];
};

// Takes one line, without its line break. Returns false if it offers a digest that FFmpeg cannot
// answer after one that it can. FFmpeg must not act on such a line, since it takes the last offer.
bool dialogue_hear(struct dialogue *dialogue, const char *line);
// Whether the login that was asked for, if any, is of a kind that FFmpeg can give.
bool dialogue_is_answerable(const struct dialogue *dialogue);
