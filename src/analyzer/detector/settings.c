#include "analyzer/detector/settings.h"

static const struct option_spec word = {.type = OPTION_TEXT,
                                        .size = OPTION_PATH_SIZE,
                                        .secret = true,
                                        .help = "The program, or an argument."};

static const struct option_spec options[] = {
    {OPTION(struct detector_settings, command, LIST), OPTION_ITEMS(struct detector_command, &word),
     .secret = true,
     .help = "A program that finds people and vehicles in pictures, and its arguments, run with no "
             "shell. It turns `motion` on."},
    {OPTION(struct detector_settings, size, INT), .initial = 640, .min = 32, .max = 2048,
     .on_page = true, .help = "The most pixels that a side of its pictures has."},
    {OPTION(struct detector_settings, fps, REAL), .initial = 10, .min = 1, .max = 120,
     .on_page = true, .help = "The most pictures that it gets in a second, while something moves."},
};

static bool check(const void *values, struct option_problem *problem)
{
    const struct detector_settings *settings = values;
    if (settings->command.count > 0 && settings->command.items[0][0] == '\0') {
        return option_refuse(problem, "command", "must start with the name of a program");
    }
    return true;
}

const struct option_table detector_options = {OPTION_TABLE(options), .check = check};
