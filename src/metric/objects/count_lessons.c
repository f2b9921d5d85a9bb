#include "metric/objects/count_lessons.h"

#include "base/notice.h"
#include "base/url.h"
#include "cl/objects/tuning.h"
#include "metric/objects/count_file.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define METRIC_NAME "objects"
// The VALUE that forgets all the counts.
#define FORGET "auto"

enum { MOST_OBJECTS = 10000000 };

static bool name_count(const struct schema *schema, int index, char name[SCHEMA_PATH_SIZE])
{
    const struct schema_value *value = &schema->values[index];
    if (strcmp(value->metric, METRIC_NAME) != 0 || strcmp(value->field->name, "count") != 0) {
        return false;
    }
    const int length = (int)(strrchr(value->path, '.') - value->path);
    snprintf(name, SCHEMA_PATH_SIZE, "%.*s", length, value->path);
    return true;
}

static bool parse(const struct learner_context *context, const char *value, struct lesson *lesson,
                  struct error *error)
{
    if (!context->labels_file && strcasecmp(value, FORGET) == 0) {
        lesson->truth = NAN;
        lesson->needs_picture = false;
        return true;
    }
    if (!learner_parse_number(value, &lesson->truth, error)) {
        return false;
    }
    if (lesson->truth < 0 || lesson->truth > MOST_OBJECTS ||
        lesson->truth != floor(lesson->truth)) {
        return error_set(error, EX_USAGE, "%s is no count; give a whole number from 0 to %d", value,
                         MOST_OBJECTS);
    }
    return true;
}

// --- The survey

// Puts one measurement into the survey of each lesson.
static bool note_counts(const struct report *report, struct lesson *lessons, int count,
                        enum knob knob, int step, struct error *error)
{
    for (int i = 0; i < count; i++) {
        const double found = report->values[lessons[i].index];
        if (isnan(found)) {
            return error_set(error, EX_DATAERR,
                             "the picture is grey, but objects are counted in one colour; set "
                             "channel = \"luma\"");
        }
        struct count_survey *survey = lessons[i].sample;
        survey->counts[knob][step] = (int32_t)found;
    }
    return true;
}

// It ignores a threshold that is set, so that it still holds if that key is removed.
static bool survey(const void *settings, struct rerun *rerun, struct lesson *lessons, int count,
                   struct error *error)
{
    struct objects_settings trial = *(const struct objects_settings *)settings;
    trial.threshold = OBJECTS_THRESHOLD_AUTO;
    for (enum knob knob = 0; knob < KNOB_COUNT; knob++) {
        for (int step = 0; fit_has_knob(&trial, knob) && step < fit_knob_steps(knob); step++) {
            trial.fit = fit_at(&trial, knob, step);
            const struct report *report = rerun->measure(rerun, &trial, error);
            if (!report || !note_counts(report, lessons, count, knob, step, error)) {
                return false;
            }
        }
    }
    return true;
}

// --- The records

static void describe_settings(const struct objects_settings *settings, char text[OPTION_TEXT_SIZE])
{
    snprintf(text, OPTION_TEXT_SIZE, "%s %s of %g to %g%s%s",
             settings->polarity == OBJECTS_DARK ? "dark" : "bright",
             settings->method == OBJECTS_SPOTS ? "spots" : "regions", settings->min_diameter,
             settings->max_diameter, settings->touching ? "" : ", not touching",
             settings->drop_clutter ? "" : ", with clutter");
}

static bool holds_for(const struct count_record *record, const struct objects_settings *settings)
{
    char text[OPTION_TEXT_SIZE];
    describe_settings(settings, text);
    return strcmp(record->settings, text) == 0;
}

// The stored counts, and the fit to those that hold for the present settings.
struct count_book {
    struct count_records records;
    struct told_count used[MAX_TOLD_COUNTS];
    int used_count;
    struct fit_result result;
};

static void refit(struct count_book *book, const struct objects_settings *settings)
{
    book->used_count = 0;
    for (int i = 0; i < book->records.count; i++) {
        if (holds_for(&book->records.items[i], settings)) {
            book->used[book->used_count++] = book->records.items[i].told;
        }
    }
    book->result = fit_find(settings, book->used, book->used_count);
}

// The caller frees the result, which is NULL on failure.
static struct count_book *read_book(const char *folder, const struct objects_settings *settings,
                                    struct error *error)
{
    struct count_book *book = malloc(sizeof *book);
    if (!book) {
        error_no_memory(error);
        return NULL;
    }
    if (!count_file_read(folder, &book->records, error)) {
        free(book);
        return NULL;
    }
    refit(book, settings);
    return book;
}

static void recall(void *values, const char *folder, const struct given_keys *given)
{
    struct objects_settings *settings = values;
    settings->must_drop_clutter =
        settings->drop_clutter && given->has(given, METRIC_NAME ".drop_clutter");
    struct error error;
    struct count_book *book = read_book(folder, settings, &error);
    if (!book) {
        notice_add("objects are counted as if no count had been told: %s", error.message);
        return;
    }
    if (book->records.count > 0 && book->used_count == 0) {
        notice_add("the counts that were told are not used, since they were of %s; tell them again",
                   book->records.items[book->records.count - 1].settings);
    }
    settings->fit = book->result.fit;
    free(book);
}

