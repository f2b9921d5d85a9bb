// Whatever an earlier run left in the state folder, the outbox drains, each message in it is either
// delivered or counted, and new messages come through after them.
#include "base/hash.h"
#include "ledger/outbox/file.h"
#include "support/outbox_rig.h"
#include "support/scratch.h"

#include <assert.h>
#include <endian.h>
#include <stdio.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Makes true each checksum that the input leaves as zero, which mutation would never do.
static void sign(uint8_t *file, size_t size)
{
    static const uint8_t blank[8];
    for (size_t at = 0; at + OUTBOX_RECORD_BYTES <= size; at++) {
        const size_t head = (at == 0 ? OUTBOX_HEADER_BYTES : OUTBOX_RECORD_BYTES) - sizeof blank;
        uint32_t length = 0;
        if (at > 0) {
            memcpy(&length, file + at + 4, sizeof length);
        }
        length = le32toh(length);
        if ((at == 0 || file[at] == 0xff) && length <= size &&
            at + head + sizeof blank + length <= size &&
            memcmp(file + at + head, blank, sizeof blank) == 0) {
            const uint64_t sum = htole64(hash_bytes(hash_bytes(HASH_START, file + at, head),
                                                    file + at + head + sizeof blank, length));
            memcpy(file + at + head, &sum, sizeof sum);
        }
    }
}

static void leave_file(int name, const uint8_t *data, size_t size)
{
    static uint8_t file[16 * KIB];
    size = MIN(size, sizeof file);
    sign(memcpy(file, data, size), size);
    char leaf[32];
    snprintf(leaf, sizeof leaf, "outbox-%015x", name);
    FILE *stream = fopen(scratch_path(leaf), "wb");
    assert(stream);
    fwrite(file, 1, size, stream);
    fclose(stream);
}

// The first byte names the second file, and the next two say where it starts.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 3) {
        return 0;
    }
    const char *folder = scratch_make();
    const size_t split = MIN((size_t)(data[1] | data[2] << 8), size - 3);
    leave_file(0, data + 3, split);
    leave_file(1 + data[0], data + 3 + split, size - 3 - split);

    static struct outbox_rig rig;
    outbox_rig_start(&rig, folder, MIB);
    outbox_rig_add(&rig, OUTBOX_SUMMARY, "fresh");
    double now = 1e12;
    outbox_rig_turn(&rig, now, false);
    const uint64_t depth = outbox_depth(rig.outbox) + rig.telemetry.outbox_dropped;

    uint64_t delivered = 0;
    bool ends_fresh = false;
    for (struct outbox_payload payload;
         outbox_take(rig.outbox, OUTBOX_SUMMARY, ++now, true, &payload); delivered++) {
        ends_fresh = strcmp(payload.json, "fresh") == 0;
        outbox_settle(rig.outbox, OUTBOX_SUMMARY, OUTBOX_DONE, now);
        outbox_rig_turn(&rig, now, false);
    }
    assert(ends_fresh && outbox_depth(rig.outbox) == 0);
    assert(delivered + rig.telemetry.outbox_dropped == depth);
    outbox_rig_close(&rig);
    scratch_remove();
    return 0;
}
