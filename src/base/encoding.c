#include "base/encoding.h"

#include <iconv.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

// Fills `text`, which has room for twice `size`. False if the bytes are not text.
static bool decode(const char *bytes, size_t size, char *text)
{
    if (size < 2 || (memcmp(bytes, "\xff\xfe", 2) != 0 && memcmp(bytes, "\xfe\xff", 2) != 0)) {
        return strnlen(memcpy(text, bytes, size), size) == size;
    }
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (converter == (iconv_t)-1) { // NOLINT(performance-no-int-to-ptr): how iconv fails
        return false;
    }
    char *end = text;
    size_t room = 2 * size;
    const bool converted = iconv(converter, (char **)&bytes, &size, &end, &room) != (size_t)-1;
    iconv_close(converter);
    return converted && text + strlen(text) == end;
}

char *encoding_to_utf8(const char *bytes, size_t size)
{
    static const char mark[] = "\xef\xbb\xbf";
    size_t skipped = 0;
    if (size >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0) {
        skipped = strlen(mark);
    }
    char *text = calloc(2 * size + 1, 1);
    if (text && !decode(bytes + skipped, size - skipped, text)) {
        free(text);
        return NULL;
    }
    return text;
}
