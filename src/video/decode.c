// No frame that is damaged, or is built on one that was, may be measured. So at any fault the
// decoder is emptied, and packets are passed over until the next key frame. Each counts as lost.
#include "video/decode.h"

#include "base/clock.h"
#include "base/url.h"
#include "source/video/key_frames.h"
#include "video/codec.h"
#include "video/ending.h"
#include "video/failure.h"
#include "video/messages.h"
#include "video/orientation.h"
#include "video/output.h"
#include "video/receiver.h"
#include "video/truncation.h"

#include <libavutil/cpu.h>

enum {
    MAX_THREADS = 4,         // each costs a frame of delay, and two or three of memory
    MAX_HARDWARE_FAULTS = 3, // with no whole frame between them
};

// For how long a live stream that arrives well may give no whole frame, and still count as online.
static const double max_key_wait_seconds = 30;
// A step between timestamps that is this many times the previous step may have skipped a frame.
static const double gap_steps = 1.5;

struct decoding {
    const struct video_job *job;
    struct video_input *input;
    struct packets packets;
    struct receiver *receiver; // NULL unless the video is live
    struct codec codec;
    struct sender sender;
    struct key_frames key_frames;
    AVFrame *frame;
    int failure; // FFmpeg's code, if the codec could not be opened again

    bool joining; // a camera's stream has given no frame yet, so skipped packets are not losses
    bool awaiting_key; // since the start or a fault
    bool recovering;   // from a fault until a frame comes out; the decoder may silently drop some
    bool keys_marked;  // the container marks key frames, as RTP does not for every codec
    bool keys_only;    // for now, no other frames are decoded
    bool hardware_tried;
    bool had_gap;
    int sent;                     // packets sent to the decoder since it was last emptied
    int frames_in_decoder;        // frames that have gone in and not come out
    int faults;                   // since the last whole frame
    double last_frame_at;         // on the monotonic clock
    double last_stamp, last_step; // of packets, in seconds
    // The timestamps show that no frame is missing before the current packet.
    bool stamps_rule_out_gap;
};

static bool is_key(const AVFrame *frame)
{
#ifdef AV_FRAME_FLAG_KEY
    return frame->flags & AV_FRAME_FLAG_KEY;
#else
    return frame->key_frame;
#endif
}

static void check_codec(struct decoding *decoding, int code)
{
    if (code < 0) {
        decoding->failure = code;
    }
}

static void lose_frames(struct decoding *decoding, int count, enum video_loss loss)
{
    // Losses are not reported while a stream is being joined. But they also tell camstat that a
    // live stream is arriving, so they start halfway to its timeout for the first frame.
    const double waited = clock_monotonic() - decoding->last_frame_at;
    if (!decoding->joining || (decoding->receiver && waited > decoding->job->first_timeout / 2)) {
        sender_add_losses(&decoding->sender, count, loss);
    }
}

// For a frame that is intact, but is predicted from one that is missing.
static void lose_dependent_frame(struct decoding *decoding)
{
    const double waited = clock_monotonic() - decoding->last_frame_at;
    const bool expects_key = decoding->receiver && waited < max_key_wait_seconds;
    lose_frames(decoding, 1, expects_key ? LOSS_AWAITING_KEY : LOSS_DAMAGED);
}

// The frames that the decoder holds back are lost too, since any of them may be built on the fault.
static void discard_until_key(struct decoding *decoding, enum video_loss loss)
{
    lose_frames(decoding, decoding->frames_in_decoder, loss);
    if (decoding->sent > 0) {
        check_codec(decoding, codec_reset(&decoding->codec));
    }
    decoding->frames_in_decoder = decoding->sent = 0;
    decoding->awaiting_key = decoding->recovering = true;
}

static void announce_hardware(const struct decoding *decoding)
{
    struct video_record record = {.kind = VIDEO_HARDWARE};
    snprintf(record.codec, sizeof record.codec, "%s", codec_hardware_name(&decoding->codec));
    output_record(record);
}

static void note_gap(struct decoding *decoding)
{
    decoding->had_gap = decoding->sender.gap_since_frame = true;
}

