// Describes every configuration key from the option tables. `make docs` runs it.
// usage: keys manual|example      the key tables in Markdown, or config/camstat.conf
#include "config/describe.h"
#include "config/printer.h"
#include "daemon/config.h"

#include <stdlib.h>
#include <string.h>

enum { INDENT = 4, COLUMNS = 96, MAX_SECTIONS = 64, WORDS_SIZE = 1024 };

// What the example shows for keys that have no default, or one that would not go with
// the other examples. A unit test loads them all together.
static const struct key_example {
    const char *key; // a whole path, or a key's name in any group
    const char *value;
} examples[] = {
    {"http.frame_ancestors", "[\"http://homeassistant.local:8123\"]"},
    {"name", "\"porch\""},
    {"source.command", "[\"rpicam-vid\", \"-t\", \"0\", \"--codec\", \"mjpeg\", \"-o\", \"-\"]"},
    {"source.username", "\"admin\""},
    {"source.password_file", "\"camera.pass\""},
    {"source.ca_file", "\"camera.pem\""},
    {"source.fps", "30.0"},
    {"source.crop", "(0, 0.1, 1, 0.9)"},
    {"source.width", "1280"},
    {"source.height", "720"},
    {"source.stride", "2560"},
    {"source.controls", "{ auto_exposure = 1; exposure_time_absolute = 150; }"},
    {"work_group", "[16, 16]"},
    {"kernel_size", "17"},
    {"motion.kinds", "[\"person\", \"car\"]"},
    {"detector.command", "[\"camstat-detect\", \"yolo.onnx\"]"},
    {"mqtt.client_id", "\"porch\""},
    {"mqtt.username", "\"porch\""},
    {"mqtt.password_file", "\"mqtt.pass\""},
    {"mqtt.tls.enabled", "true"},
    {"mqtt.tls.ca_file", "\"ca.pem\""},
    {"mqtt.tls.cert_file", "\"porch.pem\""},
    {"mqtt.tls.key_file", "\"porch.key\""},
    {"mqtt.values", "[\"stats\", \"zones.*.stats.mean\"]"},
    {"http.metrics_password_file", "\"metrics.pass\""},
    {"http.password_file", "\"http.pass\""},
    {"filters",
     "(\n"
     "#    { type = \"gauss\"; sigma = 1.0; kernel_size = 7; },\n"
     "#    { type = \"dog\"; sigma_a = 1.0; sigma_b = 1.6; sensitivity = 1.0; axis = \"x\"; },\n"
     "#    { type = \"flow\"; sigma = 2.0; direction = \"along\"; tensor_sigma = 2.0; },\n"
     "#    { type = \"convolve\"; width = 3; height = 1; taps = [0.25, 0.5, 0.25]; },\n"
     "#    { type = \"threshold\"; level = \"otsu\"; },\n"
     "#    { type = \"open\"; element = \"cross\"; dims = 2; iterations = 1; }\n"
     "#)"},
    {"zones",
     "(\n"
     "#    { name = \"bay\"; polygon = ((0, 0.5), (0.6, 0.5), (0.6, 1), (0, 1));\n"
     "#      exclude = ( ((0, 0.9), (0.1, 0.9), (0, 1)) ); },\n"
     "#    { name = \"lamp\"; polygon = ((0.8, 0), (1, 0), (1, 0.2));\n"
     "#      channel = \"red\"; filters = (); metrics = [\"stats\"]; },\n"
     "#    { name = \"tree\"; polygon = ((0, 0), (0.2, 0), (0, 0.3)); ignore_motion = true; },\n"
     "#    { name = \"digits\"; polygon = ((0.7, 0.6), (0.9, 0.6), (0.9, 0.7), (0.7, 0.7)); }\n"
     "#)"},
    {"lines", "(\n"
              "#    { name = \"door\"; title = \"Shop door\"; from = (0.5, 0.1); to = (0.5, 0.9);\n"
              "#      in_name = \"entering\"; out_name = \"leaving\"; metres = 6.0;\n"
              "#      inside = true; reset_hour = 3; }\n"
              "#)"},
    {"readings",
     "(\n"
     "#    { name = \"boiler\"; type = \"dial\"; unit = \"bar\"; centre = (0.5, 0.5);\n"
     "#      marks = ((0.3, 0.8, 0), (0.5, 0.1, 2), (0.7, 0.8, 4)); },\n"
     "#    { name = \"tenths\"; type = \"dial\"; centre = (0.8, 0.85); turn = 10.0;\n"
     "#      marks = ((0.8, 0.8, 0)); },\n"
     "#    { name = \"water\"; type = \"wheels\"; zone = \"digits\"; digits = 5; decimals = 0;\n"
     "#      dials = [\"tenths\"]; unit = \"m³\"; medium = \"water\";\n"
     "#      max_rate = 3.0; rate_span = 300.0; }\n"
     "#)"},
    {"actions",
     "(\n"
     "#    { name = \"phone\"; on = [\"covered\", \"moved\"]; picture = true; timeout = 30.0;\n"
     "#      command = [\"camstat-ntfy\", \"https://ntfy.example.org/porch\"]; }\n"
     "#)"},
    {"classifiers",
     "(\n"
     "#    { name = \"bays\"; zones = [\"bay*\"]; classes = [\"empty\", \"full\"];\n"
     "#      examples = \"bays\"; delay = 3.0; strict = false; needs_light = true; }\n"
     "#)"},
    {"rules", "(\n"
              "#    { name = \"bay_full\"; value = \"zones.bay.edges.density\";\n"
              "#      above = 0.08; release = 0.05; on_delay = 3.0; off_delay = 10.0; },\n"
              "#    { name = \"lamp_off\"; value = \"zones.lamp.stats.mean\";\n"
              "#      below = 0.3; needs_light = false; totals = true; },\n"
              "#    { name = \"bay_free\"; zone = \"bay\"; is = \"empty\"; },\n"
              "#    { name = \"attend\"; all = [\"lamp_off\"]; any = [\"bay_full\", \"moved\"]; "
              "none = [\"dark\"];\n"
              "#      during = [\"Mon-Fri 22:00-06:00\", \"Sun\"]; }\n"
              "#)"},
};