static struct count_record make_record(const struct learner_context *context,
                                       const struct lesson *lesson)
{
    struct count_record record = {
        .told = {(int)lesson->truth, *(const struct count_survey *)lesson->sample}};
    name_count(context->schema, lesson->index, record.name);
    describe_settings(context->settings, record.settings);
    if (lesson->picture) {
        char path[PATH_MAX];
        url_public(lesson->picture, path, sizeof path);
        snprintf(record.picture, sizeof record.picture, "%.*s", NAME_MAX, basename(path));
    }
    return record;
}

// A picture is known by its survey, so to tell its count again corrects that.
static bool is_same_picture(const struct count_record *a, const struct count_record *b)
{
    return strcmp(a->name, b->name) == 0 && strcmp(a->settings, b->settings) == 0 &&
           memcmp(&a->told.survey, &b->told.survey, sizeof a->told.survey) == 0;
}

static void remove_record(struct count_records *records, int index)
{
    records->count--;
    memmove(&records->items[index], &records->items[index + 1],
            (records->count - index) * sizeof records->items[0]);
}

static void add_record(struct count_records *records, const struct count_record *record)
{
    for (int i = records->count - 1; i >= 0; i--) {
        if (is_same_picture(&records->items[i], record)) {
            remove_record(records, i);
        }
    }
    if (records->count == MAX_TOLD_COUNTS) {
        remove_record(records, 0);
    }
    records->items[records->count++] = *record;
}

// --- Telling the user

static void say_fit(const struct learner_context *context, const struct count_book *book)
{
    const struct objects_settings *settings = context->settings;
    const int count = book->used_count;
    char result[128] = "the automatic threshold does best";
    const struct objects_fit *fit = &book->result.fit;
    if (fit->split_diameter > 0) {
        snprintf(result, sizeof result, "clumps are split into spots of up to %.1f pixels",
                 fit->split_diameter);
    } else if (fit->share > 0) {
        snprintf(result, sizeof result, "the threshold is %.2f of each frame's typical contrast",
                 fit->share);
    } else if (fit->threshold > 0) {
        snprintf(result, sizeof result, "the threshold is %.3f", fit->threshold);
    }
    learner_say(context, "objects has been told %d count%s, by which %s", count,
                count == 1 ? "" : "s", result);
    if (settings->threshold != OBJECTS_THRESHOLD_AUTO) {
        learner_say(
            context,
            "but objects.threshold is set to %g, and that wins; remove it to use the fitted one",
            settings->threshold);
    }
}

static int estimate(const struct count_book *book, const struct told_count *told)
{
    return fit_estimate(&told->survey, book->result.setting.knob, book->result.setting.step);
}

static void say_misses(const struct learner_context *context, const struct count_book *book)
{
    int misses = 0;
    for (int i = 0; i < book->used_count; i++) {
        if (fit_error(estimate(book, &book->used[i]), book->used[i].truth) > LARGE_ERROR) {
            misses++;
        }
    }
    if (misses > 0) {
        learner_say(
            context,
            "that is still far from %d of them; check those counts, the polarity and the diameters",
            misses);
    }
}

static bool forget(const struct learner_context *context, struct error *error)
{
    if (!count_file_remove(context->folder, error)) {
        return false;
    }
    learner_say(context, "objects has forgotten all the counts that it was told");
    return true;
}

static bool learn(const struct learner_context *context, const struct lesson *lessons, int count,
                  struct error *error)
{
    if (isnan(lessons[0].truth)) {
        return forget(context, error);
    }
    struct count_book *book = read_book(context->folder, context->settings, error);
    if (!book) {
        return false;
    }
    for (int i = 0; i < count; i++) {
        const struct count_record record = make_record(context, &lessons[i]);
        add_record(&book->records, &record);
    }
    const bool written = count_file_write(context->folder, &book->records, error);
    if (written) {
        refit(book, context->settings);
        say_fit(context, book);
        say_misses(context, book);
    }
    free(book);
    return written;
}

static bool review(const struct learner_context *context, const struct lesson *lessons, int count,
                   struct error *error)
{
    (void)lessons;
    struct count_book *book = read_book(context->folder, context->settings, error);
    if (!book) {
        return false;
    }
    if (count == 0 && book->used_count == 0) {
        learner_say(context, "objects has been told no count");
    } else if (count == 0) {
        say_fit(context, book);
    }
    if (book->used_count > 0) {
        learner_say(context, "  %7s %7s %7s  %s", "told", "untold", "fitted", "of");
    }
    for (int i = 0; i < book->records.count; i++) {
        const struct count_record *record = &book->records.items[i];
        if (holds_for(record, context->settings)) {
            learner_say(context, "  %7d %7d %7d  %s in %s", record->told.truth,
                        record->told.survey.counts[KNOB_NONE][0], estimate(book, &record->told),
                        record->name, record->picture[0] ? record->picture : "a live frame");
        }
    }
    free(book);
    return true;
}

const struct learner count_learner = {
    .noun = "count",
    .name = name_count,
    .parse = parse,
    .sample_size = sizeof(struct count_survey),
    .survey = survey,
    .learn = learn,
    .recall = recall,
    .reloads = true,
    .review = review,
};
