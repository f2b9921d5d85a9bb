// Changes that users make to totals: a reset, and edits on the page such as renaming a line.
#pragma once

#include "daemon/instance.h"

// The command `reset`. It takes `names`, a list, or an MQTT `payload` that is one name; with
// neither it resets all. It changes nothing unless every name is right.
json_t *total_changes_reset(struct daemon_context *context, const struct instance *running,
                            json_t *request);
// For the commit of an edit, before the ledger is bound to the schema that the edit has made.
void total_changes_follow(struct ledger *ledger, const struct edit *edit,
                          const struct schema *schema);
