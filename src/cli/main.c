#include "base/log.h"
#include "base/secrets.h"
#include "base/url.h"
#include "cli/command.h"
#include "daemon/config.h"
#include "pipeline/compiler.h"
#include "pipeline/loader.h"

#include <string.h>

static const struct subcommand *const commands[] = {
    &run_command,    &status_command, &history_command, &analyze_command, &check_command,
    &probe_command,  &teach_command,  &relearn_command, &reset_command,   &pause_command,
    &resume_command, &backup_command, &restore_command, &bench_command,   &tune_command,
};

static void print_help(FILE *out)
{
    fputs("Usage: camstat COMMAND [OPTION]...\n"
          "Turns a camera into a sensor that counts, reads and watches things.\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        fprintf(out, "  %-9s %s\n", commands[i]->name, commands[i]->help);
    }
    fputs("\nEach takes -c FILE, --set KEY=VALUE and --help. Try: camstat analyze --frames 3 "
          "pattern\n`camstat --version` prints the version.\n",
          out);
}

static bool execute(const struct subcommand *command, int argc, char **argv, struct error *error)
{
    struct invocation invocation;
    if (!command_parse(command, argc - 1, argv + 1, &invocation, error)) {
        const struct error cause = *error;
        return error_set(error, cause.code, "%s; see `camstat %s --help`", cause.message,
                         command->name);
    }
    invocation.command_line = argv;
    if (invocation.help) {
        command_print_help(command, stdout);
        return true;
    }
    if (command->loads_own_config) {
        return command->run(&invocation, NULL, error);
    }
    struct config *config = config_load(&invocation.origin, error);
    if (!config) {
        return false;
    }
    const bool done = command->run(&invocation, config, error);
    config_free(config);
    return done;
}

static bool dispatch(int argc, char **argv, struct error *error)
{
    if (argc < 2) {
        print_help(stderr);
        return error_set(error, EX_USAGE, "give a command");
    }
    const char *word = argv[1];
    if (strcmp(word, "--version") == 0) {
        puts("camstat " CAMSTAT_VERSION);
        return true;
    }
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        print_help(stdout);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(word, commands[i]->name) == 0) {
            return execute(commands[i], argc, argv, error);
        }
    }
    const char *advice = "";
    if (word[0] == '-') {
        advice = ", and options come after the command";
    }
    return error_set(error, EX_USAGE, "\"%.*s\" is not a command%s; see `camstat --help`",
                     (int)strcspn(word, "="), word, advice);
}

// An address may hold a password, which `ps` would show. So it is overwritten in the original
// arguments, and argv then points to a copy that is never freed.
static void hide_addresses(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        secrets_note(argv[i]);
        // Some cameras take a token in the path, so all of a plain address is hidden.
        const char *separator = strstr(argv[i], "://");
        const char *secret;
        if (separator) {
            secret = separator + strlen("://");
        } else {
            secret = url_secret(argv[i]);
        }
        if (!secret) {
            continue;
        }
        char *copy = strdup(argv[i]);
        if (copy) {
            memset(argv[i] + (secret - argv[i]), '*', strlen(secret));
            argv[i] = copy;
        }
    }
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], COMPILER_ARGUMENT) == 0) {
        return compiler_serve(loader_compile);
    }
    compiler_enable();
    hide_addresses(argc, argv);

    // Without a buffer of its own, stdout would allocate one at the first report.
    static char buffer[64 * KIB];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);

    struct error error = {0};
    const bool done = dispatch(argc, argv, &error) && command_flush(&error);
    if (!done) {
        fflush(stdout);
        log_error("%s", error.message);
        return error.code;
    }
    return 0;
}
