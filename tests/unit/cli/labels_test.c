#include "base/text.h"
#include "cli/teach/labels.h"
#include "support/measure.h"

#include <string.h>

// Spells each row as "line:picture|name|value", or else the error.
static void expect_bytes(const char *bytes, size_t size, const char *expected)
{
    struct labels labels;
    struct error error = {0};
    char story[256];
    struct text text = text_over(story, sizeof story);
    const bool parsed = labels_parse(&labels, bytes, size, &error);
    for (int i = 0; i < labels.count; i++) {
        const struct label *label = &labels.items[i];
        text_printf(&text, "%s%d:%s|%s|%s", i ? " " : "", label->line, label->picture, label->name,
                    label->value);
    }
    labels_free(&labels);
    error.message[strcspn(error.message, ";")] = '\0';
    assert_string_equal(parsed ? story : error.message, expected);
}

#define EXPECT(literal, expected) expect_bytes(literal, sizeof(literal) - 1, expected)

static void takes_what_spreadsheets_save(void **state)
{
    (void)state;
    EXPECT("a,g,open\nb,g,shut", "1:a|g|open 2:b|g|shut");
    EXPECT("\xef\xbb\xbf"
           "File;Zone;Class\r\n;;\r\n\r\n1,5.png;g;open;;\r\n",
           "4:1,5.png|g|open");
    EXPECT("sep=;\n\"a;\"\"b\"\"\";\"g\";\"open\"\n", "2:a;\"b\"|g|open");
    EXPECT("a b\tg\topen\rc\tg\tshut\r", "1:a b|g|open 2:c|g|shut");
    EXPECT(" a , \"g \" ,\u00a0open\u00a0\n", "1:a|g|open");
    EXPECT("note,state,zone,file\n\"two\nlines\",open,g,a\n,007,g,b\n", "2:a|g|open 4:b|g|007");
    EXPECT("\xff\xfe"
           "a\0,\0g\0,\0o\0",
           "1:a|g|o");
}

static void passes_over_a_title_above_the_header(void **state)
{
    (void)state;
    EXPECT("The gate\nfile,zone,class\na,g,open\n", "3:a|g|open");
    EXPECT("Gate, north side, v1.2\n,,\n,by me\nfile,name,value\na,g,1\n", "5:a|g|1");
    EXPECT("Trays, as counted, in May, by hand\ncount;name;file\n1,5;g;a\n", "3:a|g|1,5");
    EXPECT("a.png,g,open\nfile,zone,class\nb,g,shut\n", "1:a.png|g|open 3:b|g|shut");
    EXPECT("a.png,g\nfile,zone,class\nb,g,shut\n", "line 1: the value or the class is missing");
}

static void names_the_line_of_a_bad_row(void **state)
{
    (void)state;
    EXPECT("a,g,open\n\nb,g\n", "line 3: the value or the class is missing");
    EXPECT("a,,open\n", "line 1: the name or the zone is missing");
    EXPECT("a,g,open\nb,c,g,open\n", "line 2: there are 4 cells");
    EXPECT("a,g,open\n\"b,g,open\nc,g,open\n", "line 2: a quote is never closed");
    EXPECT("file,zone,class\n", "line 2: there are no rows");
    EXPECT("PK\3\4\0\0", "line 1: this is not plain text");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_what_spreadsheets_save),
        cmocka_unit_test(passes_over_a_title_above_the_header),
        cmocka_unit_test(names_the_line_of_a_bad_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
