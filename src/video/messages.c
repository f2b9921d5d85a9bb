#include "video/messages.h"

#include "base/util.h"

#include <libavutil/avstring.h>
#include <stdatomic.h>

enum { MAX_GAPS = 64 };

static struct connection_log connection;

// FFmpeg reads ahead while it looks into a file, so a gap is kept until the packets reach it.
static struct {
    const AVFormatContext *streams;
    int64_t offsets[MAX_GAPS];
    int count;
} gaps;

static struct {
    atomic_bool damage, lost_slice, missing_reference;
} complaints;

static bool starts_with(const char *format, const char *start)
{
    return av_strstart(format, start, NULL);
}

// FFmpeg logs each response header from its own buffer, just before it parses the line. It has no
// option to choose among digests, so an offer that would displace MD5 is disabled by changing it in
// that buffer. With an FFmpeg that works differently, this has no effect.
static void parse_header_log(const char *format, va_list arguments)
{
    if (strcmp(format, "header='%s'\n") == 0 || strcmp(format, "line='%s'\n") == 0) {
        char *line = va_arg(arguments, char *);
        if (!dialogue_hear(&connection.dialogue, line)) {
            line[0] = 'X'; // turns it into an unknown header, which FFmpeg ignores
        }
    } else if (starts_with(format, "Sending:\n%s")) {
        if (starts_with(va_arg(arguments, const char *), "SETUP ")) {
            connection.transport_requested = true;
        }
    }
}

static void parse_tls_log(int level, const char *format, va_list arguments)
{
    char *problem = connection.tls_problem;
    if (level <= AV_LOG_ERROR && !problem[0]) {
        av_log_format_line2(NULL, level, format, arguments, problem, sizeof connection.tls_problem,
                            &(int){0});
        problem[strcspn(problem, "\n")] = '\0';
    }
}

static void parse_demuxer_log(int level, const char *format)
{
    // Faults in FLV's metadata and in the marking of key frames cost no frame.
    const bool harmless = av_stristr(format, "AMF") || av_stristr(format, "keyframe");
    const bool lost = (level <= AV_LOG_ERROR && !harmless) || starts_with(format, "RTP: missed");
    if (lost && gaps.count < MAX_GAPS) {
        gaps.offsets[gaps.count++] = gaps.streams->pb ? avio_tell(gaps.streams->pb) : 0;
    }
}

// Decoders also complain of much that spoils no picture, so only these messages count.
static void parse_codec_log(const char *format, va_list arguments)
{
    static const char *const signs_of_damage[] = {
        "concealing ",                 // H.264, MPEG-2 and MPEG-4
        "Could not find ref with POC", // H.265
        "The cu_qp_delta ",            // H.265
        "CABAC_MAX_BIN",               // H.265
        "error y=",                    // MJPEG
    };
    for (size_t i = 0; i < COUNT_OF(signs_of_damage); i++) {
        if (starts_with(format, signs_of_damage[i])) {
            complaints.damage = true;
        }
    }
    // A default of 0 means that there is no other picture to use in its place.
    if (starts_with(format, "decode_slice_header error") ||
        (starts_with(format, "Missing reference picture, default is %d") &&
         va_arg(arguments, int) == 0)) {
        complaints.lost_slice = true;
    }
    if (starts_with(format, "Frame num gap")) {
        complaints.missing_reference = true;
    }
}

static void on_log(void *context, int level, const char *format, va_list arguments)
{
    if (!context) {
        return;
    }
    const AVClass *class = *(const AVClass **)context;
    if (!class) {
        return;
    }
    if (class == avcodec_get_class()) {
        if (((const AVCodecContext *)context)->opaque == &complaints) {
            parse_codec_log(format, arguments);
        }
    } else if (level == AV_LOG_TRACE) {
        parse_header_log(format, arguments);
    } else if (class == avformat_get_class() && context == gaps.streams) {
        parse_demuxer_log(level, format);
    } else if (class->item_name && strcmp(class->item_name(context), "tls") == 0) {
        parse_tls_log(level, format, arguments);
    }
}

void messages_listen(void)
{
    av_log_set_callback(on_log);
}

struct connection_log *messages_connection(void)
{
    return &connection;
}

void messages_watch_demuxer(const AVFormatContext *streams)
{
    gaps.streams = streams;
    gaps.count = 0;
}

bool messages_take_gap(int64_t offset)
{
    int kept = 0;
    for (int i = 0; i < gaps.count; i++) {
        if (gaps.offsets[i] > offset) {
            gaps.offsets[kept++] = gaps.offsets[i];
        }
    }
    const bool found = kept < gaps.count;
    gaps.count = kept;
    return found;
}

void messages_watch_codec(AVCodecContext *codec)
{
    codec->opaque = &complaints;
}

struct codec_complaints messages_take_complaints(void)
{
    return (struct codec_complaints){
        .damage = atomic_exchange(&complaints.damage, false),
        .lost_slice = atomic_exchange(&complaints.lost_slice, false),
        .missing_reference = atomic_exchange(&complaints.missing_reference, false),
    };
}
