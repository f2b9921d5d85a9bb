#include "video/fetch.h"

#include "base/clock.h"
#include "base/url.h"
#include "video/decode.h"
#include "video/failure.h"
#include "video/messages.h"
#include "video/network.h"
#include "video/output.h"
#include "video/pictures.h"

enum {
    HTTP_TOO_MANY_REQUESTS = 429,
    HTTP_SERVER_ERROR_CLASS = 5, // the first digit of the status
};

// The longest wait between the start of a failed fetch and the next try.
static const double retry_seconds = 1;
// A snapshot that has taken this share of the timeout is given up, to leave time for another.
static const double fetch_share = 0.3;
// A camera that is always slow gets longer: this many times what its last fetch took.
static const double slowness_allowed = 2;

// What the fetches so far have shown.
struct fetching {
    const struct video_job *job;
    bool snapshot;
    bool relayed; // camstat has been told that pictures follow, and takes no more records
};

static bool is_one_picture(const struct video_input *input)
{
    const bool over_http = input->bytes && url_is(input->job->address);
    return over_http && (input_has_type(input, "image/") || input->video->nb_frames == 1 ||
                         strstr(input->streams->iformat->name, "_pipe"));
}

static bool send_input(struct fetching *fetching, struct video_input *input, struct error *error)
{
    const struct video_job *job = fetching->job;
    if (input->bytes && url_is(job->address) && pictures_found(input)) {
        if (!fetching->relayed) {
            fetching->relayed = true;
            fetching->snapshot = !input_has_type(input, "multipart/");
            const double fps = fetching->snapshot ? job->snapshot_fps : 0;
            output_record((struct video_record){.kind = VIDEO_PICTURES, .fps = fps});
        }
        return pictures_relay(input, error);
    }
    if (fetching->relayed) {
        return failure_explain(job, AVERROR_INVALIDDATA, error);
    }
    const int code = input_find_video(input);
    if (code < 0) {
        return failure_explain(job, code, error);
    }
    fetching->snapshot = is_one_picture(input);
    return decode_video(input, fetching->snapshot, error);
}

static bool fetch(struct fetching *fetching, struct error *error)
{
    struct video_input input;
    const int code = input_open(&input, fetching->job);
    bool done = false;
    if (code >= 0) {
        done = send_input(fetching, &input, error);
    } else {
        failure_explain(fetching->job, code, error);
    }
    input_close(&input);
    return done;
}

static bool was_busy(void)
{
    const int status = messages_connection()->dialogue.status;
    return status == HTTP_TOO_MANY_REQUESTS || status / 100 == HTTP_SERVER_ERROR_CLASS;
}

// Fetches snapshots at the job's rate, and retries a failed fetch. Returns if camstat would time
// out before the next try, so that the log shows the true cause. Also returns when a login is
// refused for the second time with no success in between, so that the camera does not lock the
// account.
static bool fetch_for_ever(struct fetching *fetching, double started, struct error *error)
{
    const struct video_job *job = fetching->job;
    const double interval = 1 / job->snapshot_fps;
    double succeeded = clock_monotonic();
    double needed = succeeded - started;
    double due = started + interval;
    int refusals = 0;
    for (;;) {
        clock_sleep(-1, due);
        started = clock_monotonic();
        network_set_deadline(started + fmax(fetch_share * job->timeout, slowness_allowed * needed));
        if (fetch(fetching, error)) {
            succeeded = clock_monotonic();
            needed = succeeded - started;
            due = fmax(due + interval, succeeded);
            refusals = 0;
            continue;
        }
        due = fmax(started + fmin(interval, retry_seconds), clock_monotonic());
        if (error->code == EX_NOPERM) {
            refusals++;
        }
        if (refusals > 1 || due + needed >= succeeded + job->timeout) {
            return false;
        }
    }
}

bool fetch_all(const struct video_job *job, struct error *error)
{
    struct fetching fetching = {.job = job};
    double started = clock_monotonic();
    bool done = fetch(&fetching, error);
    if (!done && !network_is_rtsp(job->address) && was_busy()) {
        clock_sleep(-1, started + retry_seconds);
        started = clock_monotonic();
        done = fetch(&fetching, error);
    }
    if (done && fetching.snapshot && job->repeat) {
        return fetch_for_ever(&fetching, started, error);
    }
    return done;
}
