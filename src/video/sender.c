#include "video/sender.h"

#include "base/process.h"
#include "base/url.h"
#include "video/output.h"

#include <ctype.h>

// A header or a stamp that implies more lost frames than this is itself damaged.
static const int64_t max_believable_losses = 10000000;

bool sender_open(struct sender *sender, const struct video_input *input, bool snapshot)
{
    *sender = (struct sender){
        .input = input,
        .record.fps = snapshot ? input->job->snapshot_fps : input_fps(input),
        .stamped = !snapshot,
        .held = av_frame_alloc(),
        .last_stamp = NAN,
        .last_interval = NAN,
    };
    const char *name = avcodec_get_name(input->video->codecpar->codec_id);
    for (size_t i = 0; name[i] && i < sizeof sender->record.codec - 1; i++) {
        sender->record.codec[i] = (char)toupper(name[i]);
    }
    return sender->held;
}

void sender_close(struct sender *sender)
{
    av_frame_free(&sender->held);
}

static void send_held(struct sender *sender, double next_stamp)
{
    if (sender->held->buf[0] && !sender->failed) {
        sender->record.stamp = sender->last_stamp;
        sender->record.next_stamp = next_stamp;
        sender->failed =
            !output_frame(sender->record, sender->held, sender->input->job->colour, &sender->error);
    }
    av_frame_unref(sender->held);
}

void sender_flush(struct sender *sender)
{
    send_held(sender, NAN);
}

void sender_add_losses(struct sender *sender, int64_t count, enum video_loss loss)
{
    if (count <= 0 || count > max_believable_losses) {
        return;
    }
    sender_flush(sender);
    for (int64_t i = 0; i < count && !sender->failed; i++) {
        output_record((struct video_record){.kind = VIDEO_LOST, .loss = loss});
    }
    sender->lost += count;
    sender->lost_since_frame += count;
}

void sender_add_losses_until(struct sender *sender, double stamp, enum video_loss loss)
{
    double interval = sender->last_interval;
    if (sender->record.fps > 0) {
        interval = 1 / sender->record.fps;
    }
    // With no frame before it, a loss runs from the start of the video.
    double since = sender->last_stamp + interval;
    if (sender->frames == 0) {
        since = input_stamp(sender->input, sender->input->video->start_time);
    }
    const double unseen = round((stamp - since) / interval) - (double)sender->lost_since_frame;
    if (unseen > 0 && unseen <= (double)max_believable_losses) {
        sender->unseen += (int64_t)unseen;
        sender_add_losses(sender, (int64_t)unseen, loss);
    }
}

void sender_add_frame(struct sender *sender, AVFrame *frame)
{
    double stamp = NAN;
    if (sender->stamped) {
        stamp = input_stamp(sender->input, frame->best_effort_timestamp);
    }
    // A live stream's stamps may leap for other reasons, and are no count of its frames.
    if (sender->gap_since_frame && input_is_recording(sender->input)) {
        sender_add_losses_until(sender, stamp, LOSS_DAMAGED);
    }
    send_held(sender, stamp);
    if (sender->lost_since_frame == 0) {
        sender->last_interval = stamp - sender->last_stamp;
    }
    sender->last_stamp = stamp;
    sender->lost_since_frame = 0;
    sender->gap_since_frame = false;
    if (++sender->frames == 2) {
        process_trim_memory(); // all that decoding needs has been loaded by now
    }
    av_frame_move_ref(sender->held, frame);
    // A file's frame is held until the next stamp is known, which tells an outlier from a gap. A
    // frame from the network cannot wait for that.
    if (url_is(sender->input->job->address)) {
        sender_flush(sender);
    }
}
