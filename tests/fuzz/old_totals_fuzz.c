// Whatever the totals file of 0.2.0 holds, it gives only totals that can be published.
#include "base/envelope.h"
#include "ledger/old_totals.h"
#include "support/outbox_rig.h"

#include <assert.h>
#include <math.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { RECORD_BYTES = 64 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct field in = {.name = "in", .kind = VALUE_COUNTER};
    static uint8_t bytes[200 * RECORD_BYTES];
    static struct running_totals totals;
    static struct outbox_rig rig;
    size = MIN(size, sizeof bytes);
    memcpy(bytes, data, size);
    // No mutation gets past a checksum or a hash, so the first byte of a record asks for them.
    const uint64_t key = totals_key("lines.door.in");
    for (size_t at = 0; at + RECORD_BYTES <= size; at += RECORD_BYTES) {
        if (bytes[at] % 4 == 0) {
            memcpy(bytes + at + ENVELOPE_HEAD, &key, sizeof key);
        }
        if (bytes[at] % 2 == 0) {
            envelope_seal(&(struct envelope){"camstatT", 1}, bytes + at,
                          RECORD_BYTES - ENVELOPE_BYTES);
        }
    }
    struct schema schema = {0};
    schema_add(&schema, WHOLE_FRAME, "lines.door", &in, 0);
    totals_init(&totals);
    outbox_rig_start(&rig, NULL, MIB);
    old_totals_decode(bytes, size, &schema, &totals, rig.outbox);
    for (int i = 0; i < totals.count; i++) {
        assert(isfinite(totals.items[i].inherited) && totals.items[i].inherited >= 0);
    }
    outbox_rig_close(&rig);
    arena_free(&schema.arena);
    return 0;
}
