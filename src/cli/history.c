#include "base/clock.h"
#include "cli/command.h"
#include "daemon/control.h"
#include "history/events.h"
#include "history/rows.h"

#include <limits.h>

enum { FLAG_BY, FLAG_FROM, FLAG_TO, FLAG_EVENTS, FLAG_CSV, FLAG_JSON };

static bool choose_format(const char *const *flags, enum history_format *format,
                          struct error *error)
{
    if (flags[FLAG_CSV] && flags[FLAG_JSON]) {
        return error_set(error, EX_USAGE, "give --csv or --json, not both");
    }
    *format = HISTORY_TABLE;
    if (flags[FLAG_CSV]) {
        *format = HISTORY_CSV;
    } else if (flags[FLAG_JSON]) {
        *format = HISTORY_JSON_LINES;
    }
    return true;
}

static bool history(const struct invocation *invocation, const struct config *config,
                    struct error *error)
{
    const char *const *flags = invocation->flags;
    struct history_query query = {
        .folder = config->folder.path,
        .paths = (const char *const *)invocation->operands,
        .path_count = invocation->operand_count,
        .out = stdout,
    };
    const struct history_words words = {flags[FLAG_BY], flags[FLAG_FROM], flags[FLAG_TO]};
    if (!choose_format(flags, &query.format, error) ||
        !history_query_parse(&query, &words, (int64_t)clock_unix(), error) ||
        !folder_check(&config->folder, error)) {
        return false;
    }
    if (flags[FLAG_EVENTS]) {
        return history_write_events(&query, NULL, error);
    }
    // A daemon, if there is one, has the latest minutes' means and seconds only in memory.
    json_decref(control_ask(config, json_pack("{ss}", "command", "flush"), &(struct error){0}));
    return history_write_rows(&query, 0, error);
}

const struct subcommand history_command = {
    .name = "history",
    .operands = "[PATH...]",
    .help = "Show what was counted and measured, by minute, hour or day, or list the events.",
    .max_operands = INT_MAX,
    .flags =
        {
            [FLAG_BY] = {"by", "UNIT", "A row for each minute, hour (the default) or day."},
            [FLAG_FROM] =
                {"from", "WHEN",
                 "Such as 2027-01-31, 2027-01-31T14:00, yesterday or 7d. The default is today."},
            [FLAG_TO] = {"to", "WHEN", "The last day, or the time to stop at. The default is now."},
            [FLAG_EVENTS] = {"events", NULL, "List the events instead."},
            [FLAG_CSV] = {"csv", NULL, "Print CSV, for a spreadsheet."},
            [FLAG_JSON] = {"json", NULL, "Print a line of JSON for each row."},
        },
    .run = history,
};
