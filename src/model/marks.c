#include "model/marks.h"

#include <stdarg.h>
#include <stdio.h>

void marks_add(struct marks *marks, struct mark mark)
{
    if (marks->count < MAX_MARKS) {
        marks->items[marks->count++] = mark;
    }
}

void marks_add_text(struct marks *marks, struct mark mark, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(mark.text, sizeof mark.text, format, arguments);
    va_end(arguments);
    marks_add(marks, mark);
}
