#include "base/file.h"
#include "support/measure.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void a_file_is_replaced_and_read_whole(void **state)
{
    (void)state;
    char folder[] = "/tmp/camstat-file-XXXXXX";
    assert_non_null(mkdtemp(folder));
    assert_int_equal(chdir(folder), 0);
    assert_false(file_replace("a/b/data", "old", 3));
    assert_true(file_make_folders("a/b"));
    assert_true(file_replace("a/b/data", "older", 5));
    assert_true(file_replace("a/b/data", "new", 3));

    char buffer[3];
    assert_int_equal(file_read("a/b/data", buffer, 3), 3);
    assert_memory_equal(buffer, "new", 3);
    assert_int_equal(file_read("a/b/data", buffer, 2), -1);
    assert_int_equal(errno, EFBIG);
    // The folders go only if no draft was left in them.
    assert_int_equal(unlink("a/b/data") | rmdir("a/b") | rmdir("a") | rmdir(folder), 0);
}

static void a_path_that_is_too_long_is_left_empty(void **state)
{
    (void)state;
    char folder[PATH_MAX - 2] = {0}, path[PATH_MAX];
    memset(folder, 'a', sizeof folder - 1);
    assert_int_equal(strlen(file_path_in(folder, "b", path)), PATH_MAX - 1);
    assert_string_equal(file_path_in(folder, "bc", path), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_is_replaced_and_read_whole),
        cmocka_unit_test(a_path_that_is_too_long_is_left_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
