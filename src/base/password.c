#include "base/password.h"

#include "base/file.h"

#include <errno.h>
#include <string.h>

#define UTF8_BOM "\xef\xbb\xbf"

// Strips everything but the password from `line`. Returns NULL, or what is wrong with the file.
static const char *trim(char *line, size_t size)
{
    if (memchr(line, '\0', size)) {
        return "is UTF-16 or binary; save it as UTF-8 text";
    }
    size_t start = 0;
    if (strncmp(line, UTF8_BOM, strlen(UTF8_BOM)) == 0) {
        start = strlen(UTF8_BOM);
    }
    const size_t length = strcspn(line + start, "\r\n");
    const char *rest = line + start + length;
    if (rest[strspn(rest, " \t\r\n")] != '\0') {
        return "has more than one line; put only the password in it";
    }
    if (length == 0) {
        return "is empty; put the password in it";
    }
    memmove(line, line + start, length);
    memset(line + length, 0, size - length);
    return NULL;
}

bool password_read(const char *path, char password[PASSWORD_SIZE], struct error *error)
{
    memset(password, 0, PASSWORD_SIZE);
    const ssize_t size = file_read(path, password, PASSWORD_SIZE - 1);
    if (size < 0 && errno != EFBIG) {
        return error_set(error, EX_CONFIG,
                         "cannot read the password file %s: %s; it must be a file that the "
                         "daemon's user can read",
                         path, strerror(errno));
    }
    const char *fault;
    if (size < 0) {
        fault = "is 4 KiB or more; put only the password in it";
    } else {
        fault = trim(password, size);
    }
    if (fault) {
        explicit_bzero(password, PASSWORD_SIZE);
        return error_set(error, EX_CONFIG, "the password file %s %s", path, fault);
    }
    return true;
}
