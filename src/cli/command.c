#include "cli/command.h"

#include "base/secrets.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { HELP_COLUMN = 25 }; // where the description of an option starts

enum {
    KEY_OPERAND = 1, // as getopt_long() gives it
    KEY_CONFIG = 'c',
    KEY_HELP = 'h',
    KEY_SET = 0x100,
    KEY_FIRST_FLAG,
};

static const struct flag common_flags[] = {
    {"config", "FILE", "Read this configuration (also -c). Repeatable: later keys win."},
    {"set", "KEY=VALUE", "Override one setting, as in edges.sigma=3. Repeatable."},
    {"help", NULL, "Show this help."},
};
static const int common_keys[] = {KEY_CONFIG, KEY_SET, KEY_HELP};

static int flag_count(const struct subcommand *command)
{
    int count = 0;
    while (count < COMMAND_MAX_FLAGS && command->flags[count].name) {
        count++;
    }
    return count;
}

static struct option long_option(const struct flag *flag, int key)
{
    return (struct option){flag->name, flag->value ? required_argument : no_argument, NULL, key};
}

static bool take_flag(int key, const char *word, struct invocation *invocation, struct error *error)
{
    struct config_origin *origin = &invocation->origin;
    switch (key) {
    case KEY_CONFIG:
        if (origin->path_count == CONFIG_MAX_FILES) {
            return error_set(error, EX_USAGE, "at most %d -c; merge some files", CONFIG_MAX_FILES);
        }
        origin->paths[origin->path_count++] = optarg;
        return true;
    case KEY_SET:
        if (origin->set_count == CONFIG_MAX_SETS) {
            return error_set(error, EX_USAGE, "at most %d --set; use -c", CONFIG_MAX_SETS);
        }
        origin->sets[origin->set_count++] = optarg;
        return true;
    case KEY_HELP:
        invocation->help = true;
        return true;
    case ':':
        return error_set(error, EX_USAGE, "%s needs a value", word);
    case '?':
        if (optopt > 0 && optopt < KEY_SET && optopt != KEY_HELP) {
            return error_set(error, EX_USAGE, "there is no option -%c", optopt);
        }
        // What follows an equals sign may be a secret.
        if (optopt) {
            return error_set(error, EX_USAGE, "%.*s takes no value", (int)strcspn(word, "="), word);
        }
        return error_set(error, EX_USAGE, "there is no option %.*s", (int)strcspn(word, "="), word);
    default:
        invocation->flags[key - KEY_FIRST_FLAG] = optarg ? optarg : "";
        return true;
    }
}

static bool take_operands(const struct subcommand *command, int count, char **operands,
                          struct invocation *invocation, struct error *error)
{
    if (count < command->min_operands) {
        return error_set(error, EX_USAGE, "%s needs %s", command->name, command->operands);
    }
    if (count > command->max_operands) {
        return error_set(error, EX_USAGE, "%s did not expect \"%s\"", command->name,
                         operands[command->max_operands]);
    }
    invocation->operands = operands;
    invocation->operand_count = count;
    if (command->operand_is_source && count > 0) {
        invocation->origin.source = operands[0];
    }
    return true;
}

// Gives the words' keys in their order. A negative number, such as a thermometer's value, is an
// operand.
static int next_key(int argc, char **argv, const struct option *options)
{
    if (optind < argc && argv[optind][0] == '-' && isdigit((unsigned char)argv[optind][1])) {
        optind++;
        return KEY_OPERAND;
    }
    return getopt_long(argc, argv, "-:c:h", options, NULL);
}

// Moves a word back to a place, and those between up by one.
static void move_word(char **argv, int from, int to)
{
    char *word = argv[from];
    for (int i = from; i > to; i--) {
        argv[i] = argv[i - 1];
    }
    argv[to] = word;
}

bool command_parse(const struct subcommand *command, int argc, char **argv,
                   struct invocation *invocation, struct error *error)
{
    struct option options[COUNT_OF(common_flags) + COMMAND_MAX_FLAGS + 1] = {0};
    size_t count = 0;
    for (; count < COUNT_OF(common_flags); count++) {
        options[count] = long_option(&common_flags[count], common_keys[count]);
    }
    for (int i = 0; i < flag_count(command); i++) {
        options[count++] = long_option(&command->flags[i], KEY_FIRST_FLAG + i);
    }

    *invocation = (struct invocation){0};
    int operand_count = 0; // they are gathered after the command's name
    for (int key; (key = next_key(argc, argv, options)) != -1;) {
        if (key == KEY_OPERAND) {
            move_word(argv, optind - 1, ++operand_count);
            continue;
        }
        if (optarg) {
            secrets_note(optarg); // it may be only the end of a word, as in --frames=3
        }
        if (!take_flag(key, argv[optind - 1], invocation, error)) {
            return false;
        }
    }
    if (invocation->help) {
        return true;
    }
    // The options go before them again, so that they join any operands that follow a `--`.
    for (int word = 1 + operand_count; word < optind; word++) {
        move_word(argv, word, word - operand_count);
    }
    const int first = optind - operand_count;
    return take_operands(command, argc - first, argv + first, invocation, error);
}

static void print_flag(const struct flag *flag, FILE *out)
{
    const int width = fprintf(out, "  --%s %s", flag->name, flag->value ? flag->value : "");
    fprintf(out, "%*s%s\n", MAX(HELP_COLUMN - width, 1), "", flag->help);
}

void command_print_help(const struct subcommand *command, FILE *out)
{
    fprintf(out, "Usage: camstat %s [OPTION]...", command->name);
    if (command->operands) {
        fprintf(out, " %s", command->operands);
    }
    fprintf(out, "\n%s\n\nOptions:\n", command->help);
    for (int i = 0; i < flag_count(command); i++) {
        print_flag(&command->flags[i], out);
    }
    for (size_t i = 0; i < COUNT_OF(common_flags); i++) {
        print_flag(&common_flags[i], out);
    }
}

bool command_parse_seconds(const char *name, const char *text, double least, double most,
                           double *seconds, struct error *error)
{
    char *end = NULL;
    *seconds = strtod(text, &end);
    const bool in_range = *seconds >= least && *seconds <= most;
    if (end == text || *end || !in_range) {
        return error_set(error, EX_USAGE, "%s takes a number from %g to %.0f, not \"%s\"", name,
                         least, most, text);
    }
    return true;
}

bool command_flush(struct error *error)
{
    if (fflush(stdout) != 0 || ferror(stdout)) {
        return error_set(error, EX_IOERR, "cannot write to standard output: %s", strerror(errno));
    }
    return true;
}
