#include "source/format/ts_join.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    PACKET_BYTES = 188,
    HEADER_BYTES = 4,
    SYNC_BYTE = 0x47,
    PID_MASK = 0x1fff,
    COUNTER_MASK = 0x0f,
    PAT_PID = 0,             // the program association table, which opens a recording
    SEARCHED_PACKETS = 1024, // how far back the earlier recording's last video may be
};

struct ts_header {
    int pid;
    int counter;
};

static bool read_header(int fd, int64_t offset, struct ts_header *header)
{
    uint8_t bytes[HEADER_BYTES];
    if (pread(fd, bytes, sizeof bytes, offset) != sizeof bytes || bytes[0] != SYNC_BYTE) {
        return false;
    }
    header->pid = (bytes[1] << 8 | bytes[2]) & PID_MASK;
    header->counter = bytes[3] & COUNTER_MASK;
    return true;
}

// A muxer starts every continuity counter at 0, and writes its tables before the first frame.
// Counters also wrap round to 0 within a recording, so it is a join only if the video's counter
// jumped to 0 from something other than its maximum.
static bool counters_restart(int fd, int64_t offset)
{
    struct ts_header video;
    if (!read_header(fd, offset, &video) || video.counter != 0) {
        return false;
    }
    bool passed_pat = false;
    for (int64_t back = 1; back <= SEARCHED_PACKETS; back++) {
        struct ts_header earlier;
        if (!read_header(fd, offset - back * PACKET_BYTES, &earlier)) {
            return false;
        }
        if (earlier.pid == video.pid) {
            return passed_pat && earlier.counter != COUNTER_MASK;
        }
        if (!passed_pat && earlier.counter != 0) {
            return false;
        }
        if (earlier.pid == PAT_PID) {
            passed_pat = true;
        }
    }
    return false;
}

bool ts_join_found(const char *path, int64_t offset)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return false;
    }
    const bool found = counters_restart(fd, offset);
    close(fd);
    return found;
}
