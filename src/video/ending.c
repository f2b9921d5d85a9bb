#include "video/ending.h"

#include "video/failure.h"

#include <libavutil/parseutils.h>

// When the container says that its video ends, in seconds, or NAN.
static double stated_end(const struct video_input *input)
{
    const AVStream *video = input->video;
    if (input_is(input, "avi")) {
        // AVI has only the times of decoding, and those run ahead where frames are reordered.
        return input_stamp(input, video->nb_frames) +
               video->codecpar->video_delay / input_fps(input);
    }
    // A container's duration is that of its longest stream, but Matroska may tag each with its own.
    const AVDictionaryEntry *tag = av_dict_get(video->metadata, "DURATION", NULL, 0);
    int64_t microseconds = 0;
    if (tag && av_parse_time(&microseconds, tag->value, true) >= 0) {
        return (double)microseconds / AV_TIME_BASE;
    }
    const AVFormatContext *streams = input->streams;
    if (streams->nb_streams == 1 && streams->duration > 0 &&
        streams->duration_estimation_method == AVFMT_DURATION_FROM_STREAM) {
        return (double)streams->duration / AV_TIME_BASE;
    }
    return NAN;
}

bool ending_check(const struct packets *packets, struct sender *sender, bool had_gap,
                  struct error *error)
{
    const struct video_input *input = packets->input;
    const enum extent extent = input_extent(input->job);
    const bool cut = extent == EXTENT_CUT;
    const bool stopped_early = cut || packets->ends_in_gap || packets->ending != AVERROR_EOF;
    const enum video_loss loss = cut ? LOSS_CUT : LOSS_DAMAGED;
    const int64_t lost_before = sender->lost;
    if (input->listed_packets > 0) {
        sender_add_losses(sender, input->listed_packets - packets->count - sender->unseen, loss);
    } else if (stopped_early) {
        sender_add_losses_until(sender, stated_end(input), loss);
    }
    // If the end is missing and its frames could not be counted, that is an error, even if earlier
    // losses were counted.
    if (stopped_early && sender->lost == lost_before) {
        return failure_of_recording(cut, error);
    }
    // The frames in a gap are counted from the timestamps, which a bare stream lacks. An MP4's
    // broken fragment also loses its part of the index. In those cases the loss cannot be counted.
    const bool broken = extent == EXTENT_BROKEN;
    const bool uncounted =
        sender->lost == 0 || input->bare || (broken && input->listed_packets > 0);
    if ((had_gap || broken) && uncounted) {
        return failure_of_recording(false, error);
    }
    return true;
}
