#include "daemon/config.h"

#include "base/file.h"
#include "config/printer.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static struct error error;

// The settings in effect, which the caller frees, or NULL with `error` filled.
static char *effect_of_bytes(const char *bytes, size_t size, const char *set)
{
    const struct config_origin origin = {
        .paths = {"/my.conf"}, .path_count = 1, .sets = {set}, .set_count = !!set};
    struct config *config = config_parse(bytes, size, &origin, &error);
    if (!config) {
        return NULL;
    }
    char *text = NULL;
    FILE *out = open_memstream(&text, &size);
    printer_write(&config_options, config, out);
    fclose(out);
    config_free(config);
    return text;
}

static char *effect_of(const char *text, const char *set)
{
    char *effect = effect_of_bytes(text, strlen(text), set);
    if (!effect) {
        fail_msg("%s was refused: %s", set ? set : text, error.message);
    }
    return effect;
}

static void assert_same_and_free(char *a, char *b)
{
    assert_non_null(a);
    assert_string_equal(a, b);
    free(a);
    free(b);
}

static void assert_holds(const char *text, const char *part)
{
    if (!strstr(text, part)) {
        fail_msg("\"%s\" is not in: %s", part, text);
    }
}

static void assert_refused(const char *text, const char *set, const char *message)
{
    char *effect = effect_of_bytes(text, strlen(text), set);
    if (effect) {
        fail_msg("%s was accepted", set ? set : text);
    }
    free(effect);
    assert_int_equal(error.code, EX_CONFIG);
    assert_holds(error.message, message);
}

static void text_as_people_save_it_reads_like_clean_text(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {
        {"\ufeffname = \"a\";", "name = \"a\";"},
        {"# c\r\nname = \"a\";\r\n", "name = \"a\";"},
        {"# c\rname = \"a\";\r", "name = \"a\";"},
        {"name = \"a\" # no newline", "name = \"a\";"},
        {"# caf\xe9\nname\u00a0= \u201ca\u201d;;", "name = \"a\";"},
        {"name = \"a\" /* \" */ \"b\";", "name = \"ab\";"},
        {"edges: {sigma = 3, threshold = .5,}", "edges = {sigma = 3.0; threshold = 5e-1;};"},
        {"source = {width = 640.0; height = 0x100;};", "source = {width = 640; height = 256;};"},
        {"mqtt = {port = 01750; enabled = FALSE};", "mqtt = {port = 1750L; enabled = false;};"},
        {"edges = {work_group = (8, 8,)};", "edges = {work_group = 8;};"},
        {"channel = \"Red\";", "channel = \"red\";"},
        {"source = {controls = {hue = \u22125}};", "source = {controls = {hue = -5;};};"},
        {"zones = [{name = \"z\"; polygon = [[0, 0.5], [1, 0], [1.0, 1],];},];",
         "zones = ({name = \"z\"; polygon = ((0.0, 0.5), (1.0, 0.0), (1.0, 1.0));});"},
    };
    char *defaults = effect_of("", NULL);
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        char *clean = effect_of(pairs[i][1], NULL);
        assert_string_not_equal(clean, defaults);
        assert_same_and_free(effect_of(pairs[i][0], NULL), clean);
    }
    free(defaults);

    static const char little[] = "\xff\xfen\0a\0m\0e\0=\0\"\0a\0\"\0";
    static const char big[] = "\xfe\xff\0n\0a\0m\0e\0=\0\"\0a\0\"";
    assert_same_and_free(effect_of_bytes(little, sizeof little - 1, NULL), effect_of("", "name=a"));
    assert_same_and_free(effect_of_bytes(big, sizeof big - 1, NULL), effect_of("", "name=a"));
    assert_null(effect_of_bytes(little + 2, sizeof little - 3, NULL));
    assert_holds(error.message, "save it as UTF-8");
}

