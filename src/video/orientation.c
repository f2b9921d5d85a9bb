#include "video/orientation.h"

#include "source/format/exif.h"

static const int32_t *find_matrix(const AVStream *stream)
{
#if LIBAVFORMAT_VERSION_MAJOR >= 61
    const AVPacketSideData *data =
        av_packet_side_data_get(stream->codecpar->coded_side_data,
                                stream->codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    return data ? (const int32_t *)data->data : NULL;
#else
    return (const int32_t *)av_stream_get_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, NULL);
#endif
}

struct frame_orientation orientation_of_video(const AVStream *stream, const AVPacket *packet)
{
    if (stream->codecpar->codec_id == AV_CODEC_ID_TIFF) {
        return exif_orientation(packet->data, packet->size); // EXIF data is itself a TIFF
    }
    if (stream->codecpar->codec_id == AV_CODEC_ID_WEBP) {
        return exif_orientation_of_webp(packet->data, packet->size);
    }
    // A phone stores the sensor's rows, and a matrix says which way is up.
    const int32_t *matrix = find_matrix(stream);
    if (!matrix) {
        return (struct frame_orientation){0};
    }
    if (llabs(matrix[1]) > llabs(matrix[0])) {
        return (struct frame_orientation){true, matrix[3] < 0, matrix[1] < 0};
    }
    return (struct frame_orientation){false, matrix[0] < 0, matrix[4] < 0};
}
