#include "video/failure.h"

#include "base/url.h"
#include "video/input.h"
#include "video/messages.h"

bool failure_of_recording(bool cut, struct error *error)
{
    return error_set(error, EX_DATAERR, "the video %s; copy it again from where it was recorded",
                     cut ? "is cut short, or was never finished" : "is damaged or cut short");
}

static bool explain_file(const struct video_job *job, int code, struct error *error)
{
    const enum extent extent = input_extent(job);
    if (extent == EXTENT_UNKNOWN) {
        return error_set(error, EX_DATAERR,
                         "is not Y4M, JPEG, PNG, PGM, PPM, PFM or video that FFmpeg can read (%s); "
                         "for raw frames set source.format, width and height",
                         av_err2str(code));
    }
    if (extent != EXTENT_WHOLE) {
        return failure_of_recording(extent == EXTENT_CUT, error);
    }
    return error_set(error, EX_DATAERR,
                     "is damaged, or holds no video that FFmpeg can read (%s); copy it again, or "
                     "convert it",
                     av_err2str(code));
}

// Some cameras take the login as parameters of the address.
static bool names_password(const char *address)
{
    return strcasestr(address, "pass") || strcasestr(address, "pwd") ||
           strcasestr(address, "token");
}

static bool explain_refusal(const struct video_job *job, int code, struct error *error)
{
    const struct dialogue *dialogue = &messages_connection()->dialogue;
    if (dialogue->redirect[0] && !url_may_share_login(job->address, dialogue->redirect)) {
        char shown[256];
        url_public(dialogue->redirect, shown, sizeof shown);
        return error_set(error, EX_CONFIG,
                         "the camera redirects to %s, which wants a login; a password is not sent "
                         "to another host or without TLS, so give that address as the source",
                         shown);
    }
    if (!dialogue_is_answerable(dialogue)) {
        return error_set(error, EX_PROTOCOL,
                         "the camera asks for %s authentication, which FFmpeg cannot give; allow "
                         "the MD5 digest in the camera's settings",
                         dialogue->challenge_name);
    }
    // FFmpeg gives a login only when it is asked for one.
    const bool login_in_parameters = !url_has_login(job->address) && names_password(job->address);
    if (!login_in_parameters && dialogue->status != 0 && dialogue->challenge == CHALLENGE_NONE) {
        return error_set(error, EX_NOINPUT,
                         "the camera denied access (status %d) without asking for a login; check "
                         "the path, and that the camera allows this machine's address",
                         dialogue->status);
    }
    if (!login_in_parameters && !url_has_login(job->address)) {
        return error_set(error, EX_CONFIG,
                         "the camera wants a login; set source.username and source.password_file");
    }
    if (code == AVERROR_HTTP_FORBIDDEN) {
        return error_set(error, EX_NOPERM,
                         "the camera refused the login (403 Forbidden); check that the user may "
                         "see this stream and is not locked out, and then the password");
    }
    return error_set(error, EX_NOPERM,
                     "the camera refused the login; check source.username and "
                     "source.password_file");
}

static bool explain_connection(int code, struct error *error)
{
    const struct connection_log *connection = messages_connection();
    if (strcasestr(connection->tls_problem, "certificate")) {
        return error_set(error, EX_IOERR,
                         "the camera's certificate is not trusted (%s); use the host name that is "
                         "in it, and give it or its issuer as source.ca_file",
                         connection->tls_problem);
    }
    return error_set(error, EX_IOERR,
                     "the connection failed: %s; check the address, and that the camera is on",
                     connection->tls_problem[0] ? connection->tls_problem : av_err2str(code));
}

bool failure_explain(const struct video_job *job, int code, struct error *error)
{
    if (code == AVERROR(ENOMEM)) {
        return error_no_memory(error);
    }
    if (!url_is(job->address)) {
        return explain_file(job, code, error);
    }
    switch (code) {
    case AVERROR_HTTP_UNAUTHORIZED:
    case AVERROR_HTTP_FORBIDDEN:
        return explain_refusal(job, code, error);
    case AVERROR_HTTP_NOT_FOUND:
        return error_set(error, EX_NOINPUT,
                         "the camera has no such stream; check the path in the address");
    case AVERROR_HTTP_BAD_REQUEST:
    case AVERROR_HTTP_OTHER_4XX:
    case AVERROR_HTTP_SERVER_ERROR:
#ifdef AVERROR_HTTP_TOO_MANY_REQUESTS
    case AVERROR_HTTP_TOO_MANY_REQUESTS:
#endif
        return error_set(error, EX_IOERR,
                         "the camera answered with status %d; check the address, and that the "
                         "camera is not busy with other clients",
                         messages_connection()->dialogue.status);
    case AVERROR_EXIT: // at a deadline of our own
        return explain_connection(AVERROR(ETIMEDOUT), error);
    case AVERROR(ELOOP):
        return error_set(error, EX_PROTOCOL,
                         "the camera's redirects lead to no stream; give the stream's own address");
    case AVERROR(EPROTONOSUPPORT):
        return error_set(error, EX_PROTOCOL,
                         "the camera will send its video over neither TCP nor UDP; check its "
                         "transport settings, and that it is not busy with other clients");
    case AVERROR(ENOTSUP):
        return error_set(error, EX_CONFIG,
                         "this FFmpeg cannot check an rtsps camera's certificate, and none up to "
                         "7.1 can; on a network that you trust, set source.tls_verify = false");
    case AVERROR_INVALIDDATA:
    case AVERROR_STREAM_NOT_FOUND:
    case AVERROR_DECODER_NOT_FOUND:
        return error_set(error, EX_DATAERR,
                         "gives no picture or video that FFmpeg can read (%s); check the address",
                         av_err2str(code));
    default:
        return explain_connection(code, error);
    }
}