static void a_mistake_is_named_with_its_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"\n/* open\nname = \"a\";", ":2: this /* comment is never closed"},
        {"/* open\nname = \"a\"; /* shut */", ":1: this /* comment is never closed"},
        {"zones = ({name = \"z\"; polygon = ((0, 0,5), (1, 0), (1, 1));});", "take a point"},
        {"\r\nname = \"a;\r\nchannel = \"red\";", ":2: a quote is not closed"},
        {"\nedges = {\nsigma = 1;\n", ":2: the group that starts here is never closed"},
        {"zones = (\n{name = \"a\";}\n{name = \"b\";});", ":3: expected a comma"},
        {"source = {command = [\"ffmpeg\" \"-i\"];};", ":1: expected a comma"},
        {"\n@include \"/\"", ":2: @include is not supported"},
        {"edges = {sigma = 1,5;};", "decimal point"},
        {"mqtt = {interval = 10s;};", "without a unit"},
        {"mqtt = {host = 10.0.0.1;};", "double quotes"},
        {"name = 'porch';", "double quotes"},
        {"mqtt = {enabled = yes;};", "true, false"},
        {"edges.sigma = 2;", "cannot hold a dot"},
        {"name = \"a\\x00b\";", "\\x00"},
        {"a = ((((((((((((((((((1))))))))))))))))));", "nested"},
        {"name = \"a\";\nname = \"b\";", ":2: duplicate"},
        {"source = {\nwidth = 640.5;};",
         ":2: source.width must be a whole number from 16 to 8192, not 640.5"},
        {"source = {width = 4294967936;};", "not 4294967936"},
        {"source = {width = 0x100000280;};", "not 4294967936"},
        {"source = {width = \"640\";};", "not the text \"640\""},
        {"edges = {sigma = 1e999;};", "too large"},
        {"edges = {kernel_size = 8;};", "an odd whole number"},
        {"edges = {work_group = [8, 8, 8];};", "[x, y], not a list of 3"},
        {"channel = \"cyan\";", "\"luma\", \"red\", \"green\", \"blue\" or \"auto\""},
        {"name = \"a/b\";", "letters, digits"},
        {"name = \"\";", "letters, digits"},
        {"edges = {\n\nsigam = 2;};", ":3: edges.sigam is an unknown key; did you mean sigma?"},
        {"host = \"a\";", "belongs in a group, such as mqtt"},
        {"source = {name = \"a\";};", "belongs at the top level"},
        {"filters = (\n{sigma = 1;});", ":2: filters[0].type: it is missing"},
        {"filters = ({type = \"open\";\nsigma = 1;});", ":2: filters[0].sigma: it does not apply"},
        {"mqtt = {\nprefix = \"a/#\";};", ":2: mqtt.prefix: "},
        {"rules = ({name = \"r\"; above = 1;\nvalue = \"edges.cont\";});", ":2: rules[0].value: "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_refused(cases[i][0], NULL, cases[i][1]);
        assert_holds(error.message, "/my.conf:");
    }
}

static void an_override_is_the_same_as_an_edit(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"edges = {sigma = 1; every = 2;};", "edges.sigma=3", "edges = {sigma = 3; every = 2;};"},
        {"edges = {sigma = -1;};", "edges.sigma = 3", "edges = {sigma = 3;};"},
        {"", "name=007", "name = \"007\";"},
        {"", "name=\"a\"", "name = \"a\";"},
        {"", "mqtt.host=10.0.0.1", "mqtt = {host = \"10.0.0.1\";};"},
        {"", "mqtt.username=a#b;c=1", "mqtt = {username = \"a#b;c=1\";};"},
        {"", "mqtt.tls.enabled=true", "mqtt = {tls = {enabled = true;};};"},
        {"", "source.path=-", "source = {path = \"-\";};"},
        {"", "filters=({type=\"open\"})", "filters = ({type = \"open\";});"},
        {"filters = ({type = \"gauss\";});", "filters[0].sigma=2",
         "filters = ({type = \"gauss\"; sigma = 2;});"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_same_and_free(effect_of(cases[i][0], cases[i][1]), effect_of(cases[i][2], NULL));
    }
    assert_refused("", "edges.sigma=1,5", "--set edges.sigma: edges.sigma must be a number");
    assert_refused("", "egdes.sigma=1", "--set egdes.sigma: egdes is an unknown key; did you mean");
    assert_refused("", "edges.work_group=[8, 8", "never closed");
    assert_refused("filters = ();", "filters.3.sigma=1", "no such group or item");
    assert_refused("name = \"a\";", "name.first=b", "not the key of a group");
}

static void a_path_starts_from_where_it_was_written(void **state)
{
    (void)state;
    char folder[PATH_MAX];
    assert_non_null(getcwd(folder, sizeof folder));
    char *from_file = effect_of("source = {path = \"clip.y4m\";};", NULL);
    char *from_set = effect_of("", "source.path=clip.y4m");
    char *word = effect_of("source = {path = \"pattern\";};", NULL);
    assert_holds(from_file, "path = \"/clip.y4m\"");
    assert_holds(from_set, folder);
    assert_holds(word, "path = \"pattern\"");
    const char text[] = "source = {command = [\"bin/camera\", \"a/b\"];};";
    struct config *config =
        config_parse(text, strlen(text),
                     &(struct config_origin){.paths = {"/my.conf"}, .path_count = 1}, &error);
    assert_non_null(config);
    assert_string_equal(config->camera.source.command.items[0], "/bin/camera");
    assert_string_equal(config->camera.source.command.items[1], "a/b");
    config_free(config);
    free(from_file);
    free(from_set);
    free(word);
}