// One table of the manual: a group's keys, or those of each item of a list.
struct key_section {
    char path[OPTION_TEXT_SIZE];
    const struct option_table *table;
    bool of_items;
};

struct key_sections {
    struct key_section items[MAX_SECTIONS];
    int count;
};

static void give_up(const char *path, const char *problem)
{
    fprintf(stderr, "docs/tools/keys.c: %s %s\n", path, problem);
    exit(EXIT_FAILURE);
}

static void join_path(char path[OPTION_TEXT_SIZE], const char *group, const char *key)
{
    struct text text = text_over(path, OPTION_TEXT_SIZE);
    text_printf(&text, "%s%s%s", group, *group ? "." : "", key);
}

static const char *help_of(const struct option_spec *option)
{
    if (!option->help) {
        give_up(option->name, "has no .help in its option table");
    }
    return option->help;
}

// The default as `camstat check` would print it, or "" if there is none.
static void default_of(const struct option_spec *option, char value[WORDS_SIZE])
{
    struct option_spec alone = *option;
    alone.offset = 0;
    alone.variants = 0;
    char line[WORDS_SIZE] = "";
    void *member = malloc(alone.size);
    FILE *out = fmemopen(line, sizeof line, "w");
    if (!member || !out) {
        give_up(option->name, "does not fit in memory");
    }
    option_reset(&alone, member);
    printer_write(&(struct option_table){.options = &alone, .count = 1}, member, out);
    fclose(out);
    free(member);
    const char *start = strstr(line, " = ");
    const char *end = strrchr(line, ';');
    snprintf(value, WORDS_SIZE, "%.*s", start && end ? (int)(end - start - 3) : 0,
             start ? start + 3 : "");
}

// Returns the table's section, which is added unless another key has the same table.
static const struct key_section *section_for(struct key_sections *sections, const char *group,
                                             const struct option_spec *option)
{
    const struct option_table *table = option->item ? option->item->table : option->table;
    for (int i = 0; i < sections->count; i++) {
        if (sections->items[i].table == table) {
            return &sections->items[i];
        }
    }
    if (sections->count == MAX_SECTIONS) {
        give_up(option->name, "needs a higher MAX_SECTIONS");
    }
    struct key_section *section = &sections->items[sections->count++];
    *section = (struct key_section){.table = table, .of_items = option->item != NULL};
    join_path(section->path, group, option->name);
    return section;
}

static void print_link(const struct key_section *section)
{
    printf("[`%s`](#", section->path);
    for (const char *c = section->path; *c; c++) {
        if (*c != '.') {
            putchar(*c);
        }
    }
    putchar(')');
}

