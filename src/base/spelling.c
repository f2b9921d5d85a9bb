#include "base/spelling.h"

#include "base/util.h"

#include <string.h>

enum { LONGEST = 255 };

// Levenshtein's table, one row at a time.
int spelling_distance(const char *a, const char *b)
{
    const int length = (int)strnlen(b, LONGEST);
    int row[LONGEST + 1];
    for (int j = 0; j <= length; j++) {
        row[j] = j;
    }
    for (int i = 0; i < LONGEST && a[i]; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            const int replaced = diagonal + (a[i] != b[j - 1]);
            diagonal = row[j];
            row[j] = MIN(replaced, 1 + MIN(row[j], row[j - 1]));
        }
    }
    return row[length];
}
