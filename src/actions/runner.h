// One action's thread and its queue of events. It runs the command for one event at a time, in
// their order, so a command that hangs holds up no other action. It lasts through each reload that
// keeps the action's name. Any thread may make these calls.
#pragma once

#include "actions/settings.h"
#include "base/error.h"
#include "ledger/outbox/outbox.h"
#include "report/action_counts.h"
#include "report/picture_shelf.h"

enum { ACTION_QUEUE_EVENTS = 32 };

struct action_runner;

// It has one holder. It runs nothing until it has been configured.
struct action_runner *action_runner_open(const char *name, struct error *error);
// Adds a holder, and returns the runner.
struct action_runner *action_runner_hold(struct action_runner *runner);
// Each holder calls it. The last kills a command that is running, and drops the queue.
void action_runner_close(struct action_runner *runner);

// Copies the settings and the name. It asks the outbox for events' ids, until the next call.
void action_runner_configure(struct action_runner *runner, const struct action_settings *settings,
                             const char *camera, struct outbox *outbox);
struct action_counts *action_runner_counts(struct action_runner *runner);
// For the events' pictures. It must expect one before its event is added.
struct picture_shelf *action_runner_shelf(struct action_runner *runner);

// It neither waits nor allocates. If the queue is full, the oldest event is dropped, and counted.
void action_runner_add(struct action_runner *runner, const struct outbox_message *event,
                       const char *caption);
