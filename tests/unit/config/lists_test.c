// A list that camstat has never heard of gets its form, its text and its salvage from its table.
#include "config/forms.h"
#include "config/lists.h"
#include "config/references.h"
#include "config/salvage.h"
#include "support/measure.h"

#include <stdlib.h>
#include <string.h>

struct dial {
    char name[OPTION_NAME_SIZE], beside[OPTION_NAME_SIZE], scale[OPTION_PATH_SIZE];
    double top;
    int unit;
};

struct panel {
    struct dial_list {
        int count;
        struct dial items[4];
    } dials;
    bool lit;
};

static const char *const units[] = {"bar", "psi", NULL};
static const struct option_spec dial_rows[] = {
    {OPTION(struct dial, name, NAME), .required = true},
    {OPTION(struct dial, beside, NAME), .refers_to = "dials"},
    {OPTION(struct dial, scale, PATH)},
    {OPTION(struct dial, top, REAL), .initial = 10, .min = 1, .max = 500, .help = "Full scale."},
    {OPTION(struct dial, unit, CHOICE), .choices = units, .initial = 1},
};
static const struct option_table dial_table = {OPTION_TABLE(dial_rows)};
static const struct option_spec dial_option = {
    .type = OPTION_GROUP, .size = sizeof(struct dial), .table = &dial_table};
static const struct option_spec panel_rows[] = {
    {OPTION(struct panel, lit, BOOL)},
    {OPTION(struct panel, dials, LIST), OPTION_ITEMS(struct dial_list, &dial_option)},
};
static const struct option_table panel_table = {OPTION_TABLE(panel_rows)};

// Takes the value over. The expected text has ' for ".
static void assert_json(json_t *value, const char *expected)
{
    char *text = json_dumps(value, JSON_COMPACT);
    for (char *quote = text; (quote = strchr(quote, '"'));) {
        *quote = '\'';
    }
    assert_string_equal(text, expected);
    free(text);
    json_decref(value);
}

static void its_form_has_every_key_but_the_path(void **state)
{
    (void)state;
    assert_json(forms_describe(&panel_table),
                "[{'type':'list','key':'dials','min':0,'max':4,'item':{'type':'group','fields':["
                "{'type':'name','key':'name','required':true,'length':63},"
                "{'type':'name','key':'beside','length':63},"
                "{'type':'real','key':'top','help':'Full scale.','default':10,'min':1,'max':500},"
                "{'type':'choice','key':'unit','default':'psi','choices':['bar','psi']}]}}]");
}

static void its_text_can_be_salvaged_and_its_references_follow(void **state)
{
    (void)state;
    json_t *lists =
        json_pack("{s[{ss sf} {ss ss} {ss ss}]}", "dials", "name", "oil", "top", 0.1 * 33, "name",
                  "air", "beside", "oil", "name", "sly", "scale", "/etc");
    const struct option_spec *list = lists_find(&panel_table, "dials");
    json_t *dials = json_object_get(lists, "dials");
    references_rename(&(struct references){list, json_array_get(dials, 1), list, dials}, "oil",
                      "fuel");
    char *text = lists_to_text(&panel_table, lists);
    assert_string_equal(text, "dials = (\n  { name = \"oil\"; top = 3.3000000000000003; },\n"
                              "  { name = \"air\"; beside = \"fuel\"; },\n"
                              "  { name = \"sly\"; scale = \"/etc\"; }\n);\n");

    memset(strstr(text, "top"), '?', 3);
    json_t *lost = json_array();
    assert_json(salvage_lists(&panel_table, text, strlen(text), lost),
                "{'dials':[{'name':'air','beside':'fuel'}]}");
    assert_json(lost, "['oil','sly']");
    free(text);
    json_decref(lists);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_form_has_every_key_but_the_path),
        cmocka_unit_test(its_text_can_be_salvaged_and_its_references_follow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