static void handle_damage(struct decoding *decoding)
{
    // Damage may have wiped out the starts of frames, and then one packet stands for several.
    if (input_is_parsed(decoding->input)) {
        note_gap(decoding);
    }
    discard_until_key(decoding, LOSS_DAMAGED);
}

static void handle_decoder_fault(struct decoding *decoding)
{
    handle_damage(decoding);
    if (++decoding->faults >= MAX_HARDWARE_FAULTS && decoding->codec.hardware) {
        check_codec(decoding, codec_use_software(&decoding->codec, 1));
        announce_hardware(decoding);
    }
}

// Skips a packet because the decoder has fallen behind, and switches to several threads. They cost
// memory and delay, so they are used only once a single thread has proved too slow.
static void skip_packet(struct decoding *decoding)
{
    discard_until_key(decoding, LOSS_BEHIND);
    lose_frames(decoding, 1, LOSS_BEHIND);
    const int threads = MIN(av_cpu_count(), MAX_THREADS);
    if (!decoding->codec.hardware && decoding->codec.threads < threads) {
        check_codec(decoding, codec_use_software(&decoding->codec, threads));
    }
}

static bool decoder_complains(struct decoding *decoding)
{
    const struct codec_complaints complaints = messages_take_complaints();
    // A stream's first frame need not be numbered 0, and some streams leave out numbers on purpose.
    const bool missing = complaints.missing_reference && !decoding->stamps_rule_out_gap &&
                         decoding->sent > decoding->codec.threads;
    if (missing) {
        note_gap(decoding);
    }
    return missing || complaints.damage || complaints.lost_slice;
}

static void take_frame(struct decoding *decoding, AVFrame *frame)
{
    decoding->frames_in_decoder = MAX(decoding->frames_in_decoder - 1, 0);
    if (decoding->awaiting_key && !is_key(frame) && frame->pict_type != AV_PICTURE_TYPE_I) {
        lose_dependent_frame(decoding);
        return;
    }
    const int swallowed = decoding->frames_in_decoder - codec_delay(&decoding->codec);
    if (decoding->recovering && swallowed > 0) {
        lose_frames(decoding, swallowed, LOSS_DAMAGED);
        decoding->frames_in_decoder -= swallowed;
    }
    decoding->joining = decoding->awaiting_key = decoding->recovering = false;
    decoding->faults = 0;
    decoding->last_frame_at = clock_monotonic();

    struct sender *sender = &decoding->sender;
    const AVRational rate = decoding->codec.context->framerate;
    if (sender->record.fps == 0 && sender->frames == 0 && rate.num > 0 && rate.den > 0) {
        sender->record.fps = av_q2d(rate);
    }
    key_frames_note(&decoding->key_frames,
                    input_stamp(decoding->input, frame->best_effort_timestamp), is_key(frame));
    sender_add_frame(sender, frame);
}

// Returns false after a fault. A NULL packet drains the frames that the decoder holds.
static bool decode_packet(struct decoding *decoding, const AVPacket *packet)
{
    AVFrame *frame = decoding->frame;
    int code = codec_send(&decoding->codec, packet);
    if (packet && decoding->sent == 1) {
        // When a stream with intra refresh is joined at frame number 0, FFmpeg has no reference
        // picture and drops the frame. That attempt leaves a picture behind, which is enough for a
        // second try.
        const struct codec_complaints complaints = messages_take_complaints();
        if (complaints.damage) {
            code = AVERROR_INVALIDDATA;
        } else if (complaints.lost_slice) {
            code = codec_send(&decoding->codec, packet);
        }
    }
    while (code >= 0) {
        code = codec_receive(&decoding->codec, frame);
        if (decoder_complains(decoding) ||
            (code >= 0 && (frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT))) {
            code = AVERROR_INVALIDDATA;
        } else if (code >= 0) {
            take_frame(decoding, frame);
        }
        av_frame_unref(frame);
    }
    if (code != AVERROR(EAGAIN) && code != AVERROR_EOF) {
        handle_decoder_fault(decoding);
        return false;
    }
    if (!decoding->recovering) {
        // Not every packet makes a frame: it may be a field, or only a reference for others.
        decoding->frames_in_decoder =
            MIN(decoding->frames_in_decoder, codec_delay(&decoding->codec));
    }
    return true;
}

