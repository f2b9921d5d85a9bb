#include "analyzer/detector/detector.h"

#include "analyzer/detector/program.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/notice.h"
#include "base/thread.h"
#include "render/frame_scaler.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

// All in seconds. A program's first answer takes longer, since it loads its model first.
static const double SLOW_ANSWER = 1;
static const double SLOW_FIRST_ANSWER = 5;
static const double ANSWER_TIMEOUT = 10;
static const double FIRST_ANSWER_TIMEOUT = 60;
static const double SHORTEST_RETRY = 0.25;
static const double LONGEST_RETRY = 30;
// A frame that comes this much too early, as a share of the period, is still due.
static const double PERIOD_TOLERANCE = 0.25;

// A recording goes on without the detector after so many failures in a row, since each may have
// cost it a timeout.
enum { MOST_FAILURES_IN_RECORDING = 3 };
enum { HEADER_BYTES = 64 };

// Who owns the question and the answer.
enum detector_turn {
    TURN_OFFLINE,  // nobody: there is no program to ask
    TURN_FREE,     // the frame loop, which may ask
    TURN_ASKED,    // the thread
    TURN_ANSWERED, // the frame loop, which has an answer to take
};

struct detector_question {
    uint8_t *frame;
    size_t capacity;
    struct layout layout;
    struct framing framing;
    uint64_t number;
    double time;
};

struct detector {
    struct detector_request request;
    pthread_t thread;
    int wake_fd;     // there is a question, or the detector is closing
    int closing_fd;  // it is closing
    int progress_fd; // a question has been answered, or never will be
    _Atomic enum detector_turn turn;
    atomic_bool started, closing;
    atomic_bool failed; // and it has not answered since
    atomic_bool warm;   // the present program has answered before
    struct detector_question question;
    struct detections answer;

    // The frame loop's.
    double due;      // in the frames' time
    double asked_at; // monotonic
    bool asked_warm;
    bool slow;
    struct detections taken;

    // The thread's.
    struct detector_program program;
    uint8_t *picture;
    int failures; // in a row
    struct error last_failure;
};

// --- The thread

// Returns the picture's size in bytes.
static size_t draw_picture(struct detector *detector)
{
    const struct detector_question *question = &detector->question;
    const struct framing *framing = &question->framing;
    const int longer = MAX(framing->width, framing->height);
    const int side = MIN(detector->request.settings->size, longer);
    const int width = MAX(framing->width * side / longer, 1);
    const int height = MAX(framing->height * side / longer, 1);
    const int header =
        snprintf((char *)detector->picture, HEADER_BYTES, "P6\n# frame %" PRIu64 "\n%d %d\n255\n",
                 question->number, width, height);
    const struct canvas canvas = {
        .pixels = detector->picture + header, .width = width, .height = height};
    frame_scale(question->frame, &question->layout, framing, &canvas);
    return header + (size_t)3 * width * height;
}

static bool answer_question(struct detector *detector, struct error *error)
{
    struct detector_program *program = &detector->program;
    const double timeout = detector->warm ? ANSWER_TIMEOUT : FIRST_ANSWER_TIMEOUT;
    const size_t size = draw_picture(detector);
    if (!program_ask(program, detector->picture, size, timeout, detector->closing_fd, error) ||
        !answer_parse(program->line, program->length, detector->request.labels, &detector->answer,
                      error)) {
        return false;
    }
    detector->answer.time = detector->question.time;
    if (detector->failed) {
        log_info("the detector answers again");
    }
    detector->failures = 0;
    detector->failed = false;
    detector->warm = true;
    detector->turn = TURN_ANSWERED;
    eventfd_write(detector->progress_fd, 1);
    return true;
}

// Runs the program until it fails, or the detector closes.
static void run_program(struct detector *detector, struct error *error)
{
    detector->warm = false;
    if (!program_start(&detector->program, &detector->request.settings->command, error)) {
        return;
    }
    enum detector_turn offline = TURN_OFFLINE;
    atomic_compare_exchange_strong(&detector->turn, &offline, TURN_FREE);
    while (!detector->closing) {
        if (detector->turn == TURN_ASKED) {
            if (!answer_question(detector, error)) {
                return;
            }
        } else if (program_watch(&detector->program, detector->wake_fd, error)) {
            eventfd_read(detector->wake_fd, &(eventfd_t){0});
        } else {
            return;
        }
    }
}

static void note_failure(struct detector *detector, const struct error *error)
{
    if (!detector->failed || strcmp(error->message, detector->last_failure.message) != 0) {
        notice_add("the detector %s. Until it answers, only the movers are counted",
                   error->message);
    }
    detector->last_failure = *error;
    detector->failures++;
    detector->failed = true;
    detector->turn = TURN_OFFLINE;
    eventfd_write(detector->progress_fd, 1);
}

static void *serve(void *argument)
{
    struct detector *detector = argument;
    while (!detector->started && !detector->closing) {
        clock_sleep(detector->wake_fd, INFINITY);
    }
    while (!detector->closing) {
        struct error error = {0};
        run_program(detector, &error);
        if (!detector->closing) {
            note_failure(detector, &error);
        }
        program_stop(&detector->program);
        if (detector->request.waits && detector->failures >= MOST_FAILURES_IN_RECORDING) {
            break;
        }
        const double delay = MIN(ldexp(SHORTEST_RETRY, detector->failures - 1), LONGEST_RETRY);
        clock_sleep(detector->closing_fd, clock_monotonic() + delay);
    }
    return NULL;
}

