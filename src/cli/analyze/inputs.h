// The inputs of `camstat analyze`: its operands, with each folder replaced by the files in it.
#pragma once

#include "base/error.h"

struct input_list {
    char **paths;
    int count;
};

// Call input_list_free() whatever the result.
bool input_list_make(struct input_list *list, char *const *operands, int operand_count,
                     struct error *error);
void input_list_free(struct input_list *list);

// What a file's name says that it holds.
enum media_kind { MEDIA_OTHER, MEDIA_JPEG, MEDIA_PICTURE, MEDIA_VIDEO };
enum media_kind media_kind_of(const char *path);
