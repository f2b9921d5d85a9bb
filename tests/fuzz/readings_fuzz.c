// What readings keep: a dial's example, a told value, and the counters. Whatever is accepted is
// used.
#include "analyzer/readings/kept_counters.h"
#include "analyzer/readings/taught_files.h"
#include "base/util.h"

#include <assert.h>
#include <math.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { LARGEST_PAYLOAD = sizeof(struct dial_example) + KEPT_COUNTERS_BYTES };

static void try_example(const uint8_t *file, size_t size)
{
    static struct dial_example example;
    if (taught_decode_example(file, size, &example)) {
        return;
    }
    struct pointer_model model = {0};
    pointer_model_add(&model, &example);
    float scores[PLACES] = {0};
    pointer_model_score(&model, &example.rings, scores);
    for (int place = 0; place < PLACES; place++) {
        assert(isfinite(scores[place]));
    }
}

static const struct reading_settings water = {
    .name = "water", .type = READING_WHEELS, .digits = 3, .max_rate = 60};

// Its wheels show 000.0, for long enough to correct any counter that can be corrected quickly.
static void read_meter(struct instrument *meter)
{
    for (int i = 0; i < water.digits; i++) {
        meter->row.wheels[i].places[0] = 1;
    }
    for (int minute = 0; minute < 4; minute++) {
        instrument_conclude(meter, 60 * minute);
        assert(isfinite(meter->counter.memory.value));
    }
}

static void try_value(const uint8_t *file, size_t size)
{
    struct told_value told;
    if (taught_decode_value(file, size, &told)) {
        return;
    }
    static struct instrument meter;
    instrument_init(&meter, &water);
    counter_tell(&meter.counter, told.value, told.time);
    read_meter(&meter);
}

static void try_counters(const uint8_t *file, size_t size)
{
    struct kept_counters kept = {0};
    if (kept_counters_decode(&kept, file, size) || kept.count == 0) {
        return;
    }
    // No mutation finds the hashes of a counter, so the first record is given this one's.
    static struct instrument meter;
    instrument_init(&meter, &water);
    const struct instrument_list list = {1, &meter};
    counter_tell(&meter.counter, 0, 0);
    struct kept_counters own;
    kept_counters_take(&own, &list, 0);
    kept.items[0].name = own.items[0].name;
    kept.items[0].format = own.items[0].format;
    kept_counters_give(&kept, &list, 0);
    read_meter(&meter);
}

static void try_each(const uint8_t *file, size_t size)
{
    try_example(file, size);
    try_value(file, size);
    try_counters(file, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    try_each(data, size);
    if (size > LARGEST_PAYLOAD) {
        return 0;
    }
    // No mutation gets past the checksum, so the data is also sealed as each kind's payload.
    static const struct envelope envelopes[] = {{"camstatD", 1}, {"camstatV", 1}, {"camstatM", 1}};
    static uint8_t file[ENVELOPE_BYTES + LARGEST_PAYLOAD];
    memcpy(file + ENVELOPE_HEAD, data, size);
    for (size_t i = 0; i < COUNT_OF(envelopes); i++) {
        try_each(file, envelope_seal(&envelopes[i], file, size));
    }
    return 0;
}
