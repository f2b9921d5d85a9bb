#include "base/password.h"

#include "base/file.h"
#include "support/scratch.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

static char password[PASSWORD_SIZE];
static struct error error;

static bool read_from(const char *bytes, size_t size)
{
    const char *path = scratch_path("pass");
    assert_true(file_replace(path, bytes, size));
    return password_read(path, password, &error);
}

static void any_editor_gives_the_same_password(void **state)
{
    (void)state;
    const char *const files[] = {" pä ss ", " pä ss \n", " pä ss \r\n", " pä ss \n \n\n",
                                 "\xef\xbb\xbf pä ss \r\n"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_true(read_from(files[i], strlen(files[i])));
        assert_string_equal(password, " pä ss ");
    }
}

static void assert_refused(const char *bytes, size_t size, const char *cause)
{
    assert_false(read_from(bytes, size));
    assert_int_equal(error.code, EX_CONFIG);
    assert_non_null(strstr(error.message, cause));
    assert_null(strstr(error.message, "secret"));
    assert_string_equal(password, "");
}

static void a_doubtful_file_is_refused_and_not_quoted(void **state)
{
    (void)state;
    static const char long_file[PASSWORD_SIZE] = "secret";
    assert_refused("", 0, "empty");
    assert_refused("\xef\xbb\xbf\r\n", 5, "empty");
    assert_refused("user\nsecret\n", 12, "more than one line");
    assert_refused("\xff\xfes\0e\0", 6, "UTF-16");
    assert_refused(long_file, sizeof long_file, "4 KiB");
    assert_false(password_read(scratch_path("absent"), password, &error));
    assert_non_null(strstr(error.message, "No such file"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_editor_gives_the_same_password),
        cmocka_unit_test(a_doubtful_file_is_refused_and_not_quoted),
    };
    scratch_make();
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    scratch_remove();
    return failures;
}
