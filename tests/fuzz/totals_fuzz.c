// The totals file's reader: whatever it makes of a file can be written, and is then read as whole.
#include "daemon/totals_file.h"

#include "base/envelope.h"
#include "base/util.h"

#include <assert.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint8_t bytes[2 * TOTALS_FILE_BYTES];
    static struct totals_contents first, second;
    size = MIN(size, sizeof bytes);
    memcpy(bytes, data, size);
    // No mutation gets past a checksum, so mend those of the records that start with an even byte.
    for (size_t at = 0; at + TOTALS_RECORD_BYTES <= size; at += TOTALS_RECORD_BYTES) {
        if (bytes[at] % 2 == 0) {
            envelope_seal(&(struct envelope){"camstatT", 1}, bytes + at,
                          sizeof(struct totals_record));
        }
    }
    totals_decode(&first, bytes, size);
    assert(!totals_decode(&second, bytes, totals_encode(&first, bytes)));
    assert(first.total_count == second.total_count && first.journal_count == second.journal_count);
    return 0;
}