static void a_secret_is_never_shown(void **state)
{
    (void)state;
    char *effect = effect_of("source = {command = [\"ffmpeg\", \"rtsp://u:hunter2@h\"];};", NULL);
    assert_null(strstr(effect, "hunter2"));
    free(effect);
    static const char *const cases[][2] = {
        {"source = {command = \"ffmpeg rtsp://u:hunter2@h\";};", NULL},
        {"source = {command = [\"ffmpeg\", hunter2];};", NULL},
        {"source = \"rtsp://u:hunter2@h\";", NULL},
        {"mqtt = {password = \"hunter2\";};", NULL},
        {"", "mqtt.password=hunter2"},
        {"", "source.command=[\"hunter2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_refused(cases[i][0], cases[i][1], "");
        assert_null(strstr(error.message, "hunter2"));
    }
}

static void the_default_name_is_stable_and_differs_by_source(void **state)
{
    (void)state;
    const struct config_origin origins[] = {
        {.path_count = 0},
        {.sets = {"edges.sigma=3"}, .set_count = 1},
        {.source = "/dev/video1"},
    };
    char names[COUNT_OF(origins)][OPTION_NAME_SIZE];
    for (size_t i = 0; i < COUNT_OF(origins); i++) {
        struct config *config = config_load(&origins[i], &error);
        assert_non_null(config);
        memcpy(names[i], config->name, sizeof names[i]);
        config_free(config);
    }
    assert_string_equal(names[0], names[1]);
    assert_string_not_equal(names[0], names[2]);
}

static void the_settings_in_effect_read_back_the_same(void **state)
{
    (void)state;
    char *effect =
        effect_of("source = {controls = {gain = 0;};}; mqtt = {username = \"a\\\\\\\"\u00e9\";};"
                  "filters = ({type = \"threshold\";}, {type = \"convolve\"; width = 3; height = 1;"
                  "           taps = [0.1, 0.30000000000000004, -1];});"
                  "zones = ({name = \"own\"; filters = (); channel = \"red\";},"
                  "         {name = \"cut\"; exclude = (((0, 0), (1, 0), (1, 1)));});"
                  "rules = ({name = \"r\"; value = \"zones.own.stats.mean\"; below = 0.5;});",
                  NULL);
    assert_holds(effect, "0.30000000000000004");
    assert_holds(effect, "filters = ();");
    assert_same_and_free(effect_of(effect, NULL), effect);
}

static void assert_keys_are_in(const char *text, const struct option_table *table,
                               const char *before, const char *after)
{
    for (size_t i = 0; i < table->count; i++) {
        const struct option_spec *option = &table->options[i];
        if (option->type != OPTION_INLINE) {
            char key[2 * OPTION_NAME_SIZE];
            snprintf(key, sizeof key, "%s%s%s", before, option->name, after);
            if (!strstr(text, key)) {
                fail_msg("the key %s is not documented", option->name);
            }
        }
        const struct option_table *inner = option->item ? option->item->table : option->table;
        if (inner) {
            assert_keys_are_in(text, inner, before, after);
        }
    }
}

static char *read_text(const char *path)
{
    static char text[64 * KIB];
    const ssize_t size = file_read(path, text, sizeof text - 1);
    assert_true(size > 0);
    text[size] = '\0';
    return text;
}

static void the_example_and_the_manual_have_every_key(void **state)
{
    (void)state;
    assert_keys_are_in(read_text("docs/reference/configuration.md"), &config_options, "`", "`");
    char *example = read_text("config/camstat.conf");
    assert_keys_are_in(example, &config_options, "", " = ");
    assert_same_and_free(effect_of(example, NULL), effect_of("", NULL));

    // A # with no space after it switches off a line that must work.
    for (char *mark = example; (mark = strchr(mark, '#')); mark++) {
        if (mark[1] != '\n' && (mark[1] != ' ' || mark[2] == ' ')) {
            *mark = ' ';
        }
    }
    char *effect = effect_of(example, NULL);
    assert_holds(effect, "rules = ");
    free(effect);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_as_people_save_it_reads_like_clean_text),
        cmocka_unit_test(a_mistake_is_named_with_its_line),
        cmocka_unit_test(an_override_is_the_same_as_an_edit),
        cmocka_unit_test(a_path_starts_from_where_it_was_written),
        cmocka_unit_test(a_secret_is_never_shown),
        cmocka_unit_test(the_default_name_is_stable_and_differs_by_source),
        cmocka_unit_test(the_settings_in_effect_read_back_the_same),
        cmocka_unit_test(the_example_and_the_manual_have_every_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
