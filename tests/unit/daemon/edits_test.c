// The page's operations, and edits.conf as damage leaves it.
#include "base/file.h"
#include "config/lists.h"
#include "daemon/config.h"
#include "daemon/edits_file.h"
#include "daemon/operations.h"
#include "support/measure.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char MAIN_FILE[] = "zones = ({ name = \"gate\"; });";

// As 0.2.0 wrote it, with long items on several lines.
static const char OLD_FILE[] =
    "# What was made on camstat's page. Each save writes it anew.\nversion = 1;\n\n"
    "zones = (\n"
    "  { name = \"bay1\";\n    polygon = ((0, 0), (0.5, 0), (0.5, 1));\n"
    "    filters = ({ type = \"gauss\"; }); },\n"
    "  { name = \"bay2\"; },\n"
    "  { name = \"door\"; }\n);\n"
    "lines = (\n  { name = \"way\"; from = (0, 0.5); to = (1, 0.5); }\n);\n"
    "classifiers = (\n"
    "  { name = \"cars\"; zones = (\"bay*\", \"door\"); classes = (\"free\", \"taken\"); }\n);\n"
    "rules = (\n"
    "  { name = \"lit\"; value = \"zones.bay1.stats.mean\"; above = \"zones.bay2.stats.mean\"; "
    "totals = true; },\n"
    "  { name = \"blocked\"; zone = \"door\"; is = \"taken\"; },\n"
    "  { name = \"alarm\"; all = (\"lit\", \"blocked\"); },\n"
    "  { name = \"often\"; value = \"totals.lit.count\"; above = 9; }\n);\n";
static const char ALL_NAMES[] = "gate bay1 bay2 door way cars lit blocked alarm often ";

static char folder[] = "/tmp/camstat-edits-XXXXXX";
static char path[PATH_MAX];
static struct edits edits;
static struct edit edit;
static struct error error;

static bool load_with(const char *main_file, const char *bytes, size_t size)
{
    edits_free(&edits);
    unlink(path);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fwrite(bytes, 1, size, file);
    fclose(file);

    struct document document;
    document_init(&document, "/my.conf");
    assert_true(document_parse(&document, main_file, strlen(main_file), &error));
    assert_true(edits_read(&edits, folder, NULL, &error));
    json_t *description = edits_merge(&edits, &document, &config_options, &error);
    json_decref(description);
    document_destroy(&document);
    return description != NULL;
}

static void load(const char *text)
{
    assert_true(load_with(MAIN_FILE, text, strlen(text)));
}

static const char *names(void)
{
    static char all[1024];
    all[0] = '\0';
    const struct option_spec *list;
    for (int i = 0; (list = lists_at(&config_options, i)); i++) {
        const json_t *items = setup_items(edits.setup, list);
        for (size_t at = 0; at < json_array_size(items); at++) {
            sprintf(strchr(all, '\0'), "%s ", lists_item_name(json_array_get(items, at)));
        }
    }
    return all;
}

static void assert_holds(const char *text, const char *part)
{
    if (!strstr(text, part)) {
        fail_msg("\"%s\" is not in: %s", part, text);
    }
}

static void assert_setup_has(const char *part)
{
    char *text = lists_to_text(&config_options, edits.setup->lists);
    assert_holds(text, part);
    free(text);
}

// The text is a JSON array, with ' for ".
static bool apply(const char *text)
{
    char json[1024];
    snprintf(json, sizeof json, "%s", text);
    for (char *quote = json; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    json_t *operations = json_loads(json, 0, NULL), *removed = json_array();
    assert_non_null(operations);
    const bool applied = operations_apply(edits.setup, operations, &edit, removed, &error);
    json_decref(operations);
    json_decref(removed);
    return applied;
}

static void assert_change(int index, int kind, const char *group, const char *name)
{
    assert_int_equal(edit.changes[index].kind, kind);
    assert_string_equal(edit.changes[index].group, group);
    assert_string_equal(edit.changes[index].name, name);
}

static void references_and_totals_follow_a_rename(void **state)
{
    (void)state;
    load(OLD_FILE);
    assert_true(apply("[{'op':'rename','list':'zones','name':'bay2','to':'yard'},"
                      " {'op':'rename','list':'zones','name':'door','to':'porch'},"
                      " {'op':'rename','list':'rules','name':'lit','to':'lamp'},"
                      " {'op':'reverse','list':'lines','name':'way'},"
                      " {'op':'copy','list':'zones','name':'yard','item':{'name':'lawn'}}]"));
    assert_setup_has("value = \"zones.bay1.stats.mean\"; above = \"zones.yard.stats.mean\";");
    assert_setup_has("zones = (\"bay*\", \"porch\", \"yard\", \"lawn\");");
    assert_setup_has("zone = \"porch\";");
    assert_setup_has("all = (\"lamp\", \"blocked\");");
    assert_setup_has("value = \"totals.lamp.count\";");
    assert_setup_has("from = (1, 0.5); to = (0, 0.5);");
    assert_int_equal(edit.change_count, 5);
    assert_change(2, ITEM_RENAMED, "totals", "lit");
    assert_string_equal(edit.changes[2].new_name, "lamp");
    assert_change(3, ITEM_REVERSED, "lines", "way");
    assert_change(4, ITEM_ADDED, "zones", "lawn");
}

static void what_cannot_do_without_an_item_goes_with_it(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"[{'op':'delete','list':'zones','name':'bay2'}]", "gate bay1 door way cars blocked "},
        {"[{'op':'delete','list':'classifiers','name':'cars'}]",
         "gate bay1 bay2 door way lit often "},
        {"[{'op':'deselect','list':'zones','name':'door','from':'classifiers'}]",
         "gate bay1 bay2 door way cars lit often "},
        {"[{'op':'delete','list':'zones','name':'bay1'},"
         " {'op':'delete','list':'zones','name':'bay2'}]",
         "gate door way cars blocked "},
        {"[{'op':'delete','list':'zones','name':'bay1'},"
         " {'op':'delete','list':'zones','name':'door'},"
         " {'op':'delete','list':'zones','name':'bay2'}]",
         "gate way "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        load(OLD_FILE);
        assert_true(apply(cases[i][0]));
        assert_string_equal(names(), cases[i][1]);
    }
}