static void drain(struct decoding *decoding)
{
    const bool recovering = decoding->recovering;
    if (decoding->sent > 0 && decode_packet(decoding, NULL)) {
        if (!recovering) {
            decoding->frames_in_decoder = 0;
        }
        discard_until_key(decoding, LOSS_DAMAGED);
    }
}

static void feed(struct decoding *decoding, const AVPacket *packet, bool shown)
{
    if (decoding->sender.frames == 0) {
        decoding->sender.record.layout.orientation =
            orientation_of_video(decoding->input->video, packet);
    }
    decoding->sent++;
    if (shown) {
        decoding->frames_in_decoder++;
    }
    decode_packet(decoding, packet);
}

static void take_key_packet(struct decoding *decoding, const AVPacket *packet, bool shown)
{
    decoding->keys_marked = true;
    if (decoding->awaiting_key && decoding->sent > 0) {
        discard_until_key(decoding, LOSS_DAMAGED);
    }
    if (decoding->job->hardware && !decoding->hardware_tried) {
        drain(decoding);
        decoding->hardware_tried = true;
        check_codec(decoding, codec_try_hardware(&decoding->codec, packet));
        announce_hardware(decoding);
    }
    decoding->keys_only =
        decoding->receiver && key_frames_suffice(&decoding->key_frames, decoding->job->wanted_fps);
    if (decoding->keys_only) {
        drain(decoding);
    }
    decoding->awaiting_key = false;
    if (decoding->failure == 0) {
        feed(decoding, packet, shown);
    }
    if (decoding->keys_only) {
        drain(decoding); // or the decoder would hold the frame back until the next ones
    }
}

static void take_dependent_packet(struct decoding *decoding, const AVPacket *packet, bool shown)
{
    if (decoding->keys_only) {
        key_frames_note(&decoding->key_frames, packets_stamp(&decoding->packets, packet), false);
        decoding->keys_only = key_frames_suffice(&decoding->key_frames, decoding->job->wanted_fps);
    } else if (!decoding->awaiting_key || !decoding->keys_marked) {
        // A recording that starts with such a frame has lost its beginning.
        if (decoding->awaiting_key && shown) {
            decoding->recovering = true;
        }
        feed(decoding, packet, shown);
    } else if (shown) {
        lose_dependent_frame(decoding);
    }
}

static void follow_stamps(struct decoding *decoding, const AVPacket *packet)
{
    // A container with no presentation times, such as AVI, only numbers its packets, so its stamps
    // cannot show a gap.
    double stamp = NAN;
    if (packet->pts != AV_NOPTS_VALUE) {
        stamp = packets_stamp(&decoding->packets, packet);
    }
    const double step = fabs(stamp - decoding->last_stamp);
    decoding->stamps_rule_out_gap = step < gap_steps * decoding->last_step;
    decoding->last_stamp = stamp;
    decoding->last_step = step;
}

static bool is_cut_short(struct decoding *decoding, const AVPacket *packet)
{
    return !decoding->receiver && input_is_recording(decoding->input) &&
           input_is_parsed(decoding->input) && packets_are_over(&decoding->packets) &&
           truncation_found(&decoding->codec, packet);
}

static void take_packet(struct decoding *decoding, const struct video_packet *packet)
{
    const AVPacket *data = packet->data;
    follow_stamps(decoding, data);
    // An edit list may hide frames that others are built on.
    const bool lacks_picture = codec_finds_no_picture(&decoding->codec, data);
    const bool shown = !(data->flags & AV_PKT_FLAG_DISCARD) && !lacks_picture;
    if (packet->after_gap) {
        note_gap(decoding);
        discard_until_key(decoding, LOSS_DAMAGED);
    }
    if (packet->skipped) {
        skip_packet(decoding);
    } else if (packet->damaged || is_cut_short(decoding, data)) {
        handle_damage(decoding);
        lose_frames(decoding, 1, LOSS_DAMAGED);
    } else if (data->flags & AV_PKT_FLAG_KEY) {
        take_key_packet(decoding, data, shown);
    } else {
        take_dependent_packet(decoding, data, shown);
    }
}

