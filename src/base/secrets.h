// Keeps the passwords in addresses out of every error and every line of the log.
//
// A user may type an address where something else belongs, and any message may quote what was
// typed. So everything that is typed is passed to secrets_note() once, and every message passes
// through secrets_conceal(). Any thread may call either function.
#pragma once

#include <stddef.h>

// Remembers the text for as long as the process lasts, if it may hold a password.
void secrets_note(const char *text);
// Puts url_public() in place of each quotation of such a text, even one that is cut short.
// Allocates nothing.
void secrets_conceal(char *message, size_t size);