static void a_refused_operation_says_why(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"[{'op':'add','list':'zones','item':{'name':'Garage door'}}]", "and no spaces"},
        {"[{'op':'add','list':'zones','item':{'name':'gate'}}]", "is taken"},
        {"[{'op':'add','list':'zones','item':{'name':'a','polygon':null}}]", "has a null"},
        {"[{'op':'add','list':'zones','item':{'name':'a','b=1;c':1}}]", "malformed key"},
        {"[{'op':'add','list':'zones','item':[]}]", "needs an `item`"},
        {"[{'op':'add','list':'filters','item':{'name':'a'}}]", "no such operation or list"},
        {"[{'op':'delete','list':'zones','name':'gate'}]", "in the configuration file"},
        {"[{'op':'delete','list':'zones','name':'gone'}]", "changed elsewhere"},
        {"[{'op':'delete','list':'zones','name':'bay1','seen':{'name':'bay1'}}]", "elsewhere"},
        {"[{'op':'reverse','list':'zones','name':'door'}]", "no `from` and `to`"},
        {"[{'op':'deselect','list':'zones','name':'bay1','from':'classifiers'}]", "a pattern"},
        {"[{'op':'add','list':'rules','item':{'name':'typo','zone':'dor','is':'free'}},"
         " {'op':'delete','list':'lines','name':'way'}]",
         "no zone \"dor\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        load(OLD_FILE);
        assert_false(apply(cases[i][0]));
        assert_holds(error.message, cases[i][1]);
    }
    assert_true(load_with("rules = ({ name = \"mine\"; zone = \"door\"; is = \"free\"; });",
                          OLD_FILE, strlen(OLD_FILE)));
    assert_false(apply("[{'op':'delete','list':'zones','name':'door'}]"));
    assert_holds(error.message, "\"mine\" in the configuration file would break");
}

static void a_sound_file_opens_whole_and_stays_as_it_is(void **state)
{
    (void)state;
    load(OLD_FILE);
    assert_string_equal(names(), ALL_NAMES);
    assert_string_equal(edits.loss, "");
    assert_int_equal(edits.size, strlen(OLD_FILE));
    assert_memory_equal(edits.text, OLD_FILE, edits.size);
}

static void what_the_main_file_takes_over_leaves_the_text(void **state)
{
    (void)state;
    assert_true(load_with("zones = ({ name = \"door\"; });", OLD_FILE, strlen(OLD_FILE)));
    assert_null(strstr(edits.text, "name = \"door\""));
    assert_holds(edits.text, "name = \"blocked\"");
}

