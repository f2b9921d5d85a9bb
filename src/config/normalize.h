// Rewrites text as people save and type it into the narrow form that libconfig reads faithfully,
// line for line: every number becomes a float and every array a list.
//
// libconfig 1.5 wraps large integers, refuses [0, 0.5], joins the strings around a missing comma,
// ignores all that follows an unclosed comment or quote, and can exit on an @include.
#pragma once

#include <stdbool.h>
#include <stdio.h>

// libconfig takes a time that grows with the square of a group's keys.
enum { NORMALIZE_MAX_KEYS = 256 };

// The cause never quotes the text, which may hold a secret.
struct syntax_fault {
    int line;
    const char *cause;
};

// `text` is UTF-8, or close to it, and ends at its first NUL.
bool normalize_text(const char *text, FILE *out, struct syntax_fault *fault);
