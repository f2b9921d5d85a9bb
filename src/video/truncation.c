// A whole frame gives the same picture whatever follows it, and a cut one does not. So the frame is
// decoded with two different endings. A decoder cannot be copied or wound back, but a process can
// be copied, so each trial runs in a child.
#include "video/truncation.h"

#include "base/error.h"
#include "base/hash.h"

#include <libavutil/imgutils.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ENDING_BYTES = 64 };

static uint64_t hash_luma(uint64_t hash, const AVFrame *frame)
{
    const int row_bytes = av_image_get_linesize(frame->format, frame->width, 0);
    for (int y = 0; y < frame->height; y++) {
        hash = hash_bytes(hash, frame->data[0] + (ptrdiff_t)y * frame->linesize[0], row_bytes);
    }
    return hash;
}

// Runs in a child, which frees nothing.
static uint64_t hash_last_frames(struct codec *codec, const AVPacket *last, uint8_t ending)
{
    int size = last->size;
    while (size > 0 && last->data[size - 1] == 0) {
        size--;
    }
    AVPacket *packet = av_packet_alloc();
    AVFrame *frame = av_frame_alloc();
    if (!packet || !frame || av_new_packet(packet, size + ENDING_BYTES) < 0) {
        _exit(EX_OSERR);
    }
    memcpy(packet->data, last->data, size);
    memset(packet->data + size, ending, ENDING_BYTES);
    uint64_t hash = HASH_START;
    const AVPacket *const turns[] = {packet, NULL};
    for (size_t i = 0; i < COUNT_OF(turns); i++) {
        codec_send(codec, turns[i]);
        while (codec_receive(codec, frame) >= 0) {
            hash = hash_luma(hash, frame);
        }
    }
    return hash;
}

static bool try_ending(struct codec *codec, const AVPacket *last, uint8_t ending, uint64_t *hash)
{
    int ends[2];
    if (pipe(ends) != 0) {
        return false;
    }
    const pid_t child = fork();
    if (child == 0) {
        *hash = hash_last_frames(codec, last, ending);
        _exit(write(ends[1], hash, sizeof *hash) == sizeof *hash ? 0 : EX_IOERR);
    }
    close(ends[1]);
    const bool answered = read(ends[0], hash, sizeof *hash) == sizeof *hash;
    close(ends[0]);
    if (child > 0) {
        waitpid(child, NULL, 0);
    }
    return answered;
}

bool truncation_found(struct codec *codec, const AVPacket *last)
{
    if (codec->context->codec_id != AV_CODEC_ID_HEVC || codec->hardware) {
        return false;
    }
    uint64_t first, second;
    if (!try_ending(codec, last, 0x55, &first) || !try_ending(codec, last, 0xaa, &second)) {
        return false;
    }
    return first != second;
}
