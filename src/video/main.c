// camstat-video: the only program here that links FFmpeg. See source/video/protocol.h.
#include "base/url.h"
#include "video/encode.h"
#include "video/fetch.h"
#include "video/messages.h"

#include <ctype.h>
#include <unistd.h>

static bool read_job(struct video_job *job, struct error *error)
{
    if (isatty(STDIN_FILENO) || read(STDIN_FILENO, job, sizeof *job) != sizeof *job ||
        job->magic != video_magic()) {
        return error_set(error, EX_USAGE,
                         VIDEO_PROGRAM " is for camstat " CAMSTAT_VERSION
                                       " alone to run; after an upgrade, restart camstat");
    }
    // FFmpeg knows a scheme only in small letters.
    for (char *c = job->address; url_is(job->address) && *c != ':'; c++) {
        *c = (char)tolower((unsigned char)*c);
    }
    return true;
}

static bool check_ca_file(const struct video_job *job, struct error *error)
{
    const bool secure =
        url_has_scheme(job->address, "rtsps") || url_has_scheme(job->address, "https");
    if (secure && job->ca_file[0] && access(job->ca_file, R_OK) != 0) {
        return error_set(error, EX_CONFIG, "cannot read source.ca_file: %s", strerror(errno));
    }
    return true;
}

static bool do_job(const struct video_job *job, struct error *error)
{
    if (job->encode) {
        return encode_all(job, error);
    }
    return check_ca_file(job, error) && fetch_all(job, error);
}

int main(void)
{
    static struct video_job job;
    struct error error = {0};
    messages_listen();
    if (!read_job(&job, &error) || !do_job(&job, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return error.code;
    }
    return 0;
}
