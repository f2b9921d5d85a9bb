// The file of told counts: it is refused with a reason, or gives a fit that can be planned.
#include "metric/objects/count_file.h"

#include <assert.h>
#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_fit(const struct count_records *records, enum objects_method method)
{
    static struct told_count told[MAX_TOLD_COUNTS];
    for (int i = 0; i < records->count; i++) {
        told[i] = records->items[i].told;
    }
    const struct objects_settings settings = {
        .method = method, .min_diameter = 4, .max_diameter = 40, .touching = true};
    const struct fit_result result = fit_find(&settings, told, records->count);
    assert(result.fit.threshold >= 0 && result.fit.threshold <= 1);
    assert(result.fit.share >= 0 && result.fit.share <= 1);
    assert(result.fit.least_contrast >= 0 && result.fit.least_contrast <= 1);
    const double diameter = round(result.fit.split_diameter);
    assert(diameter == 0 ||
           (diameter >= settings.min_diameter && diameter <= settings.max_diameter));
    for (int i = 0; i < records->count; i++) {
        assert(fit_estimate(&told[i].survey, result.setting.knob, result.setting.step) >= 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct count_records records;
    FILE *stream = fmemopen((void *)data, size, "r");
    if (!stream) {
        return 0;
    }
    struct error error = {0};
    if (count_file_parse(stream, "objects.json", &records, &error)) {
        check_fit(&records, OBJECTS_SPOTS);
        check_fit(&records, OBJECTS_REGIONS);
    } else {
        assert(error.message[0]);
    }
    fclose(stream);
    return 0;
}