// --- Opening and closing

static void release(struct detector *detector)
{
    close(detector->wake_fd);
    close(detector->closing_fd);
    close(detector->progress_fd);
    free(detector->question.frame);
    free(detector->program.line);
    free(detector->picture);
    free(detector);
}

struct detector *detector_open(const struct detector_request *request, struct error *error)
{
    struct detector *detector = calloc(1, sizeof *detector);
    if (!detector) {
        error_no_memory(error);
        return NULL;
    }
    const size_t side = request->settings->size;
    detector->request = *request;
    detector->turn = TURN_FREE;
    detector->wake_fd = thread_event(error);
    detector->closing_fd = thread_event(error);
    detector->progress_fd = thread_event(error);
    detector->program.line = malloc(LONGEST_ANSWER);
    detector->picture = malloc(HEADER_BYTES + 3 * side * side);
    bool ready = detector->wake_fd >= 0 && detector->closing_fd >= 0 && detector->progress_fd >= 0;
    if (!detector->program.line || !detector->picture) {
        ready = error_no_memory(error);
    }
    if (!ready || !thread_start(&detector->thread, "detector", serve, detector, error)) {
        release(detector);
        return NULL;
    }
    return detector;
}

void detector_close(struct detector *detector)
{
    if (!detector) {
        return;
    }
    detector->closing = true;
    eventfd_write(detector->closing_fd, 1);
    eventfd_write(detector->wake_fd, 1);
    pthread_join(detector->thread, NULL);
    release(detector);
}

// --- The frame loop

static bool make_room(struct detector_question *question, size_t bytes)
{
    if (question->capacity < bytes) {
        free(question->frame);
        question->frame = malloc(bytes);
        question->capacity = question->frame ? bytes : 0;
    }
    return question->frame != NULL;
}

static bool is_due(struct detector *detector, double time)
{
    const double period = 1 / detector->request.settings->fps;
    // The frames' time starts again with each input, and no pictures are owed after a pause.
    if (time < detector->due - 2 * period || time > detector->due + period) {
        detector->due = time;
    }
    if (time < detector->due - PERIOD_TOLERANCE * period) {
        return false;
    }
    detector->due += period;
    return true;
}

static void ask(struct detector *detector, const struct report *report, bool wanted)
{
    struct detector_question *question = &detector->question;
    const struct source_frame *source = &report->source;
    if (!source->data || !make_room(question, source->layout->bytes) || !wanted ||
        !is_due(detector, report->time) ||
        !framing_find(source->framing, source->layout, &question->framing, &(struct error){0})) {
        return;
    }
    memcpy(question->frame, source->data, source->layout->bytes);
    question->layout = *source->layout;
    question->number = report->frame;
    question->time = report->time;
    detector->asked_at = clock_monotonic();
    detector->asked_warm = detector->warm;
    // The program may have ended meanwhile.
    enum detector_turn free_turn = TURN_FREE;
    if (atomic_compare_exchange_strong(&detector->turn, &free_turn, TURN_ASKED)) {
        eventfd_write(detector->wake_fd, 1);
    }
}

static bool is_late(const struct detector *detector, double limit)
{
    return !detector->request.waits && clock_monotonic() - detector->asked_at > limit;
}

static void note_slowness(struct detector *detector, bool slow)
{
    if (slow && !detector->slow) {
        notice_add(
            "the detector is too slow, so only the movers are counted; it must answer within "
            "%.0f s. Use a smaller model, or lower detector.size",
            SLOW_ANSWER);
    }
    detector->slow = slow;
}

static const struct detections *take_answer(struct detector *detector)
{
    enum detector_turn turn = detector->turn;
    if (turn == TURN_ASKED &&
        is_late(detector, detector->asked_warm ? SLOW_ANSWER : SLOW_FIRST_ANSWER)) {
        note_slowness(detector, true);
    }
    if (turn != TURN_ANSWERED) {
        return NULL;
    }
    detector->taken = detector->answer;
    atomic_compare_exchange_strong(&detector->turn, &turn, TURN_FREE);
    if (is_late(detector, SLOW_ANSWER)) {
        return NULL;
    }
    note_slowness(detector, false);
    return &detector->taken;
}

const struct detections *detector_feed(struct detector *detector, const struct report *report,
                                       bool wanted)
{
    if (!atomic_exchange(&detector->started, true)) {
        eventfd_write(detector->wake_fd, 1);
    }
    const struct detections *answer = take_answer(detector);
    if (detector->turn == TURN_FREE) {
        ask(detector, report, wanted || detector->failed);
    }
    if (!detector->request.waits) {
        return answer;
    }
    while (detector->turn == TURN_ASKED) {
        clock_sleep(detector->progress_fd, INFINITY);
        eventfd_read(detector->progress_fd, &(eventfd_t){0});
    }
    return take_answer(detector);
}

bool detector_is_down(const struct detector *detector)
{
    return detector->failed || detector->slow;
}
