// For suggesting what a mistyped name was meant to be.
#pragma once

// The fewest characters to insert, delete or replace. Only the first 255 of each string count.
int spelling_distance(const char *a, const char *b);