static void damage_costs_only_what_it_touches_and_what_needs_that(void **state)
{
    (void)state;
    static const struct {
        const char *at;
        size_t length;
        char byte;
        const char *names, *loss;
    } cases[] = {
        {"# What", sizeof OLD_FILE - 1, 0, "gate ", "0 of its items"},
        {"polygon", 9, 0, "gate bay2 door way cars blocked ", "including bay1, lit, alarm, often"},
        {"polygon", 2, 'x', "gate bay2 door way cars blocked ", "including bay1, "},
        {"from", 3, '"', "gate bay1 bay2 door cars lit blocked alarm often ", "including way"},
        {"rules = (", 9, '\xff', ALL_NAMES, "9 of its items"},
        {"lines = (", 3, 'x', ALL_NAMES, "9 of its items"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char bytes[sizeof OLD_FILE];
        memcpy(bytes, OLD_FILE, sizeof bytes);
        memset(strstr(bytes, cases[i].at), cases[i].byte, cases[i].length);
        assert_true(load_with(MAIN_FILE, bytes, sizeof bytes - 1));
        assert_string_equal(names(), cases[i].names);
        assert_holds(edits.loss, cases[i].loss);
    }
}

static void a_cut_at_any_place_is_noticed_and_keeps_the_items_before_it(void **state)
{
    (void)state;
    char *text =
        edits_file_wrap("zones = (\n  { name = \"a\"; },\n  { name = \"b\"; }\n);\n"
                        "lines = (\n  { name = \"c\"; from = (0, 0); to = (1, 1); }\n);\n");
    static const char *const kept[] = {"gate ", "gate a ", "gate a b ", "gate a b c "};
    int whole_items = 0;
    for (size_t size = 0; size < strlen(text) - 1; size++) {
        assert_true(load_with(MAIN_FILE, text, size));
        assert_string_equal(names(), kept[whole_items]);
        assert_true(edits.loss[0]);
        whole_items += text[size] == '}';
    }
    free(text);
}

static void a_later_version_is_refused_even_if_it_cannot_be_parsed(void **state)
{
    (void)state;
    static const char text[] = "# Later\nversion = 2;\nzones = <new syntax>";
    assert_false(load_with(MAIN_FILE, text, strlen(text)));
    assert_int_equal(error.code, EX_CONFIG);
    assert_holds(error.message, "edits.conf: this is from a later version");
}

// Writes what the page has to the file, as a save does, and reads that beside a main file.
static void save_and_load(const char *main_file)
{
    json_t *own = setup_own_lists(edits.setup);
    char *lists_text = lists_to_text(&config_options, own);
    char *text = edits_file_wrap(lists_text);
    assert_true(load_with(main_file, text, strlen(text)));
    free(text);
    free(lists_text);
    json_decref(own);
}

static double absorb_of(const json_t *keys)
{
    return json_number_value(json_object_get(keys, "motion.absorb"));
}

static void a_key_is_kept_until_the_main_file_sets_it(void **state)
{
    (void)state;
    load(OLD_FILE);
    assert_true(apply("[{'op': 'set', 'key': 'motion.absorb', 'value': 600},"
                      " {'op': 'set', 'key': 'motion.on_delay', 'value': 1},"
                      " {'op': 'set', 'key': 'motion.on_delay', 'value': null}]"));
    save_and_load(MAIN_FILE);
    assert_holds(edits.text, "\nmotion = { absorb = 600; };\n");
    assert_true(absorb_of(edits.setup->keys) == 600);
    assert_string_equal(names(), ALL_NAMES);

    save_and_load("zones = ({ name = \"gate\"; }); motion = { absorb = 5; };");
    assert_null(strstr(edits.text, "absorb"));
    assert_true(absorb_of(edits.setup->fixed_keys) == 5);
    assert_false(apply("[{'op': 'set', 'key': 'motion.absorb', 'value': 600}]"));
    assert_holds(error.message, "is in the configuration file");
}

static void only_the_keys_of_the_page_can_be_set(void **state)
{
    (void)state;
    load(OLD_FILE);
    assert_false(apply("[{'op': 'set', 'key': 'motion.absorb', 'value': 0}]"));
    assert_holds(error.message, "from 1 to 86400");
    assert_false(apply("[{'op': 'set', 'key': 'source.path', 'value': 'other'}]"));
    assert_holds(error.message, "cannot set `source.path`");

    static const char protected_key[] = "motion = { absorb = 5; enabled = true; };";
    assert_false(load_with(MAIN_FILE, protected_key, strlen(protected_key)));
    assert_holds(error.message, "`enabled` cannot be set here");

    // A value that no save could have written is damage, and costs only itself.
    load("zones = ({ name = \"bay\"; });\nmotion = { absorb = -5; };");
    assert_string_equal(names(), "gate bay ");
    assert_int_equal(json_object_size(edits.setup->keys), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(references_and_totals_follow_a_rename),
        cmocka_unit_test(what_cannot_do_without_an_item_goes_with_it),
        cmocka_unit_test(a_refused_operation_says_why),
        cmocka_unit_test(a_sound_file_opens_whole_and_stays_as_it_is),
        cmocka_unit_test(what_the_main_file_takes_over_leaves_the_text),
        cmocka_unit_test(damage_costs_only_what_it_touches_and_what_needs_that),
        cmocka_unit_test(a_cut_at_any_place_is_noticed_and_keeps_the_items_before_it),
        cmocka_unit_test(a_later_version_is_refused_even_if_it_cannot_be_parsed),
        cmocka_unit_test(a_key_is_kept_until_the_main_file_sets_it),
        cmocka_unit_test(only_the_keys_of_the_page_can_be_set),
    };
    if (!mkdtemp(folder)) {
        return 1;
    }
    snprintf(path, sizeof path, "%s/" EDITS_FILE, folder);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    edits_free(&edits);
    unlink(path);
    rmdir(folder);
    return failures;
}
