#include "video/packets.h"

#include "base/url.h"
#include "source/format/bitstream.h"
#include "source/format/ts_join.h"
#include "video/messages.h"

bool packets_open(struct packets *packets, struct video_input *input)
{
    *packets = (struct packets){
        .input = input,
        .most_held = input_is_recording(input) ? PACKETS_WINDOW : 1, // live video cannot wait
        .last_stamp = NAN,
    };
    for (int i = 0; i < PACKETS_WINDOW; i++) {
        packets->window[i].data = av_packet_alloc();
        if (!packets->window[i].data) {
            return false;
        }
    }
    return true;
}

void packets_close(struct packets *packets)
{
    for (int i = 0; i < PACKETS_WINDOW; i++) {
        av_packet_free(&packets->window[i].data);
    }
}

void packets_move(struct video_packet *to, struct video_packet *from)
{
    AVPacket *data = to->data;
    av_packet_move_ref(data, from->data);
    *to = *from;
    to->data = data;
    *from = (struct video_packet){.data = from->data};
}

double packets_stamp(const struct packets *packets, const AVPacket *data)
{
    return input_stamp(packets->input, data->dts != AV_NOPTS_VALUE ? data->dts : data->pts);
}

// Whether the codec never writes long runs of zeros. Others, such as those of stills and of raw
// pixels, may well do so.
static bool is_dense(const struct packets *packets)
{
    switch (packets->input->video->codecpar->codec_id) {
    case AV_CODEC_ID_H264:
    case AV_CODEC_ID_HEVC:
    case AV_CODEC_ID_MPEG2VIDEO:
    case AV_CODEC_ID_MPEG4:
    case AV_CODEC_ID_VP8:
    case AV_CODEC_ID_VP9:
    case AV_CODEC_ID_AV1:
        return true;
    default:
        return false;
    }
}

static bool has_hole(const struct packets *packets, const AVPacket *data)
{
    if (packets->input->video->codecpar->codec_id == AV_CODEC_ID_MJPEG) {
        return bitstream_jpeg_has_hole(data->data, data->size);
    }
    return is_dense(packets) && bitstream_has_hole(data->data, data->size);
}

// FFmpeg passes over an AVI's damaged chunks in silence, and times the rest by counting them. The
// index shows which are missing, and has the true times.
static void follow_avi_index(struct packets *packets, struct video_packet *packet)
{
    AVStream *video = packets->input->video;
    AVPacket *data = packet->data;
    const AVIndexEntry *own = NULL;
    const AVIndexEntry *entry;
    while ((entry = avformat_index_get_entry(video, packets->next_entry)) &&
           entry->pos <= data->pos) {
        if (own) {
            packet->after_gap = packets->miscounted = true;
        }
        own = entry;
        packets->next_entry++;
    }
    if (own && packets->miscounted) {
        if (data->pts != AV_NOPTS_VALUE) {
            data->pts += own->timestamp - data->dts;
        }
        data->dts = own->timestamp;
    }
}

// Where one clip is joined to another, the container's continuity counters restart, which FFmpeg
// reports as lost data.
static void clear_errors_at_join(struct packets *packets)
{
    for (int i = 0; i < packets->held; i++) {
        packets->window[i].data->flags &= ~AV_PKT_FLAG_CORRUPT;
    }
    packets->window[packets->held - 1].after_gap = false;
}

// Stamps that run back show a join in any container. Where they leap forward, as they also do after
// a loss, only the packets of an MPEG-TS file can show it.
static bool starts_recording(const struct packets *packets, const AVPacket *data, double stamp)
{
    if (!(data->flags & AV_PKT_FLAG_KEY)) {
        return false;
    }
    if (stamp <= packets->last_stamp) {
        return true;
    }
    const char *address = packets->input->job->address;
    if (url_is(address) || !input_is(packets->input, "mpegts")) {
        return false;
    }
    return ts_join_found(address, data->pos);
}

static void read_ahead(struct packets *packets)
{
    struct video_packet *packet = &packets->window[packets->held];
    AVPacket *data = packet->data;
    packets->ending = input_read(packets->input, data);
    if (packets->ending < 0) {
        packets->ends_in_gap = messages_take_gap(INT64_MAX);
        return;
    }
    packets->held++;
    packets->count++;
    // A playlist's parts have offsets of their own, which cannot be compared with the input's.
    const bool has_offset = data->pos >= 0 && !url_is(packets->input->job->address);
    packet->after_gap = messages_take_gap(has_offset ? data->pos + data->size : INT64_MAX);
    packet->damaged = has_hole(packets, data);
    if (packets->input->listed_packets > 0 && input_is(packets->input, "avi")) {
        follow_avi_index(packets, packet);
    }

    const double stamp = input_stamp(packets->input, data->pts);
    if (starts_recording(packets, data, stamp)) {
        clear_errors_at_join(packets);
    }
    packets->last_stamp = stamp;
}

// Whether the oldest packet ends in zeros that go on into what follows it.
static bool starts_hole(const struct packets *packets)
{
    const AVPacket *data = packets->window[0].data;
    const struct video_packet *next = &packets->window[1];
    if (!is_dense(packets) || !bitstream_ends_in_zeros(data->data, data->size)) {
        return false;
    }
    if (packets->held == 1) {
        return packets->ends_in_gap;
    }
    static const uint8_t zeros[8];
    return next->after_gap || (next->data->size >= (int)sizeof zeros &&
                               !memcmp(next->data->data, zeros, sizeof zeros));
}

int packets_read(struct packets *packets, struct video_packet *packet)
{
    while (packets->held < packets->most_held && packets->ending >= 0) {
        read_ahead(packets);
    }
    if (packets->held == 0) {
        return packets->ending;
    }
    struct video_packet *oldest = &packets->window[0];
    const bool flagged = oldest->data->flags & AV_PKT_FLAG_CORRUPT;
    // A parser gives out a frame only when the next one starts, so a loss in that next one is
    // reported a frame early.
    const bool early_report = input_is_parsed(packets->input) && (flagged || oldest->after_gap);
    if (flagged || early_report || packets->suspect || starts_hole(packets)) {
        oldest->damaged = true;
    }
    if (early_report) {
        oldest->after_gap = true;
    }
    packets->suspect = early_report;

    packets_move(packet, oldest);
    packets->held--;
    for (int i = 0; i < packets->held; i++) {
        packets_move(&packets->window[i], &packets->window[i + 1]);
    }
    return 0;
}

bool packets_are_over(const struct packets *packets)
{
    return packets->held == 0 && packets->ending < 0;
}