// Shorter than in an error message, since the page explains lists, quotes and names once.
static void print_allowed(struct key_sections *sections, const char *group,
                          const struct option_spec *option)
{
    if (option->table) {
        printf("a group: see ");
        print_link(section_for(sections, group, option));
        return;
    }
    char words[WORDS_SIZE];
    struct text text = text_over(words, sizeof words);
    if (option->type == OPTION_LIST && option->min < option->max) {
        text_printf(&text, "a list of %.0f to %.0f items", option->min, option->max);
    } else if (option->type == OPTION_NAME) {
        text_printf(&text, "a name of up to %zu characters", option->size - 1);
    } else if (option->type == OPTION_TEXT || option->type == OPTION_PATH) {
        text_printf(&text, "%s of up to %zu bytes", option->type == OPTION_PATH ? "a path" : "text",
                    option->size - 1);
    } else {
        describe_allowed(&text, option);
    }
    printf("%s", words);
    if (option->item && option->item->table) {
        printf(": see ");
        print_link(section_for(sections, group, option));
    } else if (option->item && !option->item->item) {
        printf("; each is ");
        print_allowed(sections, group, option->item);
    }
}

static void print_variants(const struct option_table *table, const struct option_spec *option)
{
    const struct option_spec *selector = describe_selector(table);
    if (!option->variants || !selector) {
        return;
    }
    printf(" Only with `%s`", selector->name);
    const char *separator = " ";
    for (unsigned i = 0, left = option->variants; left; i++, left >>= 1) {
        if (left & 1) {
            printf("%s\"%s\"", separator, selector->choices[i]);
            separator = __builtin_popcount(left) == 2 ? " or " : ", ";
        }
    }
    putchar('.');
}

static void print_rows(struct key_sections *sections, const char *group,
                       const struct option_table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        const struct option_spec *option = &table->options[i];
        if (option->type == OPTION_INLINE) {
            print_rows(sections, group, option->table);
            continue;
        }
        printf("| `%s` | ", option->name);
        print_allowed(sections, group, option);
        if (option->table) {
            printf(" | | %s |\n", option->help ? option->help : "");
            continue;
        }
        char value[WORDS_SIZE];
        default_of(option, value);
        if (option->required || !*value) {
            printf(" | %s | ", option->required ? "required" : "not set");
        } else {
            printf(" | `%s` | ", value);
        }
        printf("%s", help_of(option));
        print_variants(table, option);
        puts(" |");
    }
}

static void print_manual(void)
{
    static struct key_sections sections = {.items = {{.table = &config_options}}, .count = 1};
    // Printing a section adds those of its groups.
    for (int i = 0; i < sections.count; i++) {
        const struct key_section *section = &sections.items[i];
        printf(i == 0 ? "\n## Top level%s\n\n" : "\n## `%s`\n\n", section->path);
        printf("%s",
               section->of_items ? "Each item of the list is a group of these keys.\n\n" : "");
        puts("| key | allowed values | default | meaning |\n|---|---|---|---|");
        print_rows(&sections, section->path, section->table);
    }
}

static void print_comment(const char *words, int indent)
{
    while (*words) {
        int length = (int)strlen(words);
        if (length > COLUMNS - indent) {
            const char *space = memrchr(words, ' ', COLUMNS - indent);
            length = space ? (int)(space - words) : length;
        }
        printf("%*s# %.*s\n", indent, "", length, words);
        words += length + (words[length] == ' ');
    }
}

static const char *example_for(const char *path, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        if (strcmp(examples[i].key, path) == 0 || strcmp(examples[i].key, name) == 0) {
            return examples[i].value;
        }
    }
    return NULL;
}

static void print_settings(const char *group, const struct option_table *table, int indent)
{
    for (size_t i = 0; i < table->count; i++) {
        const struct option_spec *option = &table->options[i];
        if (option->type == OPTION_INLINE) {
            print_settings(group, option->table, indent);
            continue;
        }
        char path[OPTION_TEXT_SIZE];
        join_path(path, group, option->name);
        printf("%s", indent == 0 ? "\n" : "");
        if (option->table) {
            printf("%*s%s = {\n", indent, "", option->name);
            print_settings(path, option->table, indent + INDENT);
            printf("%*s};\n", indent, "");
            continue;
        }
        char value[WORDS_SIZE];
        default_of(option, value);
        const char *example = example_for(path, *value ? path : option->name);
        if (!*value && !example) {
            give_up(path, "has no default, so it needs a row in examples[]");
        }
        print_comment(help_of(option), indent);
        printf("%*s#%s = %s;%s\n", indent, "", option->name, example ? example : value,
               example ? "  # an example" : "");
    }
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "manual") == 0) {
        print_manual();
    } else if (argc == 2 && strcmp(argv[1], "example") == 0) {
        print_comment("camstat's configuration, in libconfig syntax. Every key is optional. To "
                      "change a setting, remove the # before it. Each shows its default, unless it "
                      "is marked as an example. `camstat check -c FILE` validates a file, and "
                      "docs/reference/configuration.md gives the allowed values.",
                      0);
        print_settings("", &config_options, 0);
    } else {
        give_up("the argument", "is `manual` or `example`");
    }
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