static int read_packet(struct decoding *decoding, struct video_packet *packet)
{
    if (decoding->receiver) {
        return receiver_read(decoding->receiver, packet);
    }
    return packets_read(&decoding->packets, packet);
}

// Returns FFmpeg's code for why it ended, or 0 if the sender failed.
static int decode_packets(struct decoding *decoding)
{
    struct video_packet packet = {.data = av_packet_alloc()};
    int code = packet.data ? 0 : AVERROR(ENOMEM);
    while (code >= 0 && !decoding->sender.failed) {
        code = read_packet(decoding, &packet);
        if (code >= 0) {
            take_packet(decoding, &packet);
            av_packet_unref(packet.data);
            code = decoding->failure;
        }
    }
    av_packet_free(&packet.data);
    return code;
}

static bool decode_to_end(struct decoding *decoding, struct error *error)
{
    const int code = decode_packets(decoding);
    receiver_stop(decoding->receiver);
    decoding->receiver = NULL;
    if (decoding->failure < 0) {
        return failure_explain(decoding->job, decoding->failure, error);
    }
    const bool is_file = !url_is(decoding->job->address);
    if (is_file && (code != AVERROR_EOF || decoding->packets.ends_in_gap ||
                    input_extent(decoding->job) == EXTENT_CUT)) {
        // The missing end may include frames that should be shown before those that the decoder
        // holds, so these count as lost too.
        discard_until_key(decoding, LOSS_CUT);
    }
    drain(decoding);
    sender_flush(&decoding->sender);
    if (decoding->sender.failed) {
        *error = decoding->sender.error;
        return false;
    }
    if (!is_file && code != AVERROR_EOF) {
        return failure_explain(decoding->job, code, error);
    }
    if (!input_is_recording(decoding->input)) {
        return true;
    }
    return ending_check(&decoding->packets, &decoding->sender, decoding->had_gap, error);
}

// FFmpeg gives each tile as a stream of its own, and does not say which way up the whole is.
static bool is_tiled(const struct video_input *input)
{
#if LIBAVFORMAT_VERSION_MAJOR >= 61
    for (unsigned i = 0; i < input->streams->nb_stream_groups; i++) {
        if (input->streams->stream_groups[i]->type == AV_STREAM_GROUP_PARAMS_TILE_GRID) {
            return true;
        }
    }
#endif
    (void)input;
    return false;
}

static bool start(struct decoding *decoding, bool snapshot, struct error *error)
{
    if (is_tiled(decoding->input)) {
        return error_set(error, EX_DATAERR,
                         "is a picture in tiles, which FFmpeg does not put together; convert it to "
                         "JPEG or PNG, as heif-convert does");
    }
    if (!decoding->frame || !packets_open(&decoding->packets, decoding->input) ||
        !sender_open(&decoding->sender, decoding->input, snapshot)) {
        return error_no_memory(error);
    }
    const int code = codec_open(&decoding->codec, decoding->input);
    if (code < 0) {
        return failure_explain(decoding->job, code, error);
    }
    if (decoding->job->live && !snapshot) {
        decoding->receiver = receiver_start(&decoding->packets, error);
        return decoding->receiver;
    }
    return true;
}

bool decode_video(struct video_input *input, bool snapshot, struct error *error)
{
    struct decoding decoding = {
        .job = input->job,
        .input = input,
        .frame = av_frame_alloc(),
        .joining = !snapshot && !input_is_recording(input),
        .awaiting_key = true,
        .hardware_tried = snapshot, // one picture is not worth a device
        .last_frame_at = clock_monotonic(),
        .last_stamp = NAN,
        .last_step = NAN,
    };
    const bool done = start(&decoding, snapshot, error) && decode_to_end(&decoding, error);
    output_close();
    sender_close(&decoding.sender);
    codec_close(&decoding.codec);
    packets_close(&decoding.packets);
    av_frame_free(&decoding.frame);
    return done;
}
