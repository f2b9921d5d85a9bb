// Rewrites a configuration, as people really save and type it, into the subset of the syntax that
// libconfig reads correctly. Line numbers are preserved. Every number becomes a float, and every
// array a list.
//
// It builds no tree: libconfig does. But it must follow the brackets, and know a key from a value,
// since libconfig by itself gives wrong answers that its tree no longer shows:
// - It joins ("a" "b") into one item, where a comma was forgotten.
// - It ignores all that follows an unclosed /*.
// - Version 1.5 reads 4294967936 as 640, and version 1.7 reads 010 as 8.
// It also refuses [0, 0.5], can exit on an @include, and calls nearly every mistake "syntax error".
// Version 1.5 refuses a trailing comma, and leaks memory for each string that is out of place.
#pragma once

#include <stdbool.h>
#include <stdio.h>

// libconfig's parsing time grows with the square of the number of keys in a group.
enum { NORMALIZE_MAX_KEYS = 256 };

// The cause never quotes the text, which may hold a secret.
struct syntax_fault {
    int line;
    const char *cause;
};

// `text` is UTF-8, or close to it, and ends at its first NUL.
bool normalize_text(const char *text, FILE *out, struct syntax_fault *fault);
