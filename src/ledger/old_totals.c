#include "ledger/old_totals.h"

#include "base/envelope.h"
#include "base/file.h"
#include "base/log.h"
#include "base/notice.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TOTALS_FILE "totals"

static const struct envelope ENVELOPE = {"camstatT", 1};

struct __attribute__((packed)) old_record {
    uint64_t key; // the hash of a value's path, or 0 in an empty record
    double value;
    // The rest is 0 in a total.
    uint64_t run;
    double time, reading;
    uint32_t seq;
};

enum {
    RECORD_BYTES = ENVELOPE_BYTES + sizeof(struct old_record),
    EVENT_RECORDS = 48,
    FILE_BYTES = (1024 + EVENT_RECORDS) * RECORD_BYTES,
    EVENT_TEXT_BYTES = 512,
};

// Writes the members that 0.2.0 gave its three kinds of event. False for any other value.
static bool write_members(struct text *text, const struct schema_value *value,
                          const struct old_record *record)
{
    char name[SCHEMA_PATH_SIZE], direction[SCHEMA_PATH_SIZE];
    if (sscanf(value->path, "lines.%127[^.].%127s", name, direction) == 2) {
        text_printf(text, ",\"line\":\"%s\",\"direction\":\"%s\",\"total\":", name, direction);
        text_json_number(text, record->value);
    } else if (sscanf(value->path, "states.%127s", name) == 1) {
        text_printf(text, ",\"state\":\"%s\",\"value\":", name);
        text_json_number(text, record->value);
    } else if (sscanf(value->path, "classes.%127s", name) == 1) {
        const char *label = field_label(value->field, record->value);
        text_printf(text, ",\"zone\":\"%s\",\"class\":", name);
        text_printf(text, label ? "\"%s\"" : "%s", label ? label : "null");
    } else {
        return false;
    }
    if (!isnan(record->reading)) {
        text_add(text, ",\"reading\":");
        text_json_number(text, record->reading);
    }
    text_add(text, "}");
    return true;
}

static void repeat_event(const struct old_record *record, const struct schema *schema,
                         struct outbox *outbox)
{
    struct outbox_message *message = calloc(1, sizeof *message + EVENT_TEXT_BYTES);
    for (int i = 0; message && i < schema->value_count; i++) {
        struct text text = text_over(message->text, EVENT_TEXT_BYTES);
        if (totals_key(schema->values[i].path) == record->key &&
            write_members(&text, &schema->values[i], record)) {
            message->kind = OUTBOX_EVENT;
            message->length = (uint32_t)text.length;
            message->stamp = (struct message_stamp){record->run, record->seq, .time = record->time};
            outbox_add(outbox, message);
        }
    }
    free(message);
}

const char *old_totals_decode(const uint8_t *bytes, size_t size, const struct schema *schema,
                              struct running_totals *totals, struct outbox *outbox)
{
    const char *damage = NULL;
    size_t count = 0;
    for (size_t at = 0; at + RECORD_BYTES <= size; at += RECORD_BYTES) {
        const char *fault = envelope_check(&ENVELOPE, bytes + at, RECORD_BYTES);
        struct old_record record;
        memcpy(&record, bytes + at + ENVELOPE_HEAD, sizeof record);
        if (fault) {
            damage = fault;
        } else if (record.key != 0 && record.time != 0) {
            repeat_event(&record, schema, outbox);
        } else if (record.key != 0 && record.value >= 0 && isfinite(record.value)) {
            totals_inherit(totals, record.key, record.value);
            count++;
        }
    }
    if (!damage && size != (count + EVENT_RECORDS) * RECORD_BYTES) {
        return "it is damaged";
    }
    return damage;
}

void old_totals_read(struct old_totals *old, const char *folder, const struct schema *schema,
                     struct running_totals *totals, struct outbox *outbox)
{
    char path[PATH_MAX];
    uint8_t *bytes = malloc(FILE_BYTES);
    const ssize_t size =
        bytes ? file_read(file_path_in(folder, TOTALS_FILE, path), bytes, FILE_BYTES) : -1;
    if (size >= 0) {
        old->present = true;
        old->damage = old_totals_decode(bytes, size, schema, totals, outbox);
    } else if (errno != ENOENT && errno != ENOTDIR) {
        log_warning("cannot read the totals in %s: %s; the file is left as it is", folder,
                    strerror(errno));
    }
    free(bytes);
}

void old_totals_retire(struct old_totals *old, const char *folder)
{
    char path[PATH_MAX], aside[PATH_MAX];
    if (!old->damage) {
        unlink(file_path_in(folder, TOTALS_FILE, path));
    } else if (file_set_aside(file_path_in(folder, TOTALS_FILE, path), "damaged", aside)) {
        notice_add("cannot use all of %s: %s; it is set aside as %s, and the totals in it that are "
                   "whole are kept",
                   path, old->damage, aside);
    }
    old->present = false;
}
